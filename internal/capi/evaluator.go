package capi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/internal/shape"
	"github.com/assay-eval/assay/source"
)

// An evaluator does not know its models and label columns at first. While it has
// no rows, it takes the shape of whatever it is given.
type evaluator struct {
	classes []string // as they were asked for
	last    atomic.Pointer[addRequest]

	mu sync.RWMutex // held alone to replace ev
	ev *assay.Evaluator
}

// An addRequest is a request to add, kept because a training loop repeats it.
type addRequest struct {
	text    string
	request *job.Request
	columns source.Options
}

func newEvaluator(cfg assay.Config) (Object, error) {
	cfg, err := shape.Provisional(cfg)
	if err != nil && len(cfg.Metrics) > 0 {
		return nil, job.Misused(err)
	}
	ev, err := assay.New(cfg)
	return &evaluator{ev: ev, classes: cfg.Classes}, job.Misused(err)
}

func (e *evaluator) current() *assay.Evaluator {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.ev
}

func (e *evaluator) Local() assay.Config { return e.current().Config() }

func (e *evaluator) WriteTo(w io.Writer) (int64, error) { return e.current().WriteTo(w) }

func (e *evaluator) parseAdd(text string) (*addRequest, error) {
	last := e.last.Load()
	if last != nil && last.text == text {
		return last, nil
	}
	r, err := Parse[job.Request](text)
	if err != nil {
		return nil, err
	}
	cfg := e.Local()
	columns, err := r.ColumnsToAdd(&cfg)
	if err != nil {
		return nil, err
	}
	next := &addRequest{text, r, columns}
	if _, err := r.FitColumns(&cfg, &next.columns); err != nil {
		return nil, job.Misused(err)
	}
	e.last.Store(next)
	return next, nil
}

func (e *evaluator) Add(ctx context.Context, text string, rowsOf func(*job.Request) job.Rows) error {
	r, err := e.parseAdd(text)
	if err != nil {
		return err
	}
	var wanted assay.Config
	rows := rowsOf(r.request)
	if pieces := rows.InPieces(); rows.Whole && !pieces.Whole && e.takesPieces() {
		rows = pieces
	}
	columns := r.columns
	columns.Shape = func(labels, preds []int) {
		wanted = assay.Config{Classes: e.classes}
		r.request.Shape(&wanted, labels, preds)
	}
	readInto := func(target *evaluator) error {
		return rows.Read(ctx, columns, func(b assay.Batch) error {
			return target.withShape(&wanted, func(ev *assay.Evaluator) error { return ev.AddContext(ctx, b) })
		})
	}
	if rows.Whole {
		return readInto(e)
	}
	// Batches go to an evaluator of their own first, so that a bad one loses nothing.
	part, err := e.newPart()
	if err != nil {
		return err
	}
	if err := readInto(part); err != nil {
		return err
	}
	if wanted.Models == nil { // There were no rows.
		return nil
	}
	return e.withShape(&wanted, func(ev *assay.Evaluator) error { return ev.Merge(part.current()) })
}

// takesPieces reports whether rows mean the same if they come in several batches.
func (e *evaluator) takesPieces() bool {
	cfg := e.Local()
	return !addEndsStep(cfg) && !cfg.AdjacentGroups
}

func addEndsStep(cfg assay.Config) bool { return cfg.Window != nil && cfg.Clock == nil }

var errWindowOfStream = job.Misused(errors.New("a window takes each step as arrays or a table, not as a file or a stream; read the step first"))

// newPart returns an empty evaluator that can be merged into e.
func (e *evaluator) newPart() (*evaluator, error) {
	cfg := e.Local()
	if addEndsStep(cfg) {
		return nil, errWindowOfStream
	}
	ev, err := assay.New(cfg)
	return &evaluator{ev: ev, classes: e.classes}, err
}

// fits reports whether rows of a shape can be added. A lone model keeps its first name.
func fits(ev *assay.Evaluator, wanted *assay.Config) bool {
	own := ev.Config()
	hasRows := ev.Rows() > 0
	if !hasRows && !slices.Equal(own.ScoreNames, wanted.ScoreNames) {
		return false
	}
	if own.Run != wanted.Run || own.Items != wanted.Items {
		return false
	}
	if reordered(own.ScoreNames, wanted.ScoreNames) || max(own.LabelColumns, 1) != max(wanted.LabelColumns, 1) {
		return false
	}
	anyName := hasRows && len(own.Models) == 1
	return slices.EqualFunc(own.Models, wanted.Models, func(a, b assay.Model) bool {
		return a == b || anyName && a.Columns == b.Columns
	})
}

func reordered(a, b []string) bool {
	return !slices.Equal(a, b) && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// withShape calls do with the evaluator, which it first replaces if that has no rows and another shape.
func (e *evaluator) withShape(wanted *assay.Config, do func(*assay.Evaluator) error) error {
	done, err := e.ifFits(wanted, do)
	if done {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if fits(e.ev, wanted) {
		return do(e.ev)
	}
	if e.ev.Rows() > 0 {
		own := e.ev.Config()
		if own.Items != wanted.Items {
			return job.Misused(fmt.Errorf("these rows are of a matrix of %d items, and those before of %d; give all blocks the same items", wanted.Items, own.Items))
		}
		return job.Misused(fmt.Errorf("these rows have the models %+v and %d label column(s), and those before had %+v and %d; give all rows the same",
			wanted.Models, max(wanted.LabelColumns, 1), own.Models, max(own.LabelColumns, 1)))
	}
	next, err := shape.Refit(e.ev, wanted)
	if err != nil {
		return job.Misused(err)
	}
	if err := do(next); err != nil {
		return err
	}
	e.ev = next
	return nil
}

// ifFits calls do under the shared lock, and reports whether it did.
func (e *evaluator) ifFits(wanted *assay.Config, do func(*assay.Evaluator) error) (bool, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if !fits(e.ev, wanted) {
		return false, nil
	}
	return true, do(e.ev)
}

func (e *evaluator) Merge(other Object) (err error) {
	o, ok := other.(*evaluator)
	if !ok {
		return errUnlike
	}
	theirs := o.current()
	wanted := theirs.Config()
	own := e.Local()
	if theirs.Rows() == 0 && o != e && !fits(theirs, &own) {
		wanted = own
		theirs, err = shape.Refit(theirs, &wanted)
		if err != nil {
			return job.Misused(err)
		}
	}
	return e.withShape(&wanted, func(ev *assay.Evaluator) error { return ev.Merge(theirs) })
}

func (e *evaluator) Report(ctx context.Context, q *Question) (*assay.Report, error) {
	return q.ReportOn(ctx, e.current())
}

func (e *evaluator) State(context.Context) (saved.State, error) {
	return saved.State{Evaluator: e.current()}, nil
}
