// Package capi holds the objects behind the handles of the C interface.
package capi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/internal/wire"
	"github.com/assay-eval/assay/monitor"
)

// An Object is an evaluator, some tasks, a registry of monitors, or a gathering.
type Object interface {
	// Local returns its Threads and Memory.
	Local() assay.Config
	Report(ctx context.Context, q *Question) (*assay.Report, error)
	// State returns its rows, to be the baseline of a comparison.
	State(ctx context.Context) (saved.State, error)
	// ask answers what only this kind of object can.
	ask(ctx context.Context, q *Question, data []byte) (any, error)
}

// An Accumulator is an object that takes rows.
type Accumulator interface {
	Object
	io.WriterTo
	// Add takes all the rows or none. request is JSON that names their columns.
	Add(ctx context.Context, request string, rows func(*job.Request) job.Rows) error
	Merge(other Object) error
}

// Add gives an object some rows. It returns nil, or the notices of a join to positives, which no later report can give.
func Add(ctx context.Context, a Accumulator, request string, rowsOf func(*job.Request) job.Rows) (any, error) {
	var notices []string
	noticed := func(r *job.Request) job.Rows {
		if r.Positives == nil {
			return rowsOf(r)
		}
		return rowsOf(r).Telling(func(text string) { notices = append(notices, text) })
	}
	err := a.Add(ctx, request, noticed)
	if err != nil || notices == nil {
		return nil, err
	}
	return notices, nil
}

// A Question is a request to an object.
type Question struct {
	job.Request
	Ask    string          `json:"ask"`
	Kind   string          `json:"kind"`
	File   string          `json:"file"`
	Name   string          `json:"name"`
	Reset  bool            `json:"reset"`
	Format string          `json:"format"`
	Home   int             `json:"home"`
	Specs  json.RawMessage `json:"monitors"`
}

// Parse reads a request, and refuses keys that it does not know.
func Parse[T any](text string) (*T, error) {
	v := new(T)
	if text == "" {
		return v, nil
	}
	dec := json.NewDecoder(strings.NewReader(text))
	dec.DisallowUnknownFields()
	err := dec.Decode(v)
	var wrong *json.UnmarshalTypeError
	if errors.As(err, &wrong) {
		field := strings.Replace(wrong.Field, "Resources.", "Means.", 1) // as the Python package calls these keys
		err = fmt.Errorf("%s cannot be a %s; give a value of type %v", field, wrong.Value, wrong.Type)
	}
	return v, job.Misused(err)
}

// Open returns an object with no rows.
func Open(q *Question) (Object, error) {
	q.KeepOrder = true // as the command's saved states do, so that the two merge
	if q.Compare || q.Require != nil || q.Charts {
		return nil, job.Misused(errors.New(`tests, gates and charts are of a report; open with "ci", and ask assay_report for them`))
	}
	if q.Find != nil {
		return nil, job.Misused(errors.New(`"find" needs all rows at once; give it to assay_evaluate`))
	}
	if q.Lateness != "" || q.Positives != nil {
		return nil, job.Misused(errors.New(`"lateness" and "positives" are about a whole input; give them to assay_evaluate, or the positives to assay_add`))
	}
	cfg, err := q.Config()
	if err != nil {
		return nil, job.Misused(err)
	}
	job.DefaultItemColumns(&cfg)
	if q.CI {
		cfg.Blocks = true
		cfg.Key = q.Key
	}
	if err := q.CheckDevice(); err != nil {
		return nil, err
	}
	if q.Tasks != nil {
		return openTasks(q, cfg)
	}
	switch q.Kind {
	case "", "evaluator":
		return newEvaluator(cfg)
	case "monitors":
		return &monitors{monitor.New(cfg)}, nil
	case "gathering":
		return &gathering{all: assay.Gathering{Local: cfg}}, nil
	}
	return nil, job.Misused(fmt.Errorf("there is no kind %q; choose from evaluator, monitors and gathering", q.Kind))
}

// Load reads a saved state from q.File, or else from data.
func Load(ctx context.Context, q *Question, data []byte, local assay.Config) (Object, error) {
	local.MinRows = max(local.MinRows, q.MinRows)
	var from io.Reader = bytes.NewReader(data)
	if q.Ask == "restore" {
		from = wire.FromPeer{Reader: from}
	}
	if q.File != "" {
		file, err := storage.In(ctx).Open(q.File)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // It is only read.
		from = file
	}
	s, err := saved.Load(ctx, from, q.WithWindow(local), nil)
	switch {
	case err != nil && q.File != "":
		return nil, cmp.Or(storage.Failure(err), fmt.Errorf("%s: %w", q.File, err))
	case err != nil:
		return nil, err
	case q.Window != nil && s.Config().Clock == nil:
		return nil, job.Misused(errors.New("--window counts steps, and this state has none by the clock; leave it out"))
	case s.Monitors != nil && s.Monitors.Registry.Tasks() != nil:
		return &tasks{s.Monitors}, nil
	case s.Monitors != nil:
		return &monitors{s.Monitors.Registry}, nil
	}
	return &evaluator{ev: s.Evaluator, classes: s.Evaluator.Config().Classes}, nil
}

var errUnlike = job.Misused(fmt.Errorf("%w; merge each with its own kind", saved.ErrUnlike))
