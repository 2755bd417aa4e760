package monitor

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/shape"
	"github.com/assay-eval/assay/internal/wire"
)

// A description starts a saved registry, and each monitor's evaluator follows it. Its JSON keys are part of the format.
type description struct {
	Phase    Phase   `json:"phase"`
	Monitors []entry `json:"monitors"`
	// Base says that an empty evaluator comes first, whose config is the base. Otherwise any monitor's will do.
	Base bool `json:"base,omitempty"`
	// Rows says that one more evaluator follows, which counts the rows offered.
	Rows bool `json:"rows,omitempty"`
}

// WriteTo saves the monitors and their states, all as of one instant.
func (r *Registry) WriteTo(w io.Writer) (int64, error) { return insider{r}.Write(w, nil) }

// Write is WriteTo, with an evaluator that counts the rows offered, or nil.
func (r insider) Write(w io.Writer, rows *assay.Evaluator) (int64, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	d := description{Phase: r.phase, Rows: rows != nil}
	var evaluators []*assay.Evaluator
	for _, m := range r.monitors {
		d.Monitors = append(d.Monitors, m.entry)
		d.Base = d.Base || m.Task != nil
		evaluators = append(evaluators, m.ev)
	}
	if d.Base {
		base, err := r.emptyBase()
		if err != nil {
			return 0, err
		}
		evaluators = slices.Insert(evaluators, 0, base)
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

func (r *Registry) emptyBase() (*assay.Evaluator, error) {
	cfg := r.base
	cfg.Metrics = []string{"count"}
	cfg.Models = []assay.Model{{Name: "pred"}}
	cfg.Device = assay.CPU
	cfg, err := shape.Provisional(cfg)
	if err != nil {
		return nil, err
	}
	return assay.New(cfg)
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
	if d.Base {
		base, err := assay.LoadWith(from, local)
		if err != nil {
			return nil, err
		}
		r.base = base.Config()
	}
	for _, e := range d.Monitors {
		m, err := loadMonitor(from, e, local)
		if err != nil {
			return nil, err
		}
		if !d.Base {
			r.base = m.config
		}
		r.monitors = append(r.monitors, m)
	}
	if d.Rows {
		return assay.LoadWith(from, local)
	}
	return nil, nil
}

func loadMonitor(from io.Reader, e entry, local assay.Config) (*monitor, error) {
	m, err := newMonitor(e)
	if err != nil {
		return nil, err
	}
	ev, err := assay.LoadWith(from, local)
	if err != nil {
		return nil, err
	}
	m.use(ev)
	if !slices.Equal(m.config.Metrics, e.metrics()) {
		return nil, fmt.Errorf("the state is damaged: %v holds other metrics than its own; copy or save it again", e)
	}
	return m, nil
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
	ours := make([]*assay.Evaluator, len(theirs))
	for i, m := range r.monitors {
		if m.definition() != theirs[i].definition() {
			return fmt.Errorf("cannot merge different monitors: number %d is %s here and %s there", i+1, m.definition(), theirs[i].definition())
		}
		var err error
		ours[i], theirs[i].ev, err = inOneShape(m, &theirs[i])
		if err == nil {
			err = inner.Of(ours[i]).CheckMerge(theirs[i].ev)
		}
		if err != nil {
			return fmt.Errorf("%v: %w", m.entry, err)
		}
	}
	for i, m := range r.monitors {
		if err := ours[i].Merge(theirs[i].ev); err != nil {
			return fmt.Errorf("%v: %w", m.entry, err)
		}
		m.use(ours[i])
	}
	return nil
}

// inOneShape returns the evaluators of two monitors. One that has seen no rows takes the other's shape.
func inOneShape(a, b *monitor) (ofA, ofB *assay.Evaluator, err error) {
	ofA, ofB = a.ev, b.ev
	switch {
	case sameShape(&a.config, &b.config):
	case ofB.Rows() == 0:
		ofB, err = shape.Refit(ofB, &a.config)
	case ofA.Rows() == 0:
		ofA, err = shape.Refit(ofA, &b.config)
	}
	return ofA, ofB, err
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
