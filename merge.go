package assay

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Merge adds the rows of other, which stays as it is. For ties=input they follow
// the rows that e has. Windows merge step by step. Merge refuses, and changes
// nothing, if the two have different Configs or step counts, or hold rows that
// one evaluator would not have accepted together. If other was loaded from a
// saved state that e already holds, in whole or in part, the error is [ErrAlreadyMerged].
func (e *Evaluator) Merge(other *Evaluator) error {
	if err := e.checkConfigs(other); err != nil {
		return err
	}
	sets, theirs, err := other.export()
	if err != nil {
		return err
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	if err := e.countSlices(sets); err != nil {
		return fmt.Errorf("cannot merge: %w", err)
	}
	s := e.acquire()
	defer e.release(s)
	e.mu.Lock()
	epochs, err := e.ledger.merge(e.plan, theirs, e.window != nil)
	e.mu.Unlock()
	switch {
	case err != nil:
		return fmt.Errorf("cannot merge: %w", err)
	case e.window != nil:
		e.window.Merge(sets, epochs)
	default:
		s.filler.Merge(s.set, sets[0], epochs)
		s.filler.FlushIfFull(s.set, e.threads)
	}
	return nil
}

func (e *Evaluator) checkConfigs(other *Evaluator) error {
	if other == nil || other == e {
		return errors.New("cannot merge an evaluator with nil or with itself; pass another evaluator")
	}
	if e.guess != nil || other.guess != nil {
		return errGuessing
	}
	if err := e.checkOwnsRows(); err != nil {
		return err
	}
	if diff := differences(e, other); diff != "" {
		return fmt.Errorf("cannot merge evaluators with different configs: %s", diff)
	}
	return nil
}

func (e *Evaluator) copyLedger(forSaving bool) ledger {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ledger.copy(forSaving)
}

// differences says how the configs of two evaluators differ, or returns "" if they can merge.
func differences(a, b *Evaluator) string {
	var found []string
	theirs := settings(&b.config, new(savedConfig), b.plan)
	for i, ours := range settings(&a.config, new(savedConfig), a.plan) {
		if ours.shown != theirs[i].shown {
			found = append(found, fmt.Sprintf("%s is %s here and %s there", ours.name, ours.shown, theirs[i].shown))
		}
	}
	switch {
	case found != nil || slices.Equal(a.plan.Describe(), b.plan.Describe()):
		return strings.Join(found, "; ")
	case a.config.formatOne != b.config.formatOne:
		return "one is a state of format version 1, which read several score or label columns in a way that has since been corrected, so its rows must be evaluated again"
	case !slices.Equal(a.config.sharedTerms, b.config.sharedTerms):
		return "one is a state of format version 1 in which a custom metric shares the total of another, so its rows must be evaluated again"
	case a.config.Positive != "" && !slices.Equal(a.config.ScoreNames, b.config.ScoreNames):
		return "Positive picks another score column in each"
	}
	return "Custom defines a metric in another way"
}
