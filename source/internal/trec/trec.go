// Package trec reads runs and judgements, as TREC, MS MARCO and BEIR write them:
//
//	query Q0 doc rank score tag
//	query doc rank
//
//	query 0 doc grade
//	query-id corpus-id score
package trec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

// A layout is the fields of a line.
type layout struct {
	names       []string
	value       int    // the field of the score or grade, which is the last that a line needs
	exact       bool   // no further field may follow
	description string // for messages
}

var (
	trecRun = layout{
		names:       []string{"query", "iteration", "doc", "rank", "pred", "tag"},
		value:       4,
		description: "a run has: query Q0 doc rank score tag",
	}
	shortRun = layout{
		names:       []string{"query", "doc", "rank"},
		value:       2,
		exact:       true,
		description: "this run starts with three fields: query doc rank",
	}
	trecJudgements = layout{
		names:       []string{"query", "iteration", "doc", "label"},
		value:       3,
		description: "judgements have: query 0 doc grade",
	}
	beirJudgements = layout{
		names:       []string{"query", "doc", "label"},
		value:       2,
		exact:       true,
		description: "the header has: query-id corpus-id score",
	}
)

func hasFlag(wants []table.Want, flag string) bool {
	return slices.ContainsFunc(wants, func(w table.Want) bool { return w.Flag == flag })
}

// layoutOf goes by the first line. The file holds judgements if a label is wanted.
func layoutOf(first []string, wants []table.Want) *layout {
	judgements := hasFlag(wants, "--label")
	switch {
	case judgements && slices.Equal(first, table.BEIRHeader):
		return &beirJudgements
	case judgements:
		return &trecJudgements
	case len(first) == len(shortRun.names) && first[1] != "Q0":
		return &shortRun
	}
	return &trecRun
}

// firstLines splits the first lines that are not blank or comments, up to some number of them.
func firstLines(start string, most int) (lines [][]string) {
	for line := range strings.FieldsFuncSeq(start, func(r rune) bool { return r == '\n' || r == '\r' }) {
		fields := strings.Fields(line)
		if len(fields) > 0 && fields[0][0] != '#' {
			lines = append(lines, fields)
		}
		if len(lines) == most {
			break
		}
	}
	return lines
}

// Is reports whether text starts with lines of a run or of judgements, and so with no header.
func Is(head []byte, wants []table.Want) bool {
	const enough = 25 // to reach a header that stands below titles
	lines := firstLines(string(head), enough)
	if len(lines) > 1 {
		lines = lines[:len(lines)-1] // It may be cut short.
	}
	if len(lines) == 0 {
		return false
	}
	l := layoutOf(lines[0], wants)
	for _, fields := range lines {
		if len(fields) <= l.value || len(fields) > len(l.names) {
			return false
		}
		if _, ok := number.Parse(fields[l.value]); !ok {
			return false
		}
	}
	return true
}

// find returns the field of each want. The fields have fixed places, so a
// column's role finds it whatever it is called, unless the rank is asked for.
func (l *layout) find(wants []table.Want) ([]int, error) {
	wants = slices.Clone(wants)
	for i, want := range wants {
		switch {
		case want.Flag == "--group":
			wants[i].Name = "query"
		case want.Flag == "--doc":
			wants[i].Name = "doc"
		case want.Flag == "--label", want.Flag == "--pred" && want.Name != "rank":
			wants[i].Name = l.names[l.value]
		}
	}
	return table.FindAll(l.names, wants)
}

type reader struct {
	text.Splitter
	*layout
	byLine  text.ParseFunc
	indexes []int // the field of each Want
}

// Open returns a reader of a run, or of judgements if a label is wanted.
func Open(req table.Request, in text.Input) (table.Reader, error) {
	r := &reader{Splitter: text.Splitter{Request: req, Input: in}}
	if hasFlag(req.Wants, "--label") && hasFlag(req.Wants, "--pred") {
		return nil, fmt.Errorf("%s: a TREC run has no labels; name the file of judgements with --qrels", req.Path)
	}
	r.byLine = r.ByLine(len(req.Wants), r.row, nil)
	r.Parse = r.parse
	return r, r.Start(r.chooseLayout)
}

func (r *reader) chooseLayout(start []byte) (skip int, final bool, err error) {
	var first []string
	if lines := firstLines(string(start), 1); lines != nil {
		first = lines[0]
	}
	r.layout = layoutOf(first, r.Wants)
	if r.layout == &beirJudgements {
		header := strings.Index(string(start), table.BEIRHeader[1])
		skip = header + strings.Index(string(start[header:]), table.BEIRHeader[2]) + len(table.BEIRHeader[2])
	}
	r.indexes, err = r.find(r.Wants)
	if err != nil {
		err = fmt.Errorf("%s; %w", r.description, err)
	}
	return skip, first != nil, err
}

func (r *reader) row(line string, number int64, cells []text.Cell) (bool, error) {
	var fields [6]string
	for i, name := range r.names {
		fields[i], line = text.Field(line)
		if i == 0 && (fields[0] == "" || fields[0][0] == '#') {
			return false, nil
		}
		if fields[i] == "" && i <= r.value {
			return false, r.Refuse(number, name, "the line ends before this field; complete it, since %s", r.description)
		}
	}
	if r.exact && strings.TrimSpace(line) != "" {
		return false, r.Refuse(number, "", "the line has more than %d fields; give every line as many, since %s",
			len(r.names), r.description)
	}
	for k, i := range r.indexes {
		cells[k] = text.Cell{Text: fields[i], Present: fields[i] != ""}
	}
	return true, nil
}
