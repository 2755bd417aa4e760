// Package enginetest builds plans, chunks and sets for the tests of the engine's own packages.
package enginetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// Plan returns one for a list of specs, and one model unless cfg has others.
func Plan(t testing.TB, specs string, cfg plan.Config, by ...string) *plan.Plan {
	t.Helper()
	var err error
	cfg.Specs, err = metric.Parse(specs)
	Must(t, err)
	cfg.By, err = slicing.Parse(by)
	Must(t, err)
	cfg.LabelColumns = max(cfg.LabelColumns, 1)
	if cfg.Models == nil {
		cfg.Models = []plan.Model{{Name: "pred", Columns: 1}}
	}
	p, err := plan.New(cfg)
	Must(t, err)
	return p
}

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Rows are columns by their roles.
type Rows struct {
	Label, Score, Weight, Group column.Column
	By                          []column.Column
}

// Of returns a column of some values.
func Of[T column.Element](values ...T) column.Column { return column.Of(values) }

// Chunk returns the rows as a checker takes them.
func (r Rows) Chunk() *check.Chunk {
	columns := make([]column.Column, check.FirstBy)
	columns[check.Group] = r.Group
	columns[check.Weight] = r.Weight
	columns = append(columns, r.By...)
	columns = append(columns, r.Label, r.Score)
	return &check.Chunk{Table: check.Table{Len: r.Label.Len(), Columns: columns}}
}

// Set returns the states of some rows, merged and settled.
func (r Rows) Set(t testing.TB, p *plan.Plan) *fill.Set {
	t.Helper()
	rows, verdict := check.New(p, p.NewIndex(), nil).Check(r.Chunk(), 0, r.Label.Len())
	if verdict.Fault != nil {
		t.Fatal(verdict.Fault.Problem)
	}
	filler := fill.New(p)
	filled := fill.NewSet(p)
	filler.Fill(filled, rows, state.Place{})
	merged := fill.NewSet(p)
	filler.Merge(merged, filled, 0)
	Must(t, filler.Settle(merged))
	return merged
}

// Report returns a line for all rows of a set and for each slice: its values, then its row count and numbers.
func Report(t testing.TB, r *report.Reporter, s *fill.Set) string {
	t.Helper()
	parts, _, err := r.Report(t.Context(), s, 2)
	Must(t, err)
	var lines []string
	for _, part := range parts {
		words := slices.Clone(part.Slice.Values)
		words = append(words, fmt.Sprint(part.Rows, " rows:"))
		for _, v := range part.Values {
			words = append(words, fmt.Sprintf("%.10g", report.NumberOf(v)))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

// Expect compares two values as they print.
func Expect(t testing.TB, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
