package plan

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/state"
)

// ChunkLen is the most rows to check and fill at once; their copies stay in cache.
const ChunkLen = 1 << 16

// The places of a Table's columns. Those to slice by follow, then the labels, and then the scores.
const (
	Group = iota
	Weight
	Shows
	Judgements
	DocOrder
	Event
	FirstBy
)

// A Table is columns in fixed places. Those that are present have Len rows.
type Table struct {
	Len     int
	Columns []column.Column
}

func (t *Table) labels(p *Plan) []column.Column {
	return t.Columns[FirstBy+len(p.ByColumns):][:p.LabelColumns]
}
func (t *Table) scores(p *Plan) []column.Column {
	return t.Columns[FirstBy+len(p.ByColumns)+p.LabelColumns:]
}

// pick sets t to some rows of from, which may be t.
func (t *Table) pick(from *Table, rows []uint32, s *column.Scratch) {
	columns := t.Columns[:0]
	for _, c := range from.Columns {
		columns = append(columns, s.Pick(c, rows))
	}
	t.Len, t.Columns = len(rows), columns
}

// Clear empties t, and drops its references.
func (t *Table) Clear() {
	clear(t.Columns)
	t.Len, t.Columns = 0, t.Columns[:0]
}

// A Chunk is rows as the caller has them.
type Chunk struct {
	Table
	Keep  []bool // if not nil, marks the rows to evaluate
	Where Table  // the filter's columns
}

// A Fault is a value that cannot be evaluated.
type Fault struct {
	Row     int // in the chunk
	Column  string
	Problem string // with its cure
}

// A Verdict is what checking a chunk found.
type Verdict struct {
	Fault     *Fault // the first
	Rows      int    // that are evaluated
	Dropped   int    // rows with a missing value
	Undecided int    // rows that a missing value kept the filter from deciding on
	Negatives Negatives
	Clues     Clues
	Classes   []ClassSighting // if the predictions are classes
	Slices    []Sighting      // their keys, which may lie in the caller's memory
	Stretches []Stretch       // of equal group ids, if they are claimed to be adjacent
}

// A Stretch is the first row of some with one group id.
type Stretch struct {
	ID  uint64
	Row int
}

// A Worker checks a chunk and then fills states with it. Its memory is reused.
type Worker struct {
	// Again says, until Release, that the chunks have been checked before.
	Again bool

	plan    *Plan
	work    state.Work
	sealer  groups.Sealer
	folders map[*node]*folder

	rows, where Table // as converted so far
	extent      int
	kept        []uint32 // each row's index in the chunk as given; nil if none was dropped
	missing     []bool   // nil until a missing value is seen
	bounds      []extent // of each score column
	verdict     Verdict
	seals       bool
	ids         groupid.IDs // of rows, if they have been read
	slices      []numbering // by slicing

	sliced, signed, retrieved      Table
	unsigned, scaled, targetScores []column.Column
	input, targeted, grouped       state.Input
}

// NewWorker returns a worker for p.
func (p *Plan) NewWorker() *Worker {
	return &Worker{plan: p, work: state.Work{Store: p.Store}, folders: map[*node]*folder{}}
}

// Release drops the worker's references to the last chunk.
func (w *Worker) Release() {
	w.rows.Clear()
	w.where.Clear()
	clear(w.scaled)
	w.ids = groupid.IDs{}
	clear(w.grouped.Scores[:cap(w.grouped.Scores)])
	w.input = state.Input{}
	w.targeted = state.Input{}
	w.grouped = state.Input{Scores: w.grouped.Scores[:0]}
	w.verdict = Verdict{}
	w.slices = nil
	w.Again = false
	w.work.Scratch.Reset()
}

// given returns a row's index in the chunk as it was given.
func (w *Worker) given(row int) int {
	if w.kept == nil {
		return row
	}
	return int(w.kept[row])
}

// keep drops all rows but some.
func (w *Worker) keep(rows []uint32) {
	if len(rows) == w.rows.Len {
		return
	}
	w.rows.pick(&w.rows, rows, &w.work.Scratch)
	for i, row := range rows {
		rows[i] = uint32(w.given(int(row)))
	}
	w.kept = rows
}

func (w *Worker) isFirstFault(row int) bool {
	return w.verdict.Fault == nil || w.given(row) < w.verdict.Fault.Row
}

func (w *Worker) refuse(c column.Column, row int, format string, args ...any) {
	if w.isFirstFault(row) {
		w.verdict.Fault = &Fault{w.given(row), strings.Clone(c.Name), fmt.Sprintf(format, args...)}
	}
}

func (w *Worker) widen(c column.Column) []float64 {
	if c.Kind == column.Float64 {
		return column.As[float64](c)
	}
	return c.Float64s(column.Take[float64](&w.work.Scratch, c.Len()))
}
