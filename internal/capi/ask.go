package capi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/saved"
)

// Ask returns nil, bytes, an Object, or a value to write as JSON. o is nil for a question about no object.
func Ask(ctx context.Context, o Object, q *Question, data []byte) (any, error) {
	switch {
	case o != nil && q.Ask == "restore":
		return Load(ctx, q, data, o.Local())
	case o != nil:
		return o.ask(ctx, q, data)
	case q.Ask == "columns":
		j, err := job.New(&q.Request)
		if err != nil {
			return nil, err
		}
		return j.NamedColumns(), nil
	case q.Ask == "positives":
		return describePositives(q)
	case q.Ask == "render":
		return renderJSON(data, q.Format)
	}
	return nil, errNoQuestion(q)
}

// describePositives checks their options for a caller that joins them itself, and gives times in microseconds.
func describePositives(q *Question) (any, error) {
	q.Positives = []string{"positives"}
	columns, err := q.ColumnsToAdd(new(assay.Config))
	if err != nil {
		return nil, err
	}
	p := columns.Positives
	facts := map[string]any{"key": p.Key, "time": p.Time, "within": p.Within.Microseconds()}
	if q.AsOf != "" {
		facts["as_of"] = p.AsOf.UnixMicro()
	}
	return facts, nil
}

// clockColumn returns "" if there is no clock.
func clockColumn(cfg *assay.Config) string {
	if cfg.Clock == nil {
		return ""
	}
	return cfg.Clock.Column
}

// renderJSON writes in another format a report that is given as JSON.
func renderJSON(data []byte, format string) ([]byte, error) {
	var report assay.Report
	if err := json.Unmarshal(data, &report); err != nil {
		return nil, job.Misused(err)
	}
	var out bytes.Buffer
	err := job.Render(&out, format, &report)
	return out.Bytes(), job.Misused(err)
}

func errNoQuestion(q *Question) error {
	return job.Misused(fmt.Errorf("this handle cannot be asked %q; assay.h lists what can", q.Ask))
}

type gathering struct {
	mu  sync.Mutex
	all assay.Gathering
}

func (g *gathering) Local() assay.Config { return g.all.Local }

func (g *gathering) Report(ctx context.Context, q *Question) (*assay.Report, error) {
	s, err := g.State(ctx)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return q.ReportOn(ctx, s.Evaluator)
}

func (g *gathering) State(ctx context.Context) (saved.State, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	ev, err := g.all.Evaluator(ctx)
	return saved.State{Evaluator: ev}, err
}

func (g *gathering) ask(ctx context.Context, q *Question, data []byte) (any, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch q.Ask {
	case "gather":
		return nil, g.all.Add(ctx, data)
	case "summary":
		return g.all.Summary(ctx)
	}
	return nil, errNoQuestion(q)
}
