package assay

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/plan"
)

// An insider is an Evaluator as the other packages of this module see it, through inner.Of.
type insider struct{ *Evaluator }

type door = inner.Door[insider]

// States describes each state that the metrics share.
func (e insider) States() []string { return e.plan.Describe() }

// FormatVersion returns that of the saved state that the evaluator was loaded from, or else the newest.
func (e insider) FormatVersion() int { return e.version }

// Parts returns the identities of the saved states whose rows the evaluator holds.
func (e insider) Parts() []string { return slices.Sorted(maps.Keys(e.copyLedger(true).identity.parts)) }

// Sources returns the names of the label, group and weight columns that the rows were read from.
func (e insider) Sources() (label, group, weight []string) {
	s := e.copyLedger(false).sources
	return s.Label, s.Group, s.Weight
}

// ScattersByScore reports whether Scatter reads the values of its bounds, and not just their number.
func (e insider) ScattersByScore() bool {
	_, byScore := e.plan.Scatters()
	return byScore
}

// CheckMerge returns the error that Merge would, and changes nothing.
func (e insider) CheckMerge(other *Evaluator) error {
	if err := e.checkConfigs(other); err != nil {
		return err
	}
	ours := e.copyLedger(true)
	if _, err := ours.merge(e.plan, other.copyLedger(true), e.window != nil); err != nil {
		return fmt.Errorf("cannot merge: %w", err)
	}
	return nil
}

// GuessAdjacent readies a new evaluator for one report on input that can be read again. Groups are
// sealed if the first rows look adjacent, and every id is checked. If the guess was wrong, Add returns
// plan.ErrNotAdjacent. After any error the evaluator is of no use, and it cannot be checked, merged or saved.
func (e insider) GuessAdjacent() (err error) {
	pc := e.plan.Config
	if pc.AdjacentGroups || pc.KeepRows || e.window != nil || !e.plan.ReadsGroups || pc.Device != nil && pc.Device.Ready() == nil {
		return nil
	}
	pc.AdjacentGroups = true
	pc.Guess = plan.NewGuess(pc.Store.Limit() / 10)
	e.plan, err = plan.New(pc)
	return err
}

var errGuessing = errors.New("an evaluator that guesses only takes rows and reports")
