package csv

import (
	"regexp"
	"strings"
	"unsafe"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/table"
)

// A decimalStyle is what the first rows say about the decimal mark. It matters
// only for a number such as 1,234 or 1.234, where the mark could separate thousands.
type decimalStyle uint8

const (
	pointLikely decimalStyle = iota // 1.234 is a fraction, and 1,234 is unclear
	commaLikely                     // both are fractions: cells are separated by semicolons, and none shows the mark
	commaSeen                       // 1,234 is a fraction, and 1.234 is unclear
)

var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

// styleRows is how many rows are looked at.
const styleRows = 100

func (l *layout) findDecimalStyle(text []byte) decimalStyle {
	r := newReader(text, l.sep)
	style := pointLikely
	if l.sep == ';' {
		style = commaLikely
	}
	marks := map[byte]bool{} // of the numbers that could be read in two ways
	for range styleRows {
		record, err := r.Read()
		if err != nil {
			break
		}
		for i, field := range l.columns {
			if field >= len(record) || l.uses[i] != table.Number {
				continue
			}
			cell := strings.TrimSpace(record[field])
			if thousands.MatchString(cell) {
				marks[cell[len(cell)-4]] = true
				continue
			}
			if !strings.ContainsAny(cell, ".,") || isWord(cell) {
				continue
			}
			if strings.Contains(cell, ",") {
				return commaSeen
			}
			return pointLikely
		}
	}
	if len(marks) > 1 { // One of the two separates thousands.
		return pointLikely
	}
	return style
}

// withPoints turns decimal commas into points, in place. It stops at the first
// number that is unclear and returns its row, or else -1.
func (c *cells) withPoints(style decimalStyle) int {
	for i := range c.Len {
		cell := c.At(i)
		at := strings.IndexAny(cell, ".,")
		if at < 0 {
			continue
		}
		comma := cell[at] == ','
		unexpected := comma && style == pointLikely || !comma && style == commaSeen
		if unexpected && len(cell)-at == 4 && thousands.MatchString(cell) {
			return i
		}
		if !comma {
			continue
		}
		inPlace := unsafe.Slice(unsafe.StringData(cell), len(cell))
		inPlace[at] = '.'
		if _, ok := number.Parse(cell); !ok {
			inPlace[at] = ','
		}
	}
	return -1
}
