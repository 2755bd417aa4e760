package text

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// A Cell is a value as text. The zero Cell is missing.
type Cell struct {
	Text    string
	Present bool
}

// ByLine returns a Splitter's Parse for a format whose rows are lines of width
// cells. row fills in the cells of a line that is not blank, or says that it is no
// row. finish, if set, completes each block.
func (r *Splitter) ByLine(width int, row func(line string, number int64, cells []Cell) (isRow bool, err error),
	finish func(*table.Block)) func(*table.Memory, []byte, int64, int, func(*table.Block) error) error {
	return func(m *table.Memory, text []byte, number int64, lines int, emit func(*table.Block) error) (err error) {
		rest := unsafe.String(unsafe.SliceData(text), len(text))
		cells := make([]Cell, width)
		for room := min(lines, table.BlockRows(width)); rest != "" && err == nil; {
			m.Scratch.Reset()
			texts := column.Take[string](&m.Scratch, width*room)
			missing := column.Take[bool](&m.Scratch, width*room)
			b := table.Block{Rows: column.Take[int64](&m.Scratch, room)}
			for ; rest != "" && b.Len < room && err == nil; number++ {
				var line string
				line, rest, _ = strings.Cut(rest, string(rune(r.EOL)))
				isRow := false
				clear(cells)
				if strings.TrimSpace(line) != "" {
					isRow, err = row(line, number, cells)
				}
				if !isRow || err != nil {
					continue
				}
				for k, cell := range cells {
					texts[k*room+b.Len] = cell.Text
					missing[k*room+b.Len] = !cell.Present
				}
				b.Rows[b.Len] = number
				b.Len++
			}
			if b.Len == 0 {
				continue
			}
			for k := range width {
				c := column.Of(texts[k*room:][:b.Len])
				c.Missing = missing[k*room:][:b.Len]
				b.Columns = append(b.Columns, c)
			}
			b.Row = b.Rows[0]
			if finish != nil {
				finish(&b)
			}
			err = cmp.Or(emit(&b), err)
		}
		return err
	}
}

// NoHeader is the argument of Start for a format that has none.
func NoHeader([]byte) (skip int, final bool, err error) { return 0, true, nil }

// Field splits off the first of the fields that spaces and tabs separate.
func Field(line string) (field, rest string) {
	from := 0
	for from < len(line) && line[from] <= ' ' {
		from++
	}
	to := from
	for to < len(line) && line[to] > ' ' {
		to++
	}
	return line[from:to], line[to:]
}
