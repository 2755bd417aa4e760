package join

import (
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
)

// The evaluator names a bad value by its column and its row in the batch. A joined column
// therefore carries a mark for a name, by which a refusal is traced to the file that it came from.

// mark returns a name that no file's column has. A join that numbers its columns gives no file.
func mark(file, name string) string { return file + "\x00" + name }

// unmark undoes mark. name is "" for a column that has no mark.
func unmark(marked string) (file, name string) {
	file, name, _ = strings.Cut(marked, "\x00")
	return file, name
}

// A sideColumn is numbers from a file that is joined to the data.
type sideColumn struct {
	name   string
	values []float64 // by row of the data
	blocks []*held
	from   []int // each value's row in blocks, if it is not its own index
}

// refuse returns an error about the place in the side file that value i came from.
func (c *sideColumn) refuse(i int, problem string) *assay.InputError {
	if c.from != nil {
		i = c.from[i]
	}
	h, row := locate(c.blocks, i)
	return h.refuse(row, c.name, problem)
}

// sideColumns are those of one join, which are marked by their indexes.
type sideColumns []*sideColumn

func sideMark(k int) string { return mark("", strconv.Itoa(k)) }

// cut returns the values of column k for one block of the data.
func (s sideColumns) cut(k int, h *held) assay.Column {
	return assay.Col(s[k].values[h.first:][:h.Len]).Named(sideMark(k))
}

// blame traces the refusals of the columns that were cut for a block.
func (s sideColumns) blame(h *held) batch.Blame {
	return func(bad *assay.InputError, i int) {
		for k, c := range s {
			if bad.Column == sideMark(k) {
				*bad = *c.refuse(h.first+i, bad.Problem)
			}
		}
	}
}
