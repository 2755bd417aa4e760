package monitor

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
)

// An entry defines a monitor of either kind. For a task, the Spec has only its name. Its JSON keys are part of the saved format.
type entry struct {
	Spec
	Task *Task `json:"task,omitempty"`
}

func entryOf(t Task) entry { return entry{Spec: Spec{Name: t.Name}, Task: &t} }

// String names it in a message.
func (e entry) String() string {
	if e.Task != nil {
		return fmt.Sprintf("task %q", e.Name)
	}
	return fmt.Sprintf("monitor %q", e.Name)
}

// definition returns it as it is saved.
func (e entry) definition() string {
	text, _ := json.Marshal(e) // An evaluator has refused any number that JSON lacks.
	return string(text)
}

func (e entry) metrics() []string {
	if e.Task != nil {
		return e.Task.Metrics
	}
	return e.Spec.metrics()
}

// isIn reports whether it is fed in one of some phases. None stands for all.
func (e entry) isIn(phases ...Phase) bool {
	return e.Task != nil || len(phases) == 0 || slices.Contains(phases, e.Phase)
}

func errTaken(e entry) error { return fmt.Errorf("%v is given twice; rename or remove one", e) }

// A monitor is an entry with its rows.
type monitor struct {
	entry
	selector *selector // nil for a task
	config   assay.Config
	ev       *assay.Evaluator
}

// newMonitor returns one that still lacks its evaluator.
func newMonitor(e entry) (m *monitor, err error) {
	m = &monitor{entry: e}
	if e.Task == nil {
		m.selector, err = e.compile()
		return m, err
	}
	if err := e.Task.check(); err != nil {
		return nil, fmt.Errorf("%v: %w", e, err)
	}
	return m, nil
}

// empty returns an evaluator for the entry.
func (e entry) empty(base assay.Config) (*assay.Evaluator, error) {
	if e.Task != nil {
		return e.Task.empty(base)
	}
	base.Metrics = e.metrics()
	base.Models = []assay.Model{{Name: e.Target}}
	return assay.New(base)
}

func (m *monitor) use(ev *assay.Evaluator) {
	m.ev = ev
	m.config = ev.Config()
}

// columnNames lists columns by how they are read. It may hold "" and repeats.
type columnNames struct{ lists, numbers, ids []string }

func (m *monitor) columns() columnNames {
	if m.Task != nil {
		return m.Task.columns(&m.config)
	}
	s := m.selector
	return columnNames{numbers: append([]string{s.label}, s.targets...), ids: []string{s.mask, s.cmatch, s.uid}}
}

// blame completes the refusal of one of a batch's rows.
func (m *monitor) blame(bad *assay.InputError, b *assay.Batch) {
	if m.Task != nil {
		bad.Problem = fmt.Sprintf("in %v, %s", m.entry, bad.Problem)
		return
	}
	m.selector.blame(bad, b)
}
