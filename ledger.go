package assay

import (
	"errors"
	"fmt"
	"maps"

	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/lookalike"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// A ledger is what an evaluator knows of its input as a whole. It lets Add and
// Merge refuse rows that are fine alone but do not go with the others.
type ledger struct {
	negative     string // how the negative class is written, once seen
	negativeFile string
	grouped      bool              // some rows have group ids
	ungrouped    bool              // some have none
	noDocs       bool              // some have no DocOrder
	recent       *adjacency.Recent // with Config.AdjacentGroups
	classes      classBook
	clues        check.Clues
	sources      sources
	identity     identity
	spellings    lookalike.IDs
	idExamples   []string // of spellings, in a copy that is to be saved or merged
	lookalikeIDs []string // in a copy, two that spellings found

	rows, dropped, undecided int64
	open                     bool        // the window's step has begun
	next                     state.Place // after all rows so far

	span   clock.Span // of a clock
	period period     // in a copy, that of the window which is read
}

var errOpenStep = errors.New("a window is within a step; call EndStep first")

var errMixedGroups = errors.New("some rows have group ids and others have none; give ids for all rows or for none")

// copy returns a ledger that later rows leave alone. Only one made for saving can be saved or merged.
func (l *ledger) copy(forSaving bool) ledger {
	c := *l
	c.identity.parts = nil
	c.spellings = lookalike.IDs{}
	c.classes = maps.Clone(l.classes)
	c.lookalikeIDs = l.spellings.Pair()
	if forSaving {
		c.identity.parts = maps.Clone(l.identity.parts)
		c.idExamples = l.spellings.Examples()
	}
	return c
}

func (l *ledger) placeOf(b *Batch) state.Place {
	place := l.next
	if b.Position != (Position{}) {
		place.File = b.Position.Order
		place.Row = b.Position.Row
	}
	return place
}

func (l *ledger) endStep(window int) {
	l.next.Step++
	l.open = false
	l.identity.endStep(window)
}

func (l *ledger) noteIDs(p *plan.Plan, grouped, ungrouped, noDocs bool) error {
	l.grouped = l.grouped || grouped
	l.ungrouped = l.ungrouped || ungrouped
	l.noDocs = l.noDocs || noDocs
	if l.grouped && l.ungrouped && (p.ReadsGroups || p.Blocks) {
		return errMixedGroups
	}
	return nil
}

// noteNegative returns the problem, if value is not how the negative class was written before.
func (l *ledger) noteNegative(p *plan.Plan, value, file string) string {
	switch {
	case l.negative == "":
		l.negative = value
		l.negativeFile = file
	case value != "" && value != l.negative:
		where := ""
		if l.negativeFile != "" && l.negativeFile != file {
			where = " in " + l.negativeFile
		}
		return check.Clash(p, value, l.negative, where)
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
	case o.identity.loaded && l.identity.overlaps(o.identity):
		return 0, ErrAlreadyMerged
	}
	news, err := l.classes.newsOf(o.classes.list())
	if err != nil {
		return 0, err
	}
	after := *l
	after.span = l.span.Union(o.span)
	if err := after.span.Check(p.Scale); err != nil {
		return 0, err
	}
	problem := after.noteNegative(p, o.negative, o.negativeFile)
	if problem != "" {
		return 0, errors.New(problem)
	}
	if err := after.noteIDs(p, o.grouped, o.ungrouped, o.noDocs); err != nil {
		return 0, err
	}
	after.rows = l.rows + o.rows
	after.dropped = l.dropped + o.dropped
	after.undecided = l.undecided + o.undecided
	after.classes = after.classes.with(news)
	after.clues.Merge(o.clues)
	after.sources.merge(o.sources)
	after.identity.merge(o.identity)
	for _, id := range o.idExamples {
		after.spellings.Note(id)
	}
	epochs = l.next.Epoch + 1
	after.next = state.Place{Step: l.next.Step, Epoch: epochs + o.next.Epoch + 1}
	*l = after
	return epochs, nil
}
