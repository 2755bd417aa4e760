package plan

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// Fill adds the chunk that was just checked, and had no fault, to s.
func (w *Worker) Fill(s *Set, place state.Place) {
	w.noteExtents(s, &w.rows)
	w.fill(s, &w.rows, place)
	scratch := &w.work.Scratch
	for _, slices := range w.slices {
		for key, rows := range scratch.RowsByKey(slices.keys, len(slices.texts)) {
			used := scratch.Used()
			w.sliced.pick(&w.rows, rows, scratch)
			w.fill(w.plan.slice(s, slices.texts[key]), &w.sliced, place)
			scratch.Rewind(used)
		}
	}
}

// fill gives unretrieved rows only to the states of groups, which know what to do with them.
func (w *Worker) fill(s *Set, rows *Table, place state.Place) {
	if w.plan.KeepRows {
		w.keepRows(s, rows, place)
	}
	if rows.Columns[Judgements].Kind == column.None {
		s.Rows += int64(rows.Len)
		w.fillSome(s, rows, place, func(*node) bool { return true })
		return
	}
	byGroup := func(n *node) bool { return n.kind == GroupsState && !n.whole }
	w.retrieved.pick(rows, w.retrievedRows(rows), &w.work.Scratch)
	s.Rows += int64(w.retrieved.Len)
	w.fillSome(s, rows, place, byGroup)
	w.fillSome(s, &w.retrieved, place, func(n *node) bool { return !byGroup(n) })
}

func (w *Worker) retrievedRows(t *Table) []uint32 {
	rows := column.Take[uint32](&w.work.Scratch, t.Len)[:0]
	for i, judgement := range t.Columns[Judgements].Bytes() {
		if judgement != state.Unretrieved {
			rows = append(rows, uint32(i))
		}
	}
	return rows
}

func (w *Worker) fillSome(s *Set, rows *Table, place state.Place, chosen func(*node) bool) {
	for v := range views {
		var seen *Table
		for i, n := range w.plan.nodes {
			if n.view != v || !chosen(n) {
				continue
			}
			if seen == nil {
				seen = w.prepare(v, rows, place)
			}
			if seen.Len == 0 {
				break
			}
			used := w.work.Scratch.Used()
			in := &w.input
			if n.target > 0 {
				in = w.targetInput(n, in)
			}
			if n.kind == GroupsState {
				in = w.groupInput(n, in, seen)
			}
			g, ok := s.states[i].(*groups.Groups)
			if ok && n.sealed && w.seals && in.IDs.Keys != nil {
				f := w.folder(n)
				g.AddAdjacent(in, &w.work, &w.sealer, f.depth, func(score int, group *groups.Group) { f.fold(score, group, g.Sealed) })
			} else if in.Len > 0 {
				s.states[i].Add(in, &w.work)
			}
			w.work.Scratch.Rewind(used)
		}
	}
}

// prepare sets w.input to the rows as a view sees them, and returns the rows that it keeps.
func (w *Worker) prepare(v view, t *Table, place state.Place) *Table {
	s := &w.work.Scratch
	var label column.Column
	labels := t.labels(w.plan)
	switch {
	case !w.plan.NeedsLabel:
		labels = nil
	case v == bySign:
		class := column.Take[uint8](s, t.Len)
		rows := column.Take[uint32](s, t.Len)
		n := 0
		for i, y := range w.widen(labels[0]) {
			class[n] = uint8(kernel.Bit(y > 0))
			rows[n] = uint32(i)
			n += kernel.Bit(y >= 0)
		}
		label = column.Of(class[:n])
		if n < t.Len {
			w.signed.pick(t, rows[:n], s)
			t = &w.signed
		}
	case v == censored:
		label = w.censoredTimes(labels[0], t.Columns[Event])
	case v == unsigned && w.verdict.Negatives[0].Value == "-1" && w.plan.Positive == "":
		w.unsigned = w.unsigned[:0]
		for _, c := range labels {
			class := column.Take[uint8](s, t.Len)
			for i, y := range w.widen(c) {
				class[i] = uint8(kernel.Bit(y > 0))
			}
			unsigned := column.Of(class)
			unsigned.Missing = c.Missing
			w.unsigned = append(w.unsigned, unsigned)
		}
		labels, label = w.unsigned, w.unsigned[0]
	default:
		label = labels[0]
	}
	w.input = state.Input{
		Len:      t.Len,
		Label:    label,
		Scores:   t.scores(w.plan),
		Weight:   w.optional(t.Columns[Weight]),
		Place:    place,
		GivenLen: int64(w.extent),
	}
	w.rescale(&w.input)
	if len(labels) > 1 {
		w.input.Labels = labels
	}
	return t
}

func (w *Worker) optional(c column.Column) []float64 {
	if c.Kind == column.None {
		return nil
	}
	return w.widen(c)
}

// groupInput returns in with just the columns that a groups state keeps.
func (w *Worker) groupInput(n *node, in *state.Input, t *Table) *state.Input {
	scores := w.grouped.Scores[:0]
	for _, c := range n.columns {
		if c.term.Of == nil {
			scores = append(scores, in.Scores[c.scores.from])
		} else {
			scores = append(scores, state.Derive(c.term, c.columns, in, &w.work))
		}
	}
	w.grouped = *in
	w.grouped.Scores = scores
	if !n.whole && t == &w.rows && w.ids.Keys != nil {
		w.grouped.IDs = w.ids
	} else if !n.whole {
		w.grouped.IDs = groupid.New(t.Columns[Group], &w.work.Scratch)
	}
	if n.shows {
		w.grouped.Shows = w.optional(t.Columns[Shows])
	}
	judgements := t.Columns[Judgements]
	order := t.Columns[DocOrder]
	if !n.whole && (judgements.Kind != column.None || order.Kind != column.None) {
		marks := column.Take[float64](&w.work.Scratch, t.Len)
		clear(marks)
		for i, v := range w.optional(order) {
			marks[i] = 4 * v
		}
		for i, v := range w.optional(judgements) {
			marks[i] += v
		}
		w.grouped.Marks = marks
	}
	return &w.grouped
}

func (w *Worker) folder(n *node) *folder {
	if w.folders[n] == nil {
		w.folders[n] = n.newFolder()
	}
	return w.folders[n]
}
