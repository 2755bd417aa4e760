package assay

import (
	"errors"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// A ledger is what an evaluator knows of its input as a whole. It lets Add and
// Merge refuse rows that are fine alone but do not go with the others.
type ledger struct {
	negative     string // how the negative class is written, once seen
	negativeFile string
	grouped      bool // some rows have group ids
	ungrouped    bool // some have none
	dropped      int64
	next         state.Place // after all rows so far
}

var errMixedGroups = errors.New("some rows have group ids and others have none; give ids for all rows or for none")

// admit records a batch, given the verdict on each of its chunks, and returns
// its place. If it returns an error it has changed nothing.
func (l *ledger) admit(p *plan.Plan, b *Batch, rows int, grouped bool, verdicts []plan.Verdict) (state.Place, error) {
	after := *l
	if rows > 0 {
		after.grouped, after.ungrouped = l.grouped || grouped, l.ungrouped || !grouped
	}
	if after.grouped && after.ungrouped && p.ReadsGroups() {
		return state.Place{}, errMixedGroups
	}
	for i, v := range verdicts {
		for _, seen := range v.Negatives {
			if seen.Value == "" || v.Fault != nil && v.Fault.Row <= seen.Row {
				break
			}
			if problem := after.noteNegative(p, seen.Value, b.Position.File); problem != "" {
				return state.Place{}, b.refusal(i*plan.ChunkLen+seen.Row, b.Label.nameOr("label"), problem)
			}
		}
		if v.Fault != nil {
			return state.Place{}, b.refusal(i*plan.ChunkLen+v.Fault.Row, v.Fault.Column, v.Fault.Problem)
		}
		after.dropped += int64(v.Dropped)
	}
	place := l.next
	if b.Position != (Position{}) {
		place.File, place.Row = b.Position.Order, b.Position.Row
	}
	if end := place.Row + int64(rows); place.File > l.next.File || place.File == l.next.File && end > l.next.Row {
		after.next.File, after.next.Row = place.File, end
	}
	*l = after
	return place, nil
}

// noteNegative returns the problem, if value is not how the negative class was written before.
func (l *ledger) noteNegative(p *plan.Plan, value, file string) string {
	switch {
	case l.negative == "":
		l.negative, l.negativeFile = value, file
	case value != "" && value != l.negative:
		where := ""
		if l.negativeFile != "" && l.negativeFile != file {
			where = " in " + l.negativeFile
		}
		return p.Clash(value, l.negative, where)
	}
	return ""
}

// merge records another evaluator's rows, and returns by how many epochs they
// must move to follow ours. If it returns an error it has changed nothing.
func (l *ledger) merge(p *plan.Plan, o ledger) (epochs int64, err error) {
	after := *l
	if problem := after.noteNegative(p, o.negative, o.negativeFile); problem != "" {
		return 0, errors.New(problem)
	}
	after.grouped, after.ungrouped = l.grouped || o.grouped, l.ungrouped || o.ungrouped
	if after.grouped && after.ungrouped && p.ReadsGroups() {
		return 0, errMixedGroups
	}
	after.dropped += o.dropped
	epochs = l.next.Epoch + 1
	after.next = state.Place{Epoch: epochs + o.next.Epoch + 1}
	*l = after
	return epochs, nil
}
