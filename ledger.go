package assay

import (
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// A ledger is what an evaluator knows of its input as a whole. It lets Add and
// Merge refuse rows that are fine alone but do not go with the others.
type ledger struct {
	negative     string // how the negative class is written, once seen
	negativeFile string
	grouped      bool            // some rows have group ids
	ungrouped    bool            // some have none
	noDocs       bool            // some have no DocOrder
	recent       *recentGroups   // with Config.AdjacentGroups
	slices       map[string]bool // their keys

	rows, dropped, undecided int64
	open                     bool        // the window's step has begun
	next                     state.Place // after all rows so far
}

var errManySlices = fmt.Errorf("slicing gives more than the limit of %d values; slice by a coarser column, or by buckets", plan.MaxSlices)

var errOpenStep = errors.New("a window is within a step; call EndStep first")

var errMixedGroups = errors.New("some rows have group ids and others have none; give ids for all rows or for none")

// admit returns the place of a batch, given the verdict on each of its chunks.
// It records the batch only if asked to, and if there is no error.
func (l *ledger) admit(p *plan.Plan, b *Batch, rows int, verdicts []plan.Verdict, record bool) (state.Place, error) {
	after := *l
	var fresh map[string]bool // slices
	if after.open = true; rows > 0 {
		if err := after.noteIDs(p, b.Group.present(), !b.Group.present(), b.DocOrder == nil); err != nil {
			return state.Place{}, err
		}
	}
	for i, v := range verdicts {
		for _, seen := range v.Negatives {
			if seen.Value == "" || v.Fault != nil && v.Fault.Row <= seen.Row {
				break
			}
			if problem := after.noteNegative(p, seen.Value, b.Position.File); problem != "" {
				return state.Place{}, b.refusal(i*plan.ChunkLen+seen.Row, b.labelName(), problem)
			}
		}
		if v.Fault != nil {
			return state.Place{}, b.refusal(i*plan.ChunkLen+v.Fault.Row, v.Fault.Column, v.Fault.Problem)
		}
		for _, seen := range v.Slices {
			if l.slices[seen.Value] {
				continue
			}
			if fresh = withSlice(fresh, seen.Value); len(l.slices)+len(fresh) > plan.MaxSlices {
				return state.Place{}, b.refusal(i*plan.ChunkLen+seen.Row, strings.Join(p.ByColumns, ","), errManySlices.Error())
			}
		}
		after.rows, after.dropped, after.undecided = after.rows+int64(v.Rows), after.dropped+int64(v.Dropped), after.undecided+int64(v.Undecided)
	}
	if l.recent != nil {
		if row, found := l.recent.note(verdicts, record); found {
			return state.Place{}, b.refusal(row, b.Group.raw("group").Name,
				"this group also has rows elsewhere, so groups are not adjacent; sort the rows by group, or leave out --adjacent-groups")
		}
	}
	place := l.placeOf(b)
	if end := place.Row + int64(rows); place.File > l.next.File || place.File == l.next.File && end > l.next.Row {
		after.next.File, after.next.Row = place.File, end
	}
	if record {
		for value := range fresh {
			after.slices = withSlice(after.slices, value)
		}
		*l = after
	}
	return place, nil
}

func (l *ledger) placeOf(b *Batch) state.Place {
	place := l.next
	if b.Position != (Position{}) {
		place.File, place.Row = b.Position.Order, b.Position.Row
	}
	return place
}

func withSlice(values map[string]bool, value string) map[string]bool {
	if values == nil {
		values = map[string]bool{}
	}
	values[strings.Clone(value)] = true
	return values
}

// endStep forgets the slices if steps expire, since the limit is then on one step.
func (l *ledger) endStep(expires bool) {
	l.next.Step++
	if l.open = false; expires {
		l.slices = nil
	}
}

func (l *ledger) noteIDs(p *plan.Plan, grouped, ungrouped, noDocs bool) error {
	l.grouped, l.ungrouped, l.noDocs = l.grouped || grouped, l.ungrouped || ungrouped, l.noDocs || noDocs
	if l.grouped && l.ungrouped && p.ReadsGroups {
		return errMixedGroups
	}
	return nil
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
func (l *ledger) merge(p *plan.Plan, o ledger, windowed bool) (epochs int64, err error) {
	switch {
	case l.next.Step != o.next.Step:
		return 0, fmt.Errorf("the windows have had %d and %d steps; give each the same number, even empty ones", l.next.Step, o.next.Step)
	case windowed && (l.open || o.open):
		return 0, errOpenStep
	}
	after := *l
	if problem := after.noteNegative(p, o.negative, o.negativeFile); problem != "" {
		return 0, errors.New(problem)
	}
	if err := after.noteIDs(p, o.grouped, o.ungrouped, o.noDocs); err != nil {
		return 0, err
	}
	slices := len(l.slices)
	for value := range o.slices {
		if !l.slices[value] {
			slices++
		}
	}
	if slices > plan.MaxSlices {
		return 0, errManySlices
	}
	for value := range o.slices {
		after.slices = withSlice(after.slices, value)
	}
	after.rows, after.dropped, after.undecided = l.rows+o.rows, l.dropped+o.dropped, l.undecided+o.undecided
	epochs = l.next.Epoch + 1
	after.next = state.Place{Step: l.next.Step, Epoch: epochs + o.next.Epoch + 1}
	*l = after
	return epochs, nil
}

// notices count the rows left out since the start.
func (l *ledger) notices() []string {
	notices := []string{}
	if l.dropped > 0 {
		notices = append(notices, fmt.Sprintf("skipped %d of %d rows for a missing or NaN value", l.dropped, l.rows+l.dropped))
	}
	if l.undecided > 0 {
		notices = append(notices, fmt.Sprintf(`left out %d rows where a missing value kept the filter from deciding; "or COLUMN is null" keeps them`, l.undecided))
	}
	return notices
}
