package trec

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

// Programs write each line with as many fields and one blank between them. An index of the blanks then locates every field.

type memory struct{ index []uint32 }

// parse is the reader's text.ParseFunc. It leaves text that is no grid to byLine.
func (r *reader) parse(m *table.Memory, lines []byte, line int64, count int, emit func(*table.Block) error) error {
	mem := table.Own[memory](m)
	mem.index = column.Resize(mem.index, 1+len(lines))
	mem.index[0] = math.MaxUint32 // as if a line ended just before the text
	index := mem.index[:1+len(kernel.Blanks(mem.index[1:], lines))]
	width := (len(index) - 1) / max(count, 1)
	if count > table.BlockLen || len(index) != 1+count*width || !r.isGrid(lines, index, width) {
		return r.byLine(m, lines, line, count, emit)
	}
	m.Scratch.Reset()
	b := &table.Block{Len: count, Row: line}
	for k, field := range r.indexes {
		cells := text.Cells{Text: lines, Bounds: index[field:], Stride: width, Len: count}
		b.Columns = append(b.Columns, decode(&cells, r.Wants[k].Use, &m.Scratch))
	}
	return emit(b)
}

// isGrid reports whether each line has width blanks, of which one ends each field that is read, and is no comment.
func (r *reader) isGrid(lines []byte, index []uint32, width int) bool {
	needed := r.value + 1
	for _, field := range r.indexes {
		needed = max(needed, field+1)
	}
	if width < needed || r.exact && width > needed+1 {
		return false
	}
	for at := 0; at+width < len(index); at += width {
		bounds := index[at : at+width+1]
		if lines[bounds[width]] != r.EOL || lines[bounds[0]+1] == '#' || hasEmptyField(bounds[:needed+1]) {
			return false
		}
		if r.exact && width > needed && (bounds[width]-bounds[needed] > 1 || lines[bounds[needed]] != '\r') { // Only \r\n may follow.
			return false
		}
	}
	return true
}

func hasEmptyField(bounds []uint32) bool {
	for i := 1; i < len(bounds); i++ {
		if bounds[i]-bounds[i-1] == 1 {
			return true
		}
	}
	return false
}

// decode leaves a cell that does not fit its use as text, for whoever takes it to refuse.
func decode(c *text.Cells, use table.Use, s *column.Scratch) column.Column {
	switch use {
	case table.ID:
		return c.IDs(s)
	case table.Number:
		values := column.Take[float64](s, c.Len)
		if c.Numbers(values) {
			return column.Of(values)
		}
	case table.Text:
	}
	return c.Texts(s)
}
