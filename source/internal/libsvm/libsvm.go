// Package libsvm reads the label, weight and query of lines such as
//
//	2:0.5 qid:7 1:0.74 6:0.87 # a comment
package libsvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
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
		if first != "" && first[0] != '#' && second != "" {
			return strings.Trim(first, "+-.:e0123456789") == "" && isPair(second)
		}
	}
	return false
}

func isPair(field string) bool {
	key, value, _ := strings.Cut(field, ":")
	return value != "" && (key == "qid" || key != "" && strings.Trim(key, "0123456789") == "") && !strings.ContainsAny(value, ",:")
}

// Open returns a reader. Lines that have weights or queries give them to each block.
func Open(req table.Request, in text.Input) (table.Reader, error) {
	indexes, err := table.FindAll(names, req.Wants)
	if err != nil {
		return nil, fmt.Errorf("%s: a LibSVM file has labels and no scores, which --pred-file gives: %w", req.Path, err)
	}
	r := &text.Splitter{Request: req, Input: in}
	r.Parse = r.ByLine(len(names), func(line string, number int64, cells []text.Cell) (bool, error) {
		line, _, _ = strings.Cut(line, "#")
		first, rest := text.Field(line)
		y, w, weighted := strings.Cut(first, ":")
		second, _ := text.Field(rest)
		cells[label] = (text.Cell{Text: y, Present: true})
		cells[weight] = (text.Cell{Text: "1"})
		if weighted {
			cells[weight] = text.Cell{Text: w, Present: true}
		}
		cells[qid].Text, cells[qid].Present = strings.CutPrefix(second, "qid:")
		if second != "" && !isPair(second) {
			return false, req.Refuse(number, "", "%s follows the label, where LibSVM has qid:ID or INDEX:VALUE; correct it, or name the format with --input-format", suggest.Quote(second))
		}
		return first != "", nil
	}, func(b *table.Block) {
		all := slices.Clone(b.Columns)
		weighted := slices.Contains(all[weight].Missing, false)
		grouped := slices.Contains(all[qid].Missing, false)
		all[weight].Missing = nil
		b.Columns = b.Columns[:0] // A line without a weight weighs 1.
		for _, i := range indexes {
			b.Columns = append(b.Columns, all[i])
		}
		if weighted {
			b.Weight = column.Column{Name: names[weight]}.With(all[weight])
		}
		if grouped {
			b.Group = column.Column{Name: names[qid]}.With(all[qid])
		}
	})
	return r, r.Start(text.NoHeader)
}
