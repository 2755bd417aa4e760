package fill

import (
	"math"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// Input returns rows as a node's state sees them, and the table that is left of them. Both last until the filler's next call.
func (f *Filler) Input(n *plan.Node, rows *check.Rows) (*state.Input, *check.Table) {
	f.work.Scratch.Reset()
	seen := f.prepare(n.View, part{Table: &rows.Table, of: rows})
	return f.inputOf(n, seen), seen.Table
}

// prepare sets f.input to the rows as a view sees them, and returns the rows that it keeps.
func (f *Filler) prepare(view plan.View, rows part) part {
	var label column.Column
	labels := rows.Labels(f.plan)
	switch {
	case view == plan.Popular:
		label, labels = column.Of(f.work.Scratch.Widen(rows.Columns[check.Popularity])), nil
	case view == plan.OfItems:
		label, labels = itemCodes(rows.Columns[check.Item], &f.work.Scratch), nil
	case !f.plan.NeedsLabel:
		labels = nil
	case view == plan.BySign:
		label, rows.Table = f.bySign(labels[0], rows.Table)
	case view == plan.Censored:
		label = f.censoredTimes(labels[0], rows.Columns[check.Event])
	case view == plan.Bounded:
		label = labels[0]
		f.ends = [2]column.Column{label, column.Of(f.work.Scratch.Widen(rows.Columns[check.Upper]))}
		labels = f.ends[:]
	case view == plan.Unsigned && rows.of.MinusOne && f.plan.Positive == "":
		labels = f.withoutSigns(labels)
		label = labels[0]
	default:
		label = labels[0]
	}
	f.input = state.Input{
		Len:      rows.Len,
		Label:    label,
		Scores:   f.rescale(rows.Scores(f.plan)),
		Weight:   f.work.Scratch.Widen(rows.Columns[check.Weight]),
		Block:    column.AsOptional[uint8](rows.Columns[check.Block]),
		Slices:   rows.Slices,
		Place:    rows.place,
		GivenLen: int64(rows.of.GivenLen),
	}
	if len(labels) > 1 {
		f.input.Labels = labels
	}
	return rows
}

// bySign returns 1 for a label above 0 and else 0, and the table without the rows below 0.
func (f *Filler) bySign(label column.Column, t *check.Table) (column.Column, *check.Table) {
	s := &f.work.Scratch
	class := column.Take[uint8](s, t.Len)
	rows := column.Take[uint32](s, t.Len)
	n := 0
	for i, y := range s.Widen(label) { // with no branch, for speed
		class[n] = uint8(kernel.Bit(y > 0))
		rows[n] = uint32(i)
		n += kernel.Bit(y >= 0)
	}
	if n < t.Len {
		f.signed.Pick(t, rows[:n], s)
		t = &f.signed
	}
	return column.Of(class[:n]), t
}

// withoutSigns returns labels of -1 and 1 as 0 and 1.
func (f *Filler) withoutSigns(labels []column.Column) []column.Column {
	s := &f.work.Scratch
	f.unsigned = f.unsigned[:0]
	for _, c := range labels {
		class := column.Take[uint8](s, c.Len())
		for i, y := range s.Widen(c) {
			class[i] = uint8(kernel.Bit(y > 0))
		}
		unsigned := column.Of(class)
		unsigned.Missing = c.Missing
		f.unsigned = append(f.unsigned, unsigned)
	}
	return f.unsigned
}

// inputOf narrows what prepare made to what one node keeps.
func (f *Filler) inputOf(n *plan.Node, rows part) *state.Input {
	in := &f.input
	if n.Target > 0 {
		in = f.targetInput(in, n.Target-1, n.Scores.From)
	}
	if n.Derived.Of != nil {
		in = f.derivedInput(n, in)
	}
	if n.Kind == plan.GroupsState {
		in = f.groupInput(n, in, rows)
	}
	if n.Unlabelled {
		in = f.asNegatives(in)
	}
	return in
}

// derivedInput returns in with a term in the place of the node's score, and every label 1.
func (f *Filler) derivedInput(n *plan.Node, in *state.Input) *state.Input {
	term := state.Derive(n.Derived, n.Scores.Columns(), in, &f.work)
	ones := column.Take[uint8](&f.work.Scratch, in.Len)
	for i := range ones {
		ones[i] = 1
	}
	own := f.withScore(in, n.Scores.From, term)
	own.Label = column.Of(ones)
	own.Labels = nil
	return own
}

// pooledInput returns the cells of one class, with their scores where a pooled node keeps those of all.
func (f *Filler) pooledInput(n *plan.Node, target, score int) *state.Input {
	in := f.targetInput(&f.input, target, score)
	return f.withScore(in, n.Scores.From, in.Scores[score])
}

// withScore returns in with just one column of scores, at some place.
func (f *Filler) withScore(in *state.Input, place int, score column.Column) *state.Input {
	scores := column.Resize(f.rescored.Scores, len(in.Scores))
	scores[place] = score
	f.rescored = *in
	f.rescored.Scores = scores
	return &f.rescored
}

// asNegatives returns in with every label 0, for a state that keeps only the scores.
func (f *Filler) asNegatives(in *state.Input) *state.Input {
	f.unlabelled = *in
	f.unlabelled.Labels = nil
	f.unlabelled.Label = f.work.Scratch.Column(column.Uint8, in.Len)
	column.Clear(f.unlabelled.Label)
	return &f.unlabelled
}

// groupInput returns in with just the columns that a groups state keeps.
func (f *Filler) groupInput(n *plan.Node, in *state.Input, rows part) *state.Input {
	s := &f.work.Scratch
	kept := f.grouped.Scores[:0]
	for _, c := range n.KeptColumns() {
		if c.Term.Of == nil {
			kept = append(kept, in.Scores[c.Scores.From])
		} else {
			kept = append(kept, state.Derive(c.Term, c.Columns, in, &f.work))
		}
	}
	f.grouped = *in
	f.grouped.Scores = kept
	if n.Shows {
		f.grouped.Shows = s.Widen(rows.Columns[check.Shows])
	}
	if n.ByGroup {
		f.grouped.IDs = rows.ids(f.plan.Names, s)
		f.grouped.Marks = rows.marks(n.View == plan.Popular || n.View == plan.OfItems, s)
		f.grouped.Block = nil // The ids tell them.
	}
	return &f.grouped
}

func (p part) ids(names *groupid.Names, s *column.Scratch) groupid.IDs {
	if p.Table == &p.of.Table && p.of.IDs.Keys != nil {
		return p.of.IDs
	}
	return names.IDs(p.Columns[check.Group], s)
}

// marks returns what Input.Marks holds. allJudged is for a column in the label's place, which every retrieved row has.
func (p part) marks(allJudged bool, s *column.Scratch) []float64 {
	if !p.Has(check.Judgements) && !p.Has(check.DocOrder) && !p.Has(check.Run) {
		return nil
	}
	marks := column.Take[float64](s, p.Len)
	clear(marks)
	for i, order := range s.Widen(p.Columns[check.DocOrder]) {
		marks[i] = state.OrderUnit * order
	}
	for i, run := range s.Widen(p.Columns[check.Run]) {
		marks[i] += state.RunUnit * run
	}
	for i, judgement := range s.Widen(p.Columns[check.Judgements]) {
		if !allJudged || judgement == float64(state.Unretrieved) {
			marks[i] += judgement
		}
	}
	return marks
}

// itemCodes stands a hash for each id, so that workers need not agree on a numbering.
func itemCodes(ids column.Column, s *column.Scratch) column.Column {
	codes := column.Take[float64](s, ids.Len())
	for i := range codes {
		codes[i] = float64(groupid.StableText(ids.Text(i)) >> 11)
	}
	return column.Of(codes)
}

// targetInput returns in with just one label of several, or with one class as the positive. score is the column that goes with it.
func (f *Filler) targetInput(in *state.Input, target, score int) *state.Input {
	s := &f.work.Scratch
	own := &f.targeted
	*own = *in
	own.Labels = nil
	if in.Labels == nil {
		isTarget := column.Take[uint8](s, in.Len)
		for i, y := range f.work.Scratch.Widen(in.Label) {
			isTarget[i] = uint8(kernel.Bit(y == float64(target)))
		}
		own.Label = column.Of(isTarget)
		return own
	}
	own.Label = in.Labels[target]
	if own.Label.Missing == nil {
		return own
	}
	rows := state.Labelled(own.Label, s)
	f.targetScores = column.Resize(f.targetScores, len(in.Scores))
	f.targetScores[score] = s.Pick(in.Scores[score], rows)
	own.Len = len(rows)
	own.Label = s.Pick(own.Label, rows)
	own.Scores = f.targetScores
	own.Weight = state.PickWeights(in.Weight, rows, s)
	own.Block = state.PickBlocks(in.Block, rows, s)
	f.targetSlices = state.PickSlices(f.targetSlices[:0], in.Slices, rows, s)
	own.Slices = f.targetSlices
	return own
}

// censoredTimes returns each time, negated where there was no event. A time of 0 becomes the least there is, so that it has a sign.
func (f *Filler) censoredTimes(times, events column.Column) column.Column {
	signed := column.Take[float64](&f.work.Scratch, times.Len())
	happened := f.work.Scratch.Widen(events)
	for i, time := range f.work.Scratch.Widen(times) {
		signed[i] = math.Copysign(max(time, math.SmallestNonzeroFloat64), happened[i]-0.5)
	}
	return column.Of(signed)
}
