package rowlog

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/state"
)

// Sorted is the rows of a log by cell. Any number of readers may share it.
type Sorted struct {
	scores []int
	cells  [Cells][]piece
}

// A piece is the i-th listed cell of a run.
type piece struct {
	*placedRun
	i int
}

// Sort returns the rows so far.
func (l *Log) Sort(w *state.Work) *Sorted {
	l.makeRun(w)
	all := slices.SortedStableFunc(slices.Values(l.runs), func(a, b placedRun) int { return a.place.Compare(b.place) })
	s := &Sorted{scores: l.scores}
	for r := range all {
		for i, cell := range all[r].dir {
			s.cells[cell.Cell] = append(s.cells[cell.Cell], piece{&all[r], i})
		}
	}
	return s
}

// A Reader reads one cell after another, a bounded batch at a time. Its memory is reused.
type Reader struct {
	batch   buffer
	place   state.Place
	scratch column.Scratch
	picked  []column.Column
	input   state.Input
}

// A Visit takes some rows of the slice with a code. They last only as long as the call.
type Visit func(code int, in *state.Input)

// batchLen rows stay in cache while they are sorted.
const batchLen = 1 << 16

// Read gives visit all rows of a cell, each slice's in input order. Rows that came in one step and one merge
// all get the place of the first, which keeps them in order among those of any other.
func (r *Reader) Read(ctx context.Context, s *Sorted, cell int, visit Visit) error {
	r.batch.empty()
	for i, p := range s.cells[cell] {
		follows := i > 0 && p.place.Step == r.place.Step && p.place.Epoch == r.place.Epoch
		if !follows || !r.batch.suits(p.rows) || r.batch.n >= batchLen || len(r.batch.tags) > maxTagBytes {
			r.emit(s, cell, visit)
		}
		if !follows {
			r.place = p.place
		}
		if r.batch.n == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := p.appendCell(&r.batch, p.i, &r.scratch); err != nil {
			return err
		}
	}
	r.emit(s, cell, visit)
	return nil
}

// emit gives visit the rows of each slice in the batch, and empties it.
func (r *Reader) emit(s *Sorted, cell int, visit Visit) {
	if r.batch.n == 0 {
		return
	}
	defer r.batch.empty()
	defer r.scratch.Reset()
	all := r.batch.rows()
	ids := all.ids(&r.scratch)
	r.input.Place = r.place
	if all.columns[upperColumn].Kind == column.None {
		setInput(&r.input, all.n, all.columns, s.scores)
		r.input.IDs = ids
		visit(cell, &r.input)
		return
	}
	keys := column.Take[uint32](&r.scratch, all.n)
	var bound uint32
	for i, upper := range column.As[uint16](all.columns[upperColumn]) {
		keys[i] = uint32(upper)
		bound |= uint32(upper)
	}
	for upper, picked := range r.scratch.RowsByKey(keys, int(bound)+1) {
		used := r.scratch.Used()
		r.pick(all, ids, picked, s.scores)
		visit(upper<<cellBits|cell, &r.input)
		r.scratch.Rewind(used)
	}
}

// pick sets the input to some rows.
func (r *Reader) pick(all rows, ids groupid.IDs, picked []uint32, scores []int) {
	r.picked = column.Zeroed(r.picked, len(all.columns))
	for i := range all.columns {
		isID := i == upperColumn || i == keyColumn || i == tagSizeColumn
		if !isID && all.columns[i].Kind != column.None {
			r.picked[i] = r.scratch.Pick(all.columns[i], picked)
		}
	}
	setInput(&r.input, len(picked), r.picked, scores)
	r.input.IDs = groupid.IDs{}
	if ids.Keys != nil {
		r.input.IDs = ids.Pick(picked, r.scratch.Column)
	}
}
