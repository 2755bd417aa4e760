// Package check turns rows as a caller has them into rows that states can take, or finds the first that is at fault.
package check

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/slicing"
)

// A Checker checks one chunk after another. Its memory is reused.
type Checker struct {
	plan    *plan.Plan
	guess   *adjacency.Guess // if not nil, the plan's AdjacentGroups is only that
	index   *slicing.Index
	coders  []*slicing.Coder // by slicing
	scratch column.Scratch

	rows    Rows // as converted so far
	where   Table
	kept    []uint32 // each row's index in the chunk as given; nil if none was dropped
	missing []bool   // nil until a missing value is seen
	verdict Verdict
}

// New returns a checker for p, which takes the codes of slices from an index. guess may be nil.
func New(p *plan.Plan, index *slicing.Index, guess *adjacency.Guess) *Checker {
	ch := &Checker{plan: p, index: index, guess: guess}
	for i := range p.By {
		ch.coders = append(ch.coders, p.By.NewCoder(i, index))
	}
	return ch
}

// Release drops the checker's references to the last chunk.
func (ch *Checker) Release() {
	ch.rows.Clear()
	ch.rows = Rows{Table: ch.rows.Table, Bounds: ch.rows.Bounds[:0]}
	ch.where.Clear()
	ch.verdict = Verdict{}
	ch.scratch.Reset()
}

// A Verdict is what checking a chunk found.
type Verdict struct {
	From      int         // the first row that was checked, which the others count from
	Fault     *plan.Fault // the first
	Rows      int         // that are evaluated
	Dropped   int         // rows with a missing value
	Undecided int         // rows that a missing value kept the filter from deciding on
	Steps     Steps
	Negatives Negatives
	Clues     Clues
	Classes   []ClassSighting     // if the predictions are classes
	Stretches []adjacency.Stretch // of equal group ids, if they are claimed to be adjacent
}

// given returns a row's index in the chunk as it was given.
func (ch *Checker) given(row int) int {
	if ch.kept == nil {
		return row
	}
	return int(ch.kept[row])
}

// keep drops all rows but some.
func (ch *Checker) keep(rows []uint32) {
	if len(rows) == ch.rows.Len {
		return
	}
	ch.rows.Pick(&ch.rows.Table, rows, &ch.scratch)
	for i, row := range rows {
		rows[i] = uint32(ch.given(int(row)))
	}
	ch.kept = rows
}

func (ch *Checker) isFirstFault(row int) bool {
	return ch.verdict.Fault == nil || ch.given(row) < ch.verdict.Fault.Row
}

func (ch *Checker) refuse(c column.Column, row int, format string, args ...any) {
	if ch.isFirstFault(row) {
		ch.verdict.Fault = &plan.Fault{Row: ch.given(row), Column: strings.Clone(c.Name), Problem: fmt.Sprintf(format, args...)}
	}
}

// A Sighting is the first row with some value.
type Sighting struct {
	Value string
	Row   int
}
