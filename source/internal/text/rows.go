package text

import (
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

// A RowFunc fills in the cells of a line that is not blank, or says that it is no row.
type RowFunc func(line string, number int64, cells []Cell) (isRow bool, err error)

// ByLine returns a Splitter's Parse for a format whose rows are lines of width cells. finish, if set, completes each block.
func (r *Splitter) ByLine(width int, row RowFunc, finish func(*table.Block)) ParseFunc {
	return func(m *table.Memory, text []byte, number int64, lines int, emit func(*table.Block) error) error {
		p := lineParser{
			rest:   unsafe.String(unsafe.SliceData(text), len(text)),
			eol:    string(rune(r.EOL)),
			number: number,
			row:    row,
			cells:  make([]Cell, width),
		}
		room := min(lines, table.BlockRows(width))
		for p.rest != "" {
			m.Scratch.Reset()
			b, badRow := p.block(room, &m.Scratch)
			if b.Len > 0 {
				if finish != nil {
					finish(b)
				}
				if err := emit(b); err != nil {
					return err
				}
			}
			if badRow != nil {
				return badRow
			}
		}
		return nil
	}
}

// A lineParser goes through the lines of one task.
type lineParser struct {
	rest, eol string
	number    int64 // of the first line of rest
	row       RowFunc
	cells     []Cell
}

// block returns the next rows, up to room of them or to a bad one.
func (p *lineParser) block(room int, s *column.Scratch) (b *table.Block, badRow error) {
	width := len(p.cells)
	texts := column.Take[string](s, width*room)
	missing := column.Take[bool](s, width*room)
	b = &table.Block{Rows: column.Take[int64](s, room)}
	for ; p.rest != "" && b.Len < room; p.number++ {
		var line string
		line, p.rest, _ = strings.Cut(p.rest, p.eol)
		if strings.TrimSpace(line) == "" {
			continue
		}
		clear(p.cells)
		isRow, err := p.row(line, p.number, p.cells)
		if err != nil {
			badRow = err
			break
		}
		if !isRow {
			continue
		}
		for k, cell := range p.cells {
			texts[k*room+b.Len] = cell.Text
			missing[k*room+b.Len] = !cell.Present
		}
		b.Rows[b.Len] = p.number
		b.Len++
	}
	if b.Len == 0 {
		return b, badRow
	}
	for k := range width {
		c := column.Of(texts[k*room:][:b.Len])
		c.Missing = missing[k*room:][:b.Len]
		b.Columns = append(b.Columns, c)
	}
	b.Row = b.Rows[0]
	return b, badRow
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
