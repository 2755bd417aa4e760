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

// A Registry feeds batches to its tasks, and to the monitors of its current phase. Its methods call both kinds monitors. It starts in
// Join. Many goroutines may feed it while others read it.
type Registry struct {
	door
	base assay.Config
	pool sync.Pool // of *feed

	mu       sync.RWMutex // shared while feeding
	phase    Phase
	monitors []*monitor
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
	var entries []entry
	for _, s := range specs {
		s.Metrics = slices.Clone(s.Metrics)
		entries = append(entries, entry{Spec: s})
	}
	return r.register(entries)
}

// RegisterTasks is Register for tasks, whose slices must not be changed afterwards.
func (r *Registry) RegisterTasks(tasks ...Task) error {
	var entries []entry
	for _, t := range tasks {
		entries = append(entries, entryOf(t))
	}
	return r.register(entries)
}

func (r *Registry) register(entries []entry) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	monitors := slices.Clone(r.monitors)
	for _, e := range entries {
		m, err := newMonitor(e)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(monitors, func(m *monitor) bool { return m.Name == e.Name }) {
			return errTaken(e)
		}
		ev, err := e.empty(r.base)
		if err != nil {
			return fmt.Errorf("%v: %w", e, err)
		}
		m.use(ev)
		monitors = append(monitors, m)
	}
	r.monitors = monitors
	return nil
}

// Tasks returns those that are registered, to be read only.
func (r *Registry) Tasks() (tasks []Task) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, m := range r.monitors {
		if m.Task != nil {
			tasks = append(tasks, *m.Task)
		}
	}
	return tasks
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
		if m.isIn(phases...) {
			names = append(names, m.Name)
		}
	}
	return names
}

// Config returns the base that the monitors were made or saved with.
func (r *Registry) Config() assay.Config { return r.base }

// Columns lists the columns that the monitors of the given phases, or all, read: labels and scores, and then the others.
func (r *Registry) Columns(phases ...Phase) (numbers, ids []string) {
	lists, numbers, ids := insider{r}.Columns(phases...)
	return slices.Concat(lists, numbers), ids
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
	for i := range rep.Curves {
		rep.Curves[i].Name = name
	}
	for i := range rep.Tallies {
		rep.Tallies[i].Name = name
	}
	for i, notice := range rep.Notices {
		rep.Notices[i] = name + ": " + notice
	}
	return rep, nil
}
