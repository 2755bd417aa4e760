package monitor

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/suggest"
)

// A Registry feeds batches to the monitors of its current phase. It starts in
// Join. Many goroutines may feed it while others read it.
type Registry struct {
	door
	base assay.Config
	pool sync.Pool // of *feed

	mu       sync.RWMutex // shared while feeding
	phase    Phase
	monitors []*monitor
}

type monitor struct {
	Spec
	*selector
	config assay.Config
	ev     *assay.Evaluator
}

// isIn reports whether the monitor has one of some phases. None stands for all.
func (m *monitor) isIn(phases []Phase) bool {
	return len(phases) == 0 || slices.Contains(phases, m.Phase)
}

// New returns a registry with no monitors. Each takes what it does not set itself,
// such as SkipMissing, Where, By and Window, from base.
func New(base assay.Config) *Registry {
	r := &Registry{base: base, phase: Join, pool: sync.Pool{New: func() any { return new(feed) }}}
	r.door = inner.To(insider{r})
	return r
}

// Register adds monitors, or none if one is wrong or its name is taken.
func (r *Registry) Register(specs ...Spec) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	monitors := slices.Clone(r.monitors)
	for _, s := range specs {
		sel, err := s.compile()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(monitors, func(m *monitor) bool { return m.Name == s.Name }) {
			return errTaken(s.Name)
		}
		s.Metrics = append([]string(nil), s.Metrics...) // as a saved one comes back
		m := &monitor{Spec: s, selector: sel, config: r.base}
		m.config.Metrics = s.metrics()
		m.config.Models = []assay.Model{{Name: s.Target}}
		m.ev, err = assay.New(m.config)
		if err != nil {
			return fmt.Errorf("monitor %q: %w", s.Name, err)
		}
		monitors = append(monitors, m)
	}
	r.monitors = monitors
	return nil
}

func (s *Spec) metrics() []string {
	switch {
	case len(s.Metrics) > 0:
		return slices.Clone(s.Metrics)
	case s.Method == WuAUC:
		return []string{"uauc", "wuauc"}
	case s.BucketSize != 0:
		return []string{fmt.Sprint("ctr:bins=", s.BucketSize)}
	}
	return []string{"ctr"}
}

// Phase returns the current phase.
func (r *Registry) Phase() Phase {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.phase
}

// FlipPhase goes from Join to Update, or back.
func (r *Registry) FlipPhase() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.phase == Join {
		r.phase = Update
	} else {
		r.phase = Join
	}
}

// Names lists the monitors of the given phases, or all, in the order registered.
func (r *Registry) Names(phases ...Phase) []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var names []string
	for _, m := range r.monitors {
		if m.isIn(phases) {
			names = append(names, m.Name)
		}
	}
	return names
}

// Config returns the base that the monitors were made or saved with.
func (r *Registry) Config() assay.Config { return r.base }

// Columns lists the columns that the monitors of the given phases, or all, read: labels and scores, and then the others.
func (r *Registry) Columns(phases ...Phase) (numbers, ids []string) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, m := range r.monitors {
		if m.isIn(phases) {
			numbers = append(numbers, m.label)
			numbers = append(numbers, m.targets...)
			ids = append(ids, m.mask, m.cmatch, m.uid)
		}
	}
	return distinct(numbers), distinct(ids)
}

// distinct leaves out repeats and "".
func distinct(names []string) (out []string) {
	for _, name := range names {
		if name != "" && !slices.Contains(out, name) {
			out = append(out, name)
		}
	}
	return out
}

// find returns a monitor. The caller holds the lock.
func (r *Registry) find(name string) (*monitor, error) {
	var names []string
	for _, m := range r.monitors {
		names = append(names, m.Name)
		if m.Name == name {
			return m, nil
		}
	}
	return nil, fmt.Errorf("there is no monitor %s; %s", suggest.Quote(name), suggest.Cure(name, names))
}

// A Reporter reports on a monitor's evaluator, as with the intervals of package compare.
type Reporter func(ctx context.Context, name string, ev *assay.Evaluator) (*assay.Report, error)

func plainly(ctx context.Context, _ string, ev *assay.Evaluator) (*assay.Report, error) {
	return ev.Report(ctx)
}

// Read reports on one monitor. Each result carries its name.
func (r *Registry) Read(ctx context.Context, name string) (*assay.Report, error) {
	return r.ReadWith(ctx, name, plainly)
}

// ReadWith is Read, by a Reporter.
func (r *Registry) ReadWith(ctx context.Context, name string, report Reporter) (*assay.Report, error) {
	ev, err := r.Evaluator(name)
	if err != nil {
		return nil, err
	}
	return report.named(ctx, name, ev)
}

// Evaluator returns that of a monitor, such as to be the baseline of another. It is only to be reported on.
func (r *Registry) Evaluator(name string) (*assay.Evaluator, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	m, err := r.find(name)
	if err != nil {
		return nil, err
	}
	return m.ev, nil
}

// ReadAndReset is Read, and empties the monitor in the same instant, so that each
// row is in exactly one such report. Once it has reset, ctx no longer stops it.
func (r *Registry) ReadAndReset(ctx context.Context, name string) (*assay.Report, error) {
	return r.ReadWithAndReset(ctx, name, plainly)
}

// ReadWithAndReset is ReadAndReset, by a Reporter. If that fails, the monitor gets its rows back.
func (r *Registry) ReadWithAndReset(ctx context.Context, name string, report Reporter) (*assay.Report, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	old, err := r.reset(name)
	if err != nil {
		return nil, err
	}
	all, err := report.named(context.WithoutCancel(ctx), name, old)
	if err != nil {
		r.restore(name, old)
	}
	return all, err
}

// restore undoes a reset. The rows that have come since follow the old ones, unless a window has moved on.
func (r *Registry) restore(name string, old *assay.Evaluator) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, _ := r.find(name) // A monitor is never removed.
	if m.ev.Rows() == 0 && m.ev.Steps() == 0 || old.Merge(m.ev) == nil {
		m.ev = old
	}
}

func (r *Registry) reset(name string) (old *assay.Evaluator, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, err := r.find(name)
	if err != nil {
		return nil, err
	}
	fresh, err := assay.New(m.config)
	if err != nil {
		return nil, err
	}
	old, m.ev = m.ev, fresh
	return old, nil
}

func (report Reporter) named(ctx context.Context, name string, ev *assay.Evaluator) (*assay.Report, error) {
	rep, err := report(ctx, name, ev)
	if err != nil {
		return nil, err
	}
	for i := range rep.Results {
		rep.Results[i].Name = name
	}
	for i, notice := range rep.Notices {
		rep.Notices[i] = name + ": " + notice
	}
	return rep, nil
}
