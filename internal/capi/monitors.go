package capi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/monitor"
)

type monitors struct{ registry *monitor.Registry }

func (m *monitors) Local() assay.Config { return m.registry.Config() }

func (m *monitors) WriteTo(w io.Writer) (int64, error) { return m.registry.WriteTo(w) }

func (m *monitors) Add(ctx context.Context, text string, rowsOf func(*job.Request) job.Rows) error {
	r, err := Parse[job.Request](text)
	if err != nil {
		return err
	}
	cfg := m.Local()
	rows := rowsOf(r)
	if !rows.Whole {
		return job.Misused(errors.New("monitors take arrays or a table, not a file or a stream; read it first, or evaluate it with --config"))
	}
	columns := r.Columns(&cfg)
	job.UseMonitorColumns(&columns, m.registry, m.registry.Phase())
	return rows.Read(ctx, columns, m.registry.Add)
}

func (m *monitors) Merge(other Object) error {
	o, ok := other.(*monitors)
	if !ok {
		return errUnlike
	}
	return m.registry.Merge(o.registry)
}

func (m *monitors) Report(ctx context.Context, q *Question) (*assay.Report, error) {
	judge, err := q.Judge()
	if err != nil {
		return nil, job.Misused(err)
	}
	read := m.registry.ReadWith
	if q.Reset {
		read = m.registry.ReadWithAndReset
	}
	report, err := read(ctx, q.Name, judge.ReportMonitor)
	if err != nil {
		return nil, err
	}
	judge.Check(report)
	return report, nil
}

func (m *monitors) State(context.Context) (saved.State, error) {
	return saved.State{Monitors: &saved.Monitors{Registry: m.registry}}, nil
}

func (m *monitors) ask(_ context.Context, q *Question, _ []byte) (any, error) {
	r := m.registry
	switch q.Ask {
	case "describe":
		return m.describe(), nil
	case "register":
		return nil, m.register(q)
	case "flip_phase":
		r.FlipPhase()
	case "end_step":
		r.EndStep()
	default:
		return nil, errNoQuestion(q)
	}
	return nil, nil
}

func (m *monitors) describe() map[string]any {
	r := m.registry
	cfg := m.Local()
	numbers, ids := r.Columns(r.Phase())
	phase := "update"
	if r.Phase() == monitor.Join {
		phase = "join"
	}
	return map[string]any{
		"kind":    "monitors",
		"columns": slices.Concat(job.NamedColumns(&cfg), numbers, ids),
		"blocks":  cfg.Blocks,
		"phase":   phase,
		"all":     r.Names(),
		"join":    r.Names(monitor.Join),
		"update":  r.Names(monitor.Update),
	}
}

func (m *monitors) register(q *Question) (err error) {
	var specs []monitor.Spec
	if q.Monitors != "" {
		specs, err = job.ReadMonitors(q.Monitors)
	} else { // JSON is YAML too.
		specs, err = monitor.ReadSpecs(bytes.NewReader(slices.Concat([]byte("monitors: "), q.Specs)))
	}
	if err != nil {
		return err
	}
	return m.registry.Register(specs...)
}
