// Package lists reads files whose rows each hold a ranked list of ids and the relevant ids, as a run, its judgements and its queries.
package lists

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// Files says which columns of some files hold what. ID and Grades may be "".
type Files struct {
	Files                             []paths.File
	Format                            string // "" to go by each file's first bytes
	ID, Recommended, Relevant, Grades string
}

// An entry is one row of a table that a file's row gives.
type entry struct {
	doc   string
	value float64 // its score or its grade
}

// A view is one of the three tables.
type view struct {
	Files
	lists   []string // the columns that entries reads
	entries func(row map[string]any) ([]entry, *assay.InputError)
}

// Run returns a row for each recommended id, whose score falls with its position.
func (f Files) Run() table.Source { return view{f, []string{f.Recommended}, f.ranking} }

// Judgements returns a row for each relevant id.
func (f Files) Judgements() table.Source { return view{f, []string{f.Relevant, f.Grades}, f.graded} }

// Queries returns a row for each of the files'.
func (f Files) Queries() table.Source {
	return view{f, nil, func(map[string]any) ([]entry, *assay.InputError) { return make([]entry, 1), nil }}
}

func (f Files) ranking(row map[string]any) ([]entry, *assay.InputError) {
	entries, bad := idsOf(row, f.Recommended)
	for i := range entries {
		entries[i].value = float64(-i)
	}
	return entries, bad
}

func (f Files) graded(row map[string]any) (entries []entry, bad *assay.InputError) {
	grades, hasGrades := row[f.Grades].([]any)
	if byID, ok := row[f.Relevant].(map[string]any); ok {
		hasGrades, grades = true, nil
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			entries = append(entries, entry{doc: id})
			grades = append(grades, byID[id])
		}
	} else {
		entries, bad = idsOf(row, f.Relevant)
	}
	if bad != nil || !hasGrades && f.Grades == "" {
		return entries, bad
	}
	column := cmp.Or(f.Grades, f.Relevant)
	if len(grades) != len(entries) {
		return nil, &assay.InputError{Column: column, Problem: fmt.Sprintf("there are %d grades for %d ids; give a list with one for each", len(grades), len(entries))}
	}
	for i, grade := range grades {
		text, _ := textOf(grade)
		value, ok := number.Parse(text)
		if !ok || !(value >= 0) {
			return nil, &assay.InputError{Column: column, Problem: "the grade " + suggest.Quote(text) + " is not a number from 0; correct it"}
		}
		entries[i].value = value
	}
	return entries, nil
}

// idsOf takes a list, one id, or null for none. Each has the value 1.
func idsOf(row map[string]any, column string) (entries []entry, bad *assay.InputError) {
	list, isList := row[column].([]any)
	if !isList && row[column] != nil {
		list = []any{row[column]}
	}
	for _, element := range list {
		id, ok := textOf(element)
		switch {
		case !ok || id == "":
			return nil, &assay.InputError{Column: column, Problem: "an element is empty, or is neither text nor a number; give a list of ids"}
		case !isList && strings.HasPrefix(id, "["):
			return nil, &assay.InputError{Column: column, Problem: "the list is written as one text; save it as a list"}
		case id != padding:
			entries = append(entries, entry{id, 1})
		}
	}
	return entries, nil
}

// padding fills up a short list, as in the results of FAISS.
const padding = "-1"

// textOf spells a value that is not nested. A number is spelled alike whatever its type, and null is "".
func textOf(value any) (text string, ok bool) {
	switch v := value.(type) {
	case nil:
		return "", true
	case string:
		return v, true
	case []byte:
		return string(v), true
	case json.Number:
		return strings.TrimSuffix(string(v), ".0"), true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case []any, map[string]any:
		return "", false
	}
	return fmt.Sprint(value), true
}

// Scan implements table.Source. The wants that have no role are the row's own columns.
func (v view) Scan(ctx context.Context, wants []table.Want, _ int, deliver func(*table.Block) error) error {
	b := blockBuilder{wants: wants, idName: cmp.Or(v.ID, "query"), texts: make([][]string, len(wants))}
	names := slices.Concat(v.lists, []string{v.ID}, b.plainNames())
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	count := 0
	for _, file := range v.Files.Files {
		err := eachRow(file, v.Format, names, func(line int64, row map[string]any) error {
			count++
			id := strconv.Itoa(count)
			if v.ID != "" {
				id, _ = textOf(row[v.ID])
			}
			entries, bad := v.entries(row)
			if bad == nil {
				bad = b.add(line, id, row, entries)
			}
			if bad != nil {
				bad.File, bad.Row = file.Name(), line
				return bad
			}
			return cmp.Or(ctx.Err(), b.flush(table.BlockLen, deliver))
		})
		if err != nil {
			return err
		}
	}
	return b.flush(1, deliver)
}

// A blockBuilder gathers rows until they fill a block.
type blockBuilder struct {
	wants  []table.Want
	idName string
	texts  [][]string // by want
	values []float64
	lines  []int64
	before int64 // rows that were delivered
}

func (b *blockBuilder) isPlain(want table.Want) bool {
	return (want.Flag == "" || want.Flag == "--weight") && want.Name != b.idName
}

func (b *blockBuilder) plainNames() (names []string) {
	for _, want := range b.wants {
		if b.isPlain(want) {
			names = append(names, want.Name)
		}
	}
	return names
}

func (b *blockBuilder) add(line int64, id string, row map[string]any, entries []entry) *assay.InputError {
	for k, want := range b.wants {
		text, ok := id, true
		if b.isPlain(want) {
			text, ok = textOf(row[want.Name])
		}
		if !ok {
			return &assay.InputError{Column: want.Name, Problem: "it holds a list or an object; name a column with one value in each row"}
		}
		for _, e := range entries {
			if want.Flag == "--doc" {
				text = e.doc
			}
			b.texts[k] = append(b.texts[k], text)
		}
	}
	for _, e := range entries {
		b.values = append(b.values, e.value)
		b.lines = append(b.lines, line)
	}
	return nil
}

// flush delivers blocks for as long as there are some rows.
func (b *blockBuilder) flush(least int, deliver func(*table.Block) error) error {
	for len(b.lines) >= least {
		n := min(len(b.lines), table.BlockLen)
		block := &table.Block{Len: n, Row: b.before + 1, Rows: b.lines[:n]}
		for k, want := range b.wants {
			c := table.Texts(b.texts[k][:n], new(column.Scratch))
			if want.Flag == "--pred" || want.Flag == "--label" {
				c = column.Of(b.values[:n])
			}
			block.Columns = append(block.Columns, c)
			b.texts[k] = b.texts[k][n:]
		}
		b.values, b.lines = b.values[n:], b.lines[n:]
		b.before += int64(n)
		if err := deliver(block); err != nil {
			return err
		}
	}
	return nil
}
