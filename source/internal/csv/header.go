package csv

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/source/internal/table"
)

// A layout is what the header says about the rows.
type layout struct {
	sep, eol byte
	names    []string
	columns  []int // the field of each wanted column
	size     int   // bytes up to the first row
}

// titleLimit is how many lines, blank ones aside, may stand above the header.
const titleLimit = 20

const separators = ",\t;|"

// findHeader looks in whole lines for the first that names all wanted columns,
// under any separator. final is false if more lines could change the answer.
func findHeader(text []byte, eol byte, wants []table.Want) (l layout, final bool, err error) {
	if eol != '\n' {
		text = bytes.ReplaceAll(text, []byte{eol}, []byte{'\n'})
	}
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
	l = layout{sep: best.sep, eol: eol, names: best.names, size: best.end}
	if l.columns, err = table.FindAll(l.names, wants); err == nil {
		return l, true, nil
	}
	switch {
	case bytes.IndexByte(text[:best.end], 0) >= 0:
		err = errors.New("the file is not CSV in UTF-8, CSV in UTF-16 with a byte order mark, or Parquet; save it as one of them")
	case best.found == 0 && !slices.ContainsFunc(l.names, func(name string) bool { return !isNumber(name) }):
		err = fmt.Errorf("there is no column %q, and the first line holds numbers; add a header line that names the columns", wants[0].Name)
	}
	return l, final, err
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
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes = rune(sep), -1, true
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
		c := candidate{sep: sep, names: names, end: int(r.InputOffset())}
		for _, want := range wants {
			if slices.ContainsFunc(names, func(name string) bool {
				return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(want.Name))
			}) {
				c.found++
			}
		}
		// What stands above a header must not be rows, which would be lost.
		if best.names == nil || c.better(best) && !slices.Contains(dataWidths, len(names)) && (c.found > 0 || dataWidths == nil) {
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

func isNumber(s string) bool {
	_, ok := number.Parse(s)
	return ok
}
