// Package csv reads delimited text, and finds its header, separator and decimal mark.
package csv

import (
	"bytes"

	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

type reader struct {
	text.Splitter
	layout
}

// memory is one worker's buffers.
type memory struct {
	index  []uint32
	bounds []uint32
	lines  []int64
	block  table.Block
}

// Open reads the header. tabs prefers a tab where the header leaves the separator open.
func Open(req table.Request, in text.Input, tabs bool) (table.Reader, error) {
	r := &reader{Splitter: text.Splitter{Request: req, Input: in}}
	r.WholeRecords = r.wholeRecords
	r.Parse = r.parse
	err := r.Start(func(lines []byte) (skip int, final bool, err error) {
		r.layout, final, err = findLayout(lines, r.EOL, req, tabs)
		return r.size, final, err
	})
	return r, err
}

// wholeRecords returns the length of the complete records in text, which starts
// at one. A quote opens a quoted cell only as the cell's first byte.
func (l *layout) wholeRecords(text []byte) int {
	end := 0
	for at := 0; ; {
		quote := bytes.IndexByte(text[at:], '"')
		if quote < 0 {
			quote = len(text) - at
		}
		if i := bytes.LastIndexByte(text[at:at+quote], l.eol); i >= 0 {
			end = at + i + 1
		}
		at += quote
		if at == len(text) {
			return end
		}
		opens := at == 0 || text[at-1] == l.sep || text[at-1] == l.eol
		for at++; opens; at++ {
			closing := bytes.IndexByte(text[at:], '"')
			if closing < 0 {
				return end
			}
			at += closing + 1
			if at == len(text) || text[at] != '"' {
				break
			}
		}
	}
}
