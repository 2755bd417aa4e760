package csv

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/lookalike"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/table"
)

// A layout is what the header says about the rows.
type layout struct {
	sep, eol byte
	names    []string
	columns  []int       // the field of each wanted column
	uses     []table.Use // of each of columns
	widths   []int
	decimal  decimalStyle
	size     int // bytes up to the first row
}

// titleLimit is how many lines, blank ones aside, may stand above the header.
const titleLimit = 20

const separators = ",\t;|"

// findLayout looks at the first whole lines. final is false if more could change the answer.
func findLayout(text []byte, eol byte, req table.Request, tabs bool) (l layout, final bool, err error) {
	if eol != '\n' {
		text = bytes.ReplaceAll(text, []byte{eol}, []byte{'\n'})
	}
	order := separators
	if tabs {
		order = "\t,;|"
	}
	first, sep := firstRow(text, order)
	onlyNumbers := first != nil && !slices.ContainsFunc(first, isWord)
	if req.Header == table.NoHeader || req.Header == table.UnlessNumbers && onlyNumbers {
		final = first != nil
		l, err = bareLayout(first, sep, req.Wants)
	} else {
		l, final, err = findHeader(text, order, req.Wants)
	}
	if max(len(first), len(l.names)) > table.MaxColumns {
		return l, true, fmt.Errorf("there are more columns than the limit of %d; leave out those that are not needed", table.MaxColumns)
	}
	for i, want := range req.Wants {
		width := 1
		if l.widths != nil {
			width = l.widths[i]
		}
		l.uses = append(l.uses, slices.Repeat([]table.Use{want.Use}, width)...)
	}
	l.eol = eol
	if err != nil {
		return l, final, err
	}
	l.decimal = l.findDecimalStyle(text[l.size:])
	return l, final, nil
}

// bareLayout is that of a table with no header, by its first row.
func bareLayout(first []string, sep byte, wants []table.Want) (l layout, err error) {
	l.sep = sep
	if first == nil { // There are no rows, so any column will do.
		l.names = []string{"0"}
		l.columns = make([]int, len(wants))
	} else if len(first) <= table.MaxColumns {
		l.columns, l.widths, l.names, err = table.FindBare(len(first), wants)
	}
	return l, err
}

func newReader(text []byte, sep byte) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma = rune(sep)
	r.FieldsPerRecord = -1
	r.LazyQuotes = true
	return r
}

// firstRow splits the first line that is not blank. With no header to go by, a
// tab or a semicolon wins over a comma, which may be a decimal one; spaces come last.
func firstRow(text []byte, order string) ([]string, byte) {
	line, _, _ := bytes.Cut(bytes.TrimLeft(text, " \r\n"), []byte{'\n'})
	sep := order[0]
	for _, b := range []byte(" |,;\t") {
		if cells, _ := newReader(bytes.TrimSpace(line), b).Read(); len(cells) > 1 {
			sep = b
		}
	}
	cells, _ := newReader(line, sep).Read()
	return cells, sep
}

func isWord(s string) bool {
	_, ok := number.Cell(strings.Replace(s, ",", ".", 1))
	return !ok && !strings.EqualFold(s, "na")
}

// findHeader looks for the first line that names all wanted columns, under any separator.
func findHeader(text []byte, separators string, wants []table.Want) (l layout, final bool, err error) {
	var best candidate
	for _, sep := range []byte(separators) {
		c, lines := bestLine(text, sep, wants)
		final = final || lines > titleLimit
		if c.better(best) {
			best = c
		}
	}
	if best.names == nil {
		return l, final, errors.New("the file has no header; its first line must name the columns")
	}
	l = layout{sep: best.sep, names: best.names, size: best.end}
	l.columns, err = table.FindAll(l.names, wants)
	if err == nil {
		return l, true, nil
	}
	switch {
	case bytes.IndexByte(text[:best.end], 0) >= 0:
		err = errors.New("the file is not CSV in UTF-8, or in UTF-16 with a byte order mark; save it so, or name its format with --input-format")
	case best.found == 0 && !slices.ContainsFunc(l.names, func(name string) bool { return !isNumber(name) }):
		err = fmt.Errorf("there is no column %q, and the first line holds numbers; %s", wants[0].Name, headerCure(wants))
	}
	return l, final, err
}

// headerCure leaves out --no-header for judgements, which it does not reach.
func headerCure(wants []table.Want) string {
	var flags []string
	for _, want := range wants {
		flags = append(flags, want.Flag)
	}
	if slices.Equal(flags, []string{"--group", "--doc", "--label"}) {
		return fmt.Sprintf("add a header line that names the columns %s, %s and %s", wants[0].Name, wants[1].Name, wants[2].Name)
	}
	return "add a header line, or pass --no-header and give columns by number"
}

// A candidate is a line that may be the header.
type candidate struct {
	sep   byte
	names []string
	found int // of the wanted columns
	end   int
}

func (c candidate) better(o candidate) bool {
	return c.found > o.found || c.found == o.found && len(c.names) > len(o.names)
}

func bestLine(text []byte, sep byte, wants []table.Want) (best candidate, lines int) {
	r := newReader(text, sep)
	var dataWidths []int
	for lines <= titleLimit {
		names, err := r.Read()
		if err != nil {
			break
		}
		if strings.TrimSpace(strings.Join(names, "")) == "" {
			continue
		}
		lines++
		c := candidate{sep: sep, names: names, found: countNamed(names, wants), end: int(r.InputOffset())}
		// What stands above a header must not be rows, which would be lost.
		belowRows := slices.Contains(dataWidths, len(names)) || c.found == 0 && dataWidths != nil
		if best.names == nil || c.better(best) && !belowRows {
			best = c
		}
		if best.found == len(wants) {
			break
		}
		if slices.ContainsFunc(names, isNumber) {
			dataWidths = append(dataWidths, len(names))
		}
	}
	return best, lines
}

// countNamed returns how many of the wanted columns a line names.
func countNamed(names []string, wants []table.Want) (n int) {
	for _, want := range wants {
		if slices.ContainsFunc(names, func(name string) bool { return lookalike.SameName(name, want.Name) }) {
			n++
		}
	}
	return n
}

func isNumber(s string) bool {
	_, ok := number.Parse(s)
	return ok
}
