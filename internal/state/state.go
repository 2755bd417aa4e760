// Package state says what every state does: it takes checked rows, merges with another of its kind, and is saved.
//
// States are not safe for concurrent use: each worker fills its own. Reading may
// change a state's layout, so only one that was made for it by merging is read.
package state

import (
	"cmp"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/wire"
)

// MaxScoreColumns is the most score columns, and so classes, that a model may have.
const MaxScoreColumns = 1 << 16

// A State accumulates rows.
type State interface {
	// Add takes rows, and keeps no reference to them.
	Add(in *Input, w *Work)
	// Merge adds the rows of other, a state made the same way, and moves their
	// places later by epochs. other keeps its value, though not its layout.
	Merge(other State, epochs int64, w *Work)
	// Reset empties the state, and keeps its memory.
	Reset()
	// Save writes a state that was made by merging.
	Save(w *wire.Writer)
	// Load fills an empty state with what Save wrote.
	Load(r *wire.Reader, w *Work)
}

// A RowState is a state that keeps its rows.
type RowState interface {
	State
	// Flush moves the rows that wait into a run, which the budget counts, and frees their buffers.
	Flush(w *Work)
}

// An Input is a stretch of rows that passed the checks.
type Input struct {
	Len      int
	Label    column.Column   // Uint8 if every label fits, else Float64; absent if no metric reads it
	Labels   []column.Column // every column of a multi-label target, with Missing where a row lacks one; else nil
	Marks    []float64       // each row's Mark, if any part of that was given
	Shows    []float64       // how often each row was shown, if that was given
	Scores   []column.Column // Float32 or Float64: every column of every model
	Weight   []float64       // nil means 1
	IDs      groupid.IDs
	Block    []uint8    // of each row, if the plan keeps blocks
	Slices   [][]uint32 // each row's code under each slicing
	Place    Place      // of the first row
	GivenLen int64      // how many places the rows took before any were dropped
}

// SetPicked makes in some rows of another input, with some of its score columns and no ids, blocks or slices.
func (in *Input) SetPicked(from *Input, scores []int, rows []uint32, s *column.Scratch) {
	*in = Input{
		Len:      len(rows),
		Label:    s.Pick(from.Label, rows),
		Labels:   in.Labels[:0],
		Shows:    PickWeights(from.Shows, rows, s),
		Scores:   column.Zeroed(in.Scores, len(from.Scores)),
		Weight:   PickWeights(from.Weight, rows, s),
		Place:    from.Place,
		GivenLen: from.GivenLen,
	}
	for _, c := range from.Labels {
		in.Labels = append(in.Labels, s.Pick(c, rows))
	}
	for _, i := range scores {
		in.Scores[i] = s.Pick(from.Scores[i], rows)
	}
}

// A Place orders rows as they were input, whichever worker took them.
type Place struct {
	Step  int64 // of a window
	Epoch int64 // counts merges
	File  int
	Row   int64
}

// Compare returns -1, 0 or 1.
func (p Place) Compare(o Place) int {
	return cmp.Or(cmp.Compare(p.Step, o.Step), cmp.Compare(p.Epoch, o.Epoch), cmp.Compare(p.File, o.File), cmp.Compare(p.Row, o.Row))
}

// Work is the memory of one worker, which the states that it fills share.
type Work struct {
	Scratch column.Scratch // The owner resets it between inputs.
	Store   *spill.Store
	// Waiting grows with the buffers in which rows wait for a run. The owner may reset it.
	Waiting int64
	// SpillRoom is the bytes that may wait in each state for a run that will go to disk.
	SpillRoom int64

	Arena runs.Arena
	rows  Rows

	team []*Work
}

// MaxRunLen is the most rows of any run.
const MaxRunLen = 1 << 21

// RunLen returns how many rows of some size are to wait for a run. On disk each cell of each
// run costs a read, and its place in a directory, so there runs are as long as the room allows.
func (w *Work) RunLen(usual, rowBytes int) int {
	if !w.Arena.Spilling {
		return usual
	}
	return max(usual, int(min(w.SpillRoom/int64(rowBytes), MaxRunLen)))
}

// Team returns the memory of n workers, of whom w is the first.
func (w *Work) Team(n int) []*Work {
	if w.team == nil {
		w.team = []*Work{w}
	}
	for len(w.team) < n {
		w.team = append(w.team, &Work{Store: w.Store})
	}
	return w.team[:n]
}

// A Judgement says what is known of a row in a ranking.
type Judgement = uint8

// The judgements.
const (
	Judged      Judgement = iota // it has a score and a label
	Unjudged                     // it has a score, and its label is 0 for want of one
	Unretrieved                  // it has a label only
	InPool                       // as Unjudged, but it was in the pool from which the judged ones were drawn
)

// A Mark is a row's Judgement, plus its document's order times OrderUnit, plus RunUnit times the number of the model that retrieved it.
type Mark int64

// The units of a Mark.
const (
	OrderUnit = 1 << 2
	RunUnit   = OrderUnit << 32
)

// Judgement returns that part of it.
func (m Mark) Judgement() Judgement { return Judgement(m & (OrderUnit - 1)) }

// Order returns that part of it.
func (m Mark) Order() uint32 { return uint32(m / OrderUnit) }

// Run returns that part of it.
func (m Mark) Run() int { return int(m / RunUnit) }
