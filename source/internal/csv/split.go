package csv

import (
	"bytes"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

// parse emits the rows of some whole records on the given number of lines.
func (r *reader) parse(m *table.Memory, records []byte, line int64, lines int, emit func(*table.Block) error) error {
	mem := table.Own[memory](m)
	mem.index = column.Resize(mem.index, 1+len(records))
	mem.index[0] = math.MaxUint32 // as if a line ended just before the text
	index := mem.index[:1+len(kernel.Index(mem.index[1:], records, r.sep, r.eol, '"'))]

	var splitErr error // The rows before it go first.
	rows := lines
	plain := bytes.IndexByte(records, '"') < 0 && r.isGrid(records, index, lines)
	if !plain {
		splitErr = r.split(mem, records, index[1:], line)
		rows = len(mem.lines)
	}
	for from := 0; from < rows; from += table.BlockLen {
		m.Scratch.Reset()
		b := &mem.block
		*b = table.Block{Len: min(table.BlockLen, rows-from), Row: line + int64(from), Columns: b.Columns[:0], Widths: r.widths}
		if !plain {
			b.Row = mem.lines[from]
			b.Rows = mem.lines[from:]
		}
		cellsOf := func(i int) cells {
			if plain {
				return paddedCells(records, index[from*len(r.names)+r.columns[i]:], len(r.names), b.Len)
			}
			return splitCells(records, mem.bounds[2*(from*len(r.columns)+i):], 2*len(r.columns), b.Len)
		}
		doubt := r.decodeColumns(b, cellsOf, &m.Scratch)
		if b.Len > 0 {
			if err := emit(b); err != nil {
				return err
			}
		}
		if doubt != nil {
			return doubt
		}
	}
	return splitErr
}

// decodeColumns fills b. At a number that can be read in two ways it cuts b short, and returns the refusal.
func (r *reader) decodeColumns(b *table.Block, cellsOf func(i int) cells, s *column.Scratch) (doubt error) {
	for i, field := range r.columns {
		same := slices.Index(r.columns, field)
		if same < i && r.uses[same] == table.Number && r.uses[i] == table.Number {
			b.Columns = append(b.Columns, b.Columns[same]) // Its decimal commas are points by now.
			continue
		}
		c := cellsOf(i)
		col, unclear := c.decode(r.uses[i], r.decimal, s)
		b.Columns = append(b.Columns, col)
		if unclear >= 0 {
			doubt = r.Refuse(b.RowNumber(unclear), r.names[field],
				"%q could have a decimal mark or a thousands separator; write numbers with a decimal point and no separators", c.At(unclear))
			b.Truncate(unclear)
		}
	}
	return doubt
}

// isGrid reports whether every line has the header's width and none is blank, so
// that the index alone locates each cell.
func (l *layout) isGrid(records []byte, index []uint32, lines int) bool {
	width := len(l.names)
	if len(index) != 1+lines*width {
		return false
	}
	for at := 0; ; at += width {
		at = skipPlainRows(records, index, at, width, l.sep, l.eol)
		if at+width >= len(index) {
			return true
		}
		start, end := index[at]+1, index[at+width]
		if records[end] != l.eol || l.isBlank(records[start:end]) {
			return false
		}
	}
}

// skipPlainRows passes the rows that end where they should and plainly are not blank.
// With no call in it, its loop stays in registers.
//
//go:noinline
func skipPlainRows(records []byte, index []uint32, at, width int, sep, eol byte) int {
	for ; at+width < len(index); at += width {
		first := records[index[at]+1]
		if records[index[at+width]] != eol || first <= ' ' || first == sep {
			break
		}
	}
	return at
}

func (l *layout) isBlank(row []byte) bool {
	return !slices.ContainsFunc(row, func(b byte) bool { return b != l.sep && !text.IsPadding(b) })
}

// split handles quotes, blank rows and ragged rows. For each good row before the
// first bad one, it records the line and the bounds of the wanted cells.
func (r *reader) split(mem *memory, records []byte, index []uint32, line int64) error {
	mem.lines = mem.lines[:0]
	mem.bounds = mem.bounds[:0]
	var fields [][2]int
	for start, i := 0, 0; start < len(records); {
		rowLine := line
		quoted := false
		fields = fields[:0]
		for endsRow := false; !endsRow; i++ {
			from := start
			var to int
			if records[start] == '"' {
				var breaks int
				from = start + 1
				quoted = true
				to, i, breaks = r.unquote(records, index, i)
				line += int64(breaks)
				if len(bytes.TrimSpace(records[index[i-1]+1:index[i]])) > 0 || records[index[i]] == '"' {
					return r.Refuse(line, r.name(len(fields)), `text follows a closing quote; inside a quoted cell, write a quote as ""`)
				}
			} else {
				for records[index[i]] == '"' {
					i++
				}
				from, to = text.Trim(records, from, int(index[i]))
			}
			fields = append(fields, [2]int{from, to})
			start = int(index[i]) + 1
			endsRow = records[index[i]] == r.eol
		}
		line++
		if !quoted && !slices.ContainsFunc(fields, func(f [2]int) bool { return f[1] > f[0] }) {
			continue
		}
		if len(fields) != len(r.names) {
			return r.ragged(rowLine, len(fields), string(records[fields[0][0]:fields[0][1]]))
		}
		mem.lines = append(mem.lines, rowLine)
		for _, field := range r.columns {
			mem.bounds = append(mem.bounds, uint32(fields[field][0]-1), uint32(fields[field][1]))
		}
	}
	return nil
}

// unquote undoes, in place, the doubled quotes of the cell that opens at index[i].
// It returns where the content now ends, the index entry after the closing
// quote, and the line breaks inside.
func (l *layout) unquote(records []byte, index []uint32, i int) (end, next, breaks int) {
	from := int(index[i]) + 1
	end = from
	for i++; ; i++ {
		at := int(index[i])
		if records[at] == l.eol {
			breaks++
		}
		if records[at] != '"' {
			continue
		}
		if end != from {
			copy(records[end:], records[from:at])
		}
		end += at - from
		if records[at+1] != '"' {
			return end, i + 1, breaks
		}
		from = at + 1 // The second quote of the pair stays.
		i++
	}
}

func (l *layout) name(field int) string {
	if field >= len(l.names) {
		return ""
	}
	return l.names[field]
}

func (r *reader) ragged(line int64, fields int, first string) error {
	if fields < len(r.names) {
		return r.Refuse(line, r.names[fields], "the row ends before this column, with %d of the header's %d cells; complete or remove it, "+
			"and check that the file is not cut short (the row starts %s)", fields, len(r.names), suggest.Quote(first))
	}
	return r.Refuse(line, "", "the row has %d cells and the header has %d; put quotes around a cell that holds %q", fields, len(r.names), r.sep)
}
