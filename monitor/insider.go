package monitor

import (
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
)

// An insider is a Registry as the other packages of this module see it, through inner.Of.
type insider struct{ *Registry }

type door = inner.Door[insider]

// Evaluators yields each monitor's name and evaluator, to be read only.
func (r insider) Evaluators(yield func(string, *assay.Evaluator) bool) {
	for _, m := range r.snapshot() {
		if !yield(m.Name, m.ev) {
			return
		}
	}
}

// Columns is the registry's, with the numbers that may be lists apart.
func (r insider) Columns(phases ...Phase) (lists, numbers, ids []string) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, m := range r.monitors {
		if m.isIn(phases...) {
			c := m.columns()
			lists = append(lists, c.lists...)
			numbers = append(numbers, c.numbers...)
			ids = append(ids, c.ids...)
		}
	}
	numbers = slices.DeleteFunc(numbers, func(name string) bool { return slices.Contains(lists, name) })
	return distinct(lists), distinct(numbers), distinct(ids)
}

// Pour is Extend for a caller that drops the registry after a refusal, so the batch need not be checked twice.
func (r insider) Pour(b assay.Batch) error { return r.feed(&b, pouring) }

// Empty returns a registry with the same monitors, and no rows.
func (r insider) Empty() (*Registry, error) {
	var entries []entry
	for _, m := range r.snapshot() {
		entries = append(entries, m.entry)
	}
	empty := New(r.base)
	empty.phase = r.Phase()
	return empty, empty.register(entries)
}

// Replace gives a monitor the rows of an evaluator that has its config, in place of its own.
func (r insider) Replace(name string, ev *assay.Evaluator) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, err := r.find(name)
	if err != nil {
		return err
	}
	m.use(ev)
	return nil
}
