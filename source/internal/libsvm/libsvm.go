// Package libsvm reads the label, weight and query of lines such as
//
//	2:0.5 qid:7 1:0.74 6:0.87 # a comment
package libsvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

const (
	label = iota
	weight
	qid
)

var names = []string{label: "label", weight: "weight", qid: "qid"}

// Is reports whether text starts like LibSVM: a number, and then a pair such as 3:0.5.
func Is(head []byte) bool {
	for line := range strings.Lines(string(head)) {
		first, rest := text.Field(line)
		second, _ := text.Field(rest)
		switch {
		case first == "" || first[0] == '#':
		case !isLabel(first): // such as a header, or the date of 2026-03-01 09:30
			return false
		case second != "":
			return isPair(second)
		}
	}
	return false
}

func isLabel(field string) bool {
	value, _, _ := strings.Cut(field, ":")
	_, isNumber := number.Parse(value)
	return isNumber
}

func isPair(field string) bool {
	key, value, _ := strings.Cut(field, ":")
	isIndex := key != "" && strings.Trim(key, "0123456789") == ""
	isValue := value != "" && !strings.ContainsAny(value, ",:")
	return (key == "qid" || isIndex) && isValue
}

// Open returns a reader. Lines that have weights or queries give them to each block.
func Open(req table.Request, in text.Input) (table.Reader, error) {
	indexes, err := table.FindAll(names, req.Wants)
	if err != nil {
		return nil, fmt.Errorf("%s: a LibSVM file has labels and no scores, which --pred-file gives: %w", req.Path, err)
	}
	r := &reader{Splitter: text.Splitter{Request: req, Input: in}, indexes: indexes}
	r.Parse = r.ByLine(len(names), r.row, r.finish)
	return r, r.Start(text.NoHeader)
}

type reader struct {
	text.Splitter
	indexes []int // in names, of each Want
}

func (r *reader) row(line string, number int64, cells []text.Cell) (isRow bool, err error) {
	line, _, _ = strings.Cut(line, "#")
	first, rest := text.Field(line)
	second, _ := text.Field(rest)
	if second != "" && !isPair(second) {
		return false, r.Refuse(number, "",
			"%s follows the label, where LibSVM has qid:ID or INDEX:VALUE; correct it, or name the format with --input-format", suggest.Quote(second))
	}
	y, w, weighted := strings.Cut(first, ":")
	if !weighted {
		w = "1"
	}
	cells[label] = text.Cell{Text: y, Present: true}
	cells[weight] = text.Cell{Text: w, Present: weighted}
	cells[qid].Text, cells[qid].Present = strings.CutPrefix(second, "qid:")
	return first != "", nil
}

// finish keeps the wanted columns, and gives the block its own weights and groups if any line has them.
func (r *reader) finish(b *table.Block) {
	all := slices.Clone(b.Columns)
	weighted := slices.Contains(all[weight].Missing, false)
	grouped := slices.Contains(all[qid].Missing, false)
	all[weight].Missing = nil // A line without a weight weighs 1.
	b.Columns = b.Columns[:0]
	for _, i := range r.indexes {
		b.Columns = append(b.Columns, all[i])
	}
	if weighted {
		b.Weight = column.Column{Name: names[weight]}.With(all[weight])
	}
	if grouped {
		b.Group = column.Column{Name: names[qid]}.With(all[qid])
	}
}
