// Package trec reads TREC runs and judgements:
//
//	query Q0 doc rank score tag
//	query 0 doc grade
package trec

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

// Open returns a reader of a run, or of judgements if a label is wanted. The
// fields have fixed places, so a column's role finds it whatever it is called.
func Open(req table.Request, in text.Input) (table.Reader, error) {
	names, needed, layout := []string{"query", "iteration", "doc", "rank", "pred", "tag"}, 5, "a run has: query Q0 doc rank score tag"
	if slices.ContainsFunc(req.Wants, func(w table.Want) bool { return w.Flag == "--label" }) {
		names, needed, layout = []string{"query", "iteration", "doc", "label"}, 4, "judgements have: query 0 doc grade"
	}
	wants := slices.Clone(req.Wants)
	for i, want := range wants {
		if name, ok := map[string]string{"--group": "query", "--doc": "doc", "--pred": "pred", "--label": "label"}[want.Flag]; ok {
			wants[i].Name = name
		}
	}
	indexes, err := table.FindAll(names, wants)
	if err != nil {
		return nil, fmt.Errorf("%s: a TREC run is read with --qrels, which has its labels: %w", req.Path, err)
	}
	r := &text.Splitter{Request: req, Input: in}
	r.Parse = r.ByLine(len(indexes), func(line string, number int64, cells []text.Cell) (bool, error) {
		var fields [6]string
		for i := range names {
			if fields[i], line = text.Field(line); i == 0 && (fields[0] == "" || fields[0][0] == '#') {
				return false, nil
			}
			if fields[i] == "" && i < needed {
				return false, req.Refuse(number, names[i], "the line ends before this field; complete it, since %s", layout)
			}
		}
		for k, i := range indexes {
			cells[k] = text.Cell{Text: fields[i], Present: fields[i] != ""}
		}
		return true, nil
	}, nil)
	return r, r.Start(text.NoHeader)
}
