package assay

import (
	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// admit returns the place of a batch, given the verdict on each of its chunks.
// It records the batch only if asked to, and if there is no error.
func (l *ledger) admit(p *plan.Plan, b *Batch, rows int, verdicts []check.Verdict, record bool) (state.Place, error) {
	a := admission{after: *l, plan: p}
	a.after.open = true
	if rows > 0 {
		if err := a.after.noteIDs(p, b.Group.present(), !b.Group.present(), b.DocOrder == nil); err != nil {
			return state.Place{}, err
		}
	}
	for i := range verdicts {
		fault := a.take(b, &verdicts[i])
		if fault != nil {
			return state.Place{}, b.refusal(verdicts[i].From+fault.Row, fault.Column, fault.Problem)
		}
	}
	if err := l.checkAdjacent(b, verdicts, record); err != nil {
		return state.Place{}, err
	}
	place := l.placeOf(b)
	if record {
		l.record(&a, place, rows)
		l.noteColumns(p, b)
	}
	return place, nil
}

// An admission is what a batch would change in a ledger. Its classes stay apart until all of the batch has passed.
type admission struct {
	plan       *plan.Plan
	after      ledger
	newClasses classBook
}

// take returns the first fault of a chunk, alone or beside the rows before it.
func (a *admission) take(b *Batch, v *check.Verdict) *plan.Fault {
	fault := a.takeNegatives(b, v)
	if fault != nil {
		return fault
	}
	if v.Fault != nil {
		return v.Fault
	}
	if fault := a.takeSteps(v.Steps); fault != nil {
		return fault
	}
	for _, seen := range v.Classes {
		if err := a.after.classes.note(&a.newClasses, seen.Class); err != nil {
			return &plan.Fault{Row: seen.Row, Column: seen.Column, Problem: err.Error()}
		}
	}
	if !a.after.classes.fits(a.newClasses) {
		last := v.Classes[len(v.Classes)-1]
		return &plan.Fault{Row: last.Row, Column: last.Column, Problem: errManyClasses.Error()}
	}
	a.after.rows += int64(v.Rows)
	a.after.dropped += int64(v.Dropped)
	a.after.undecided += int64(v.Undecided)
	a.after.clues.Merge(v.Clues)
	return nil
}

// takeSteps blames a span that is too long on the row that lies furthest from those before it.
func (a *admission) takeSteps(steps check.Steps) *plan.Fault {
	before := a.after.span
	a.after.span = before.Union(steps.Span)
	err := a.after.span.Check(a.plan.Scale)
	if err == nil {
		return nil
	}
	row := max(steps.FirstRow, steps.LastRow)
	if !before.Empty() {
		row = steps.LastRow
		if before.First-steps.First > steps.Last-before.Last {
			row = steps.FirstRow
		}
	}
	return &plan.Fault{Row: row, Column: a.plan.Time, Problem: err.Error()}
}

func (a *admission) takeNegatives(b *Batch, v *check.Verdict) *plan.Fault {
	for _, seen := range v.Negatives {
		if seen.Value == "" || v.Fault != nil && v.Fault.Row <= seen.Row {
			break
		}
		problem := a.after.noteNegative(a.plan, seen.Value, b.Position.File)
		if problem != "" {
			return &plan.Fault{Row: seen.Row, Column: b.labelName(), Problem: problem}
		}
	}
	return nil
}

func (l *ledger) checkAdjacent(b *Batch, verdicts []check.Verdict, record bool) error {
	if l.recent == nil {
		return nil
	}
	stretches := make([][]adjacency.Stretch, len(verdicts))
	for i := range verdicts {
		stretches[i] = verdicts[i].Stretches
	}
	chunk, row, found := l.recent.Note(stretches, record)
	if !found {
		return nil
	}
	return b.refusal(verdicts[chunk].From+row, b.Group.raw("group").Name,
		"this group also has rows elsewhere, so groups are not adjacent; sort the rows by group, or leave out --adjacent-groups")
}

func (l *ledger) record(a *admission, place state.Place, rows int) {
	grew := a.after.rows > l.rows
	*l = a.after
	end := place.Row + int64(rows)
	if place.File > l.next.File || place.File == l.next.File && end > l.next.Row {
		l.next.File = place.File
		l.next.Row = end
	}
	l.classes = l.classes.with(a.newClasses)
	l.identity.nameless = l.identity.nameless || grew
}

func (l *ledger) noteColumns(p *plan.Plan, b *Batch) {
	if l.sources.Label == nil && l.rows > 0 {
		l.sources = sourcesOf(b)
	}
	if p.ReadsGroups && b.Group.present() {
		l.spellings.Sample(b.Group.raw("group"))
	}
}
