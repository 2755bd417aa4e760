package find

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// A selection is some of the rows.
type selection struct {
	in       assay.Filter // nil for all
	notIn    []assay.Filter
	heldOnly bool
}

// A pass evaluates many selections in one reading of the rows.
type pass struct {
	*search
	feeds []feed
	err   error // the first in making an evaluator
}

type feed struct {
	selection
	view *view
	ev   *assay.Evaluator
}

// evaluator returns one that will hold some rows of a view once the pass has run.
func (p *pass) evaluator(v *view, rows selection, blocks bool) *assay.Evaluator {
	ev, err := v.newEvaluator(blocks)
	p.err = cmp.Or(p.err, err)
	p.feeds = append(p.feeds, feed{rows, v, ev})
	return ev
}

func (p *pass) run(ctx context.Context) error {
	if p.err != nil || len(p.feeds) == 0 {
		return p.err
	}
	for _, rows := range slices.Compact(slices.Clone(p.periods)) {
		err := rows.each(ctx, rows.unneeded(p.filters()), func(b assay.Batch, s *column.Scratch) error { return p.deal(rows, b, s) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) filters() (all []assay.Filter) {
	for _, f := range p.feeds {
		all = append(all, f.notIn...)
		if f.in != nil {
			all = append(all, f.in)
		}
	}
	return all
}

// deal gives one batch to all evaluators of its period.
func (p *pass) deal(of *Rows, b assay.Batch, s *column.Scratch) error {
	m := marker{batch: b, scratch: s, known: map[string][]bool{}}
	keep := column.Take[bool](s, b.Len())
	for _, f := range p.feeds {
		if f.view.rows != of {
			continue
		}
		if err := m.mark(keep, f.selection, p.firstHeld); err != nil {
			return err
		}
		own := b
		own.Keep = keep
		if err := f.ev.Add(f.view.of(own)); err != nil {
			return err
		}
	}
	return nil
}

// A marker runs each filter once on a batch.
type marker struct {
	batch   assay.Batch
	scratch *column.Scratch
	known   map[string][]bool
}

// An unfitColumn has a value, beyond those that were surveyed, which a candidate's filter refuses.
type unfitColumn struct{ *assay.InputError }

func (m *marker) passing(f assay.Filter) ([]bool, error) {
	if marks, ok := m.known[f.String()]; ok {
		return marks, nil
	}
	marks, err := passing(f, m.batch, m.scratch)
	var bad *assay.InputError
	if errors.As(err, &bad) {
		return nil, &unfitColumn{bad}
	}
	m.known[f.String()] = marks
	return marks, err
}

func (m *marker) mark(keep []bool, rows selection, firstHeld int) error {
	if !rows.heldOnly {
		firstHeld = 0
	}
	for i, block := range blocksIn(m.batch) {
		keep[i] = int(block) >= firstHeld
	}
	both(keep, m.batch.Keep)
	if rows.in != nil {
		marks, err := m.passing(rows.in)
		if err != nil {
			return err
		}
		both(keep, marks)
	}
	for _, f := range rows.notIn {
		marks, err := m.passing(f)
		if err != nil {
			return err
		}
		for i, marked := range marks {
			keep[i] = kernel.Bit(keep[i]) > kernel.Bit(marked)
		}
	}
	return nil
}
