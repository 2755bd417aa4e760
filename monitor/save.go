package monitor

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/wire"
)

// A description starts a saved registry, and each monitor's evaluator follows it. Its JSON keys are part of the format.
type description struct {
	Phase    Phase  `json:"phase"`
	Monitors []Spec `json:"monitors"`
	// Rows says that one more evaluator follows, which counts the rows offered.
	Rows bool `json:"rows,omitempty"`
}

// WriteTo saves the monitors and their states, all as of one instant.
func (r *Registry) WriteTo(w io.Writer) (int64, error) { return insider{r}.Write(w, nil) }

// An insider is a Registry as the other packages of this module see it, through inner.Of.
type insider struct{ *Registry }

type door = inner.Door[insider]

// Write is WriteTo, with an evaluator that counts the rows offered, or nil.
func (r insider) Write(w io.Writer, rows *assay.Evaluator) (int64, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	d := description{Phase: r.phase, Rows: rows != nil}
	var evaluators []*assay.Evaluator
	for _, m := range r.monitors {
		d.Monitors = append(d.Monitors, m.Spec)
		evaluators = append(evaluators, m.ev)
	}
	if rows != nil {
		evaluators = append(evaluators, rows)
	}
	out := wire.NewWriter(w, wire.Monitors)
	out.JSON(d)
	total, err := out.Close()
	if err != nil {
		return total, err
	}
	for _, ev := range evaluators {
		n, err := ev.WriteTo(w)
		total += n
		if err != nil {
			return total, err
		}
	}
	return total, nil
}

// Load reads a registry that WriteTo saved.
func Load(r io.Reader) (*Registry, error) { return LoadWith(r, assay.Config{}) }

// LoadWith is Load with what a saved state does not hold, as for assay.LoadWith.
func LoadWith(r io.Reader, local assay.Config) (*Registry, error) {
	registry := New(local)
	if _, err := (insider{registry}).Load(r); err != nil {
		return nil, err
	}
	return registry, nil
}

// Load fills a new registry, and returns the evaluator that Write got.
func (r insider) Load(from io.Reader) (rows *assay.Evaluator, err error) {
	local := r.base
	in := wire.NewReader(from, wire.Monitors)
	var d description
	in.JSON(&d)
	in.Require(d.Phase == Join || d.Phase == Update, "there is no such phase")
	if err := in.Close(); err != nil {
		return nil, err
	}
	r.phase = d.Phase
	for _, s := range d.Monitors {
		m, err := loadMonitor(from, s, local)
		if err != nil {
			return nil, err
		}
		r.base = m.config
		r.monitors = append(r.monitors, m)
	}
	if d.Rows {
		return assay.LoadWith(from, local)
	}
	return nil, nil
}

func loadMonitor(from io.Reader, s Spec, local assay.Config) (*monitor, error) {
	sel, err := s.compile()
	if err != nil {
		return nil, err
	}
	ev, err := assay.LoadWith(from, local)
	if err != nil {
		return nil, err
	}
	cfg := ev.Config()
	if !slices.Equal(cfg.Metrics, s.metrics()) {
		return nil, fmt.Errorf("the state is damaged: monitor %q holds other metrics than its own; copy or save it again", s.Name)
	}
	return &monitor{Spec: s, selector: sel, config: cfg, ev: ev}, nil
}

// Restore is LoadWith under this registry's settings. It leaves r as it is.
func (r *Registry) Restore(from io.Reader) (*Registry, error) { return LoadWith(from, r.base) }

// Merge adds the rows of another registry's monitors, which must be the same. If one is refused, none changes.
func (r *Registry) Merge(other *Registry) error {
	if other == nil || other == r {
		return errors.New("cannot merge a registry with nil or with itself; pass another registry")
	}
	theirs := other.snapshot()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(theirs) != len(r.monitors) {
		return fmt.Errorf("cannot merge different monitors: there are %d here and %d there", len(r.monitors), len(theirs))
	}
	for i, m := range r.monitors {
		if !reflect.DeepEqual(m.Spec, theirs[i].Spec) {
			return fmt.Errorf("cannot merge different monitors: number %d is %+v here and %+v there", i+1, m.Spec, theirs[i].Spec)
		}
		if err := inner.Of(m.ev).CheckMerge(theirs[i].ev); err != nil {
			return fmt.Errorf("monitor %q: %w", m.Name, err)
		}
	}
	for i, m := range r.monitors {
		if err := m.ev.Merge(theirs[i].ev); err != nil {
			return fmt.Errorf("monitor %q: %w", m.Name, err)
		}
	}
	return nil
}

// snapshot copies the monitors, so that Merge never holds two locks.
func (r *Registry) snapshot() (monitors []monitor) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, m := range r.monitors {
		monitors = append(monitors, *m)
	}
	return monitors
}

// Evaluators yields each monitor's name and evaluator, to be read only.
func (r insider) Evaluators(yield func(string, *assay.Evaluator) bool) {
	for _, m := range r.monitors {
		if !yield(m.Name, m.ev) {
			return
		}
	}
}
