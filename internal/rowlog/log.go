// Package rowlog keeps the rows of all slices of one state together, and gives them back slice by slice.
package rowlog

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/state"
)

// Cells is how many parts a run is sorted into. A slice lies in the cell that its code's low bits name.
const Cells = 1 << cellBits

const cellBits = 8

// A Log keeps rows in runs that never change once made, so that merging only shares them.
// A row costs the same however many slices there are.
type Log struct {
	scores  []int // the columns of an input that are kept
	ordered bool
	runs    []placedRun

	// Small inputs wait here for a run.
	waiting buffer
	codes   []uint32
	place   state.Place // of the first waiting row
	next    state.Place // of the row that would follow them

	given []column.Column // of the input that is being added
	bytes int64
}

type placedRun struct {
	*run
	place state.Place
}

// runLen is the fewest rows that make cells long enough to read quickly.
const runLen = 1 << 15

// New returns a log that keeps some score columns. If ordered, it keeps each slice's rows in input order.
func New(scores []int, ordered bool) *Log { return &Log{scores: scores, ordered: ordered} }

// Bytes returns the size of the runs.
func (l *Log) Bytes() int64 { return l.bytes }

// Add takes rows with the codes of their slices, and keeps no reference to them.
func (l *Log) Add(in *state.Input, codes []uint32, w *state.Work) {
	more := rowsOf(in, l.scores, l.given[:0], &w.Scratch)
	l.given = more.columns
	defer clear(l.given)
	if !l.waiting.suits(more) || l.ordered && in.Place != l.next {
		l.makeRun(w)
	}
	if len(l.codes) == 0 && in.Len >= runLen {
		l.keep(newRun(more, codes, w), in.Place)
		return
	}
	if len(l.codes) == 0 {
		l.place = in.Place
	}
	l.next = in.Place
	l.next.Row += in.GivenLen
	before := l.waiting.capacity()
	l.waiting.add(more)
	l.codes = append(l.codes, codes...)
	w.Waiting += l.waiting.capacity() - before
	if len(l.codes) >= 2*runLen || len(l.waiting.tags) > maxTagBytes {
		l.makeRun(w)
	}
}

func (l *Log) keep(r *run, place state.Place) {
	l.runs = append(l.runs, placedRun{r, place})
	l.bytes += int64(r.bytes)
}

func (l *Log) makeRun(w *state.Work) {
	if len(l.codes) == 0 {
		return
	}
	l.keep(newRun(l.waiting.rows(), l.codes, w), l.place)
	l.waiting.empty()
	l.codes = l.codes[:0]
}

// Flush moves the rows that wait into a run, which the budget counts, and frees their buffers.
func (l *Log) Flush(w *state.Work) {
	l.makeRun(w)
	l.waiting = buffer{}
	l.codes = nil
}

// Merge adds the rows of a log that has the same codes, and moves their places later by epochs.
func (l *Log) Merge(o *Log, epochs int64, w *state.Work) {
	o.makeRun(w)
	for _, r := range o.runs {
		r.place.Epoch += epochs
		l.keep(r.run, r.place)
	}
}

// Reset empties the log, and keeps its buffers.
func (l *Log) Reset() {
	l.runs = nil
	l.bytes = 0
	l.waiting.empty()
	l.codes = l.codes[:0]
}
