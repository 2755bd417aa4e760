package assay

import (
	"errors"
	"fmt"
	"maps"
)

// Merge adds the rows of other, which stays as it is. For ties=input they follow
// the rows that e has. Windows merge step by step. Merge refuses, and changes
// nothing, if the two have different Configs or step counts, or hold rows that
// one evaluator would not have accepted together.
func (e *Evaluator) Merge(other *Evaluator) error {
	if err := e.checkConfigs(other); err != nil {
		return err
	}
	sets, theirs := other.snapshot(true)
	e.gate.Lock()
	defer e.gate.Unlock()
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
		s.worker.Merge(s.set, sets[0], epochs)
		s.worker.Relieve(s.set, e.threads)
	}
	return nil
}

func (e *Evaluator) checkConfigs(other *Evaluator) error {
	if other == nil || other == e {
		return errors.New("cannot merge an evaluator with nil or with itself; pass another evaluator")
	}
	if e.plan.Guess != nil || other.plan.Guess != nil {
		return errGuessing
	}
	if diff := differences(e, other); diff != "" {
		return fmt.Errorf("cannot merge evaluators with different configs: %s", diff)
	}
	return nil
}

// CheckMerge returns the error that Merge would, and changes nothing.
func (e *Evaluator) CheckMerge(other *Evaluator) error {
	if err := e.checkConfigs(other); err != nil {
		return err
	}
	ours := e.copyLedger()
	if _, err := ours.merge(e.plan, other.copyLedger(), e.window != nil); err != nil {
		return fmt.Errorf("cannot merge: %w", err)
	}
	return nil
}

func (e *Evaluator) copyLedger() ledger {
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.ledger
	l.slices = maps.Clone(l.slices)
	return l
}
