package capi

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/saved"
)

// tasks answers what an evaluator does, for several at once.
type tasks struct{ all *saved.Monitors }

func openTasks(q *Question, cfg assay.Config) (Object, error) {
	all, err := q.NewMonitors(cfg)
	switch {
	case err != nil:
		return nil, err
	case q.Kind == "gathering":
		return newTaskGathering(all), nil
	case q.Kind != "" && q.Kind != "evaluator":
		return nil, job.Misused(errors.New(`"tasks" are those of an evaluator or a gathering; leave out "kind"`))
	}
	return &tasks{all}, nil
}

func (t *tasks) Local() assay.Config { return t.all.Registry.Config() }

func (t *tasks) WriteTo(w io.Writer) (int64, error) { return saved.State{Monitors: t.all}.WriteTo(w) }

func (t *tasks) Add(ctx context.Context, text string, rowsOf func(*job.Request) job.Rows) error {
	r, err := Parse[job.Request](text)
	if err != nil {
		return err
	}
	if r.Label != nil || r.Pred != nil {
		return job.Misused(errors.New("each task names its own label and pred; give those columns in the data, under their names"))
	}
	cfg := t.Local()
	columns, err := r.ColumnsToAdd(&cfg)
	if err != nil {
		return err
	}
	columns.Where = nil
	job.UseMonitorColumns(&columns, t.all.Registry)
	rows := rowsOf(r)
	if rows.Whole {
		return rows.Read(ctx, columns, t.all.Add)
	}
	if addEndsStep(cfg) {
		return errWindowOfStream
	}
	// Batches go to tasks of their own first, so that a bad one loses nothing.
	part, err := t.all.Empty()
	if err != nil {
		return err
	}
	if err := rows.Read(ctx, columns, part.Extend); err != nil {
		return err
	}
	return t.all.Merge(part)
}

func (t *tasks) Merge(other Object) error {
	o, ok := other.(*tasks)
	if !ok {
		return errUnlike
	}
	return t.all.Merge(o.all)
}

func (t *tasks) Report(ctx context.Context, q *Question) (*assay.Report, error) {
	return q.ReportOnMonitors(ctx, t.all)
}

func (t *tasks) State(context.Context) (saved.State, error) { return saved.State{Monitors: t.all}, nil }

func (t *tasks) ask(ctx context.Context, q *Question, data []byte) (any, error) {
	switch q.Ask {
	case "describe":
		return t.describe()
	case "empty":
		empty, err := t.all.Empty()
		return &tasks{empty}, err
	case "end_step":
		t.all.EndStep()
		return nil, nil
	case "per_group":
		return nil, job.Misused(errors.New("tasks give no values for each group; evaluate the one task alone"))
	case "scatter":
		return scatterTasks(ctx, t.all.Evaluators(), data, q.Home)
	}
	return nil, errNoQuestion(q)
}

// describe is an evaluator's, in which each metric also names its task.
func (t *tasks) describe() (any, error) {
	registry := t.all.Registry
	var metrics, each []map[string]any
	for _, task := range registry.Tasks() {
		ev, err := registry.Evaluator(task.Name)
		if err != nil {
			return nil, err
		}
		specs, err := ev.Config().Specs()
		if err != nil {
			return nil, err
		}
		for _, spec := range describeSpecs(specs) {
			spec["task"] = task.Name
			metrics = append(metrics, spec)
		}
		each = append(each, map[string]any{
			"name":     task.Name,
			"label":    task.Label,
			"pred":     task.Pred,
			"pred_is":  ev.Config().PredIs,
			"by_score": inner.Of(ev).ScattersByScore(),
		})
	}
	cfg := t.Local()
	numbers, ids := registry.Columns()
	return map[string]any{
		"kind":    "evaluator",
		"tasks":   each,
		"metrics": metrics,
		"columns": slices.Concat(job.NamedColumns(&cfg), numbers, ids),
		"window":  cfg.Window != nil,
		"time":    clockColumn(&cfg),
		"blocks":  cfg.Blocks,
	}, nil
}
