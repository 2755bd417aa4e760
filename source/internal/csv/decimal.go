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
			switch {
			case thousands.MatchString(cell):
				marks[cell[len(cell)-4]] = true
			case !strings.ContainsAny(cell, ".,") || isWord(cell):
			case strings.Contains(cell, ","):
				return commaSeen
			default:
				return pointLikely
			}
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
	for i := range c.n {
		cell := c.at(i)
		at := strings.IndexAny(cell, ".,")
		if at < 0 {
			continue
		}
		comma := cell[at] == ','
		if (comma && style == pointLikely || !comma && style == commaSeen) && len(cell)-at == 4 && thousands.MatchString(cell) {
			return i
		}
		if mark := &unsafe.Slice(unsafe.StringData(cell), len(cell))[at]; comma {
			*mark = '.'
			if _, ok := number.Parse(cell); !ok {
				*mark = ','
			}
		}
	}
	return -1
}
