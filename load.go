package assay

import (
	"fmt"
	"io"

	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/wire"
)

// Load reads an evaluator that WriteTo saved, and not a byte more. It refuses one
// that is damaged, cut short or of a newer format.
func Load(r io.Reader) (*Evaluator, error) { return LoadWith(r, Config{}) }

// LoadWith is Load with what a saved state does not hold: local's Threads, Memory,
// Device, MinRows and Custom. To add rows under a saved Where, the program must import package filter.
//
// If the state has a Clock and local has none, any Window of local takes the place of the saved one.
// WriteTo then leaves out the steps that have left it, so that a rolling total does not grow.
func LoadWith(r io.Reader, local Config) (*Evaluator, error) {
	in := wire.NewReader(r, wire.Evaluator)
	var d description
	in.JSON(&d)
	negative := string(in.Bytes(1 << 30))
	in.Require(d.countsInRange(), "a count is out of range")
	if in.Err() != nil {
		return nil, in.Err()
	}
	newEvaluator := d.evaluator
	if in.Version() == 1 {
		newEvaluator = d.evaluatorOfFormatOne
	}
	e, err := newEvaluator(local)
	if err != nil {
		return nil, fmt.Errorf("the state's config cannot be used here: %w", err)
	}
	l := &e.ledger
	in.Fail(d.restore(l, in.Version()))
	_, fromPeer := r.(wire.FromPeer)
	e.version = in.Version()
	l.negative = negative
	l.identity.loaded = !fromPeer
	in.Threads = e.threads
	e.loadSets(in)
	if err := in.Close(); err != nil {
		return nil, err
	}
	return e, nil
}

// loadSets reads one set, or one for each step of a window whose steps expire.
func (e *Evaluator) loadSets(in *wire.Reader) {
	s := e.acquire()
	defer e.release(s)
	sets := int64(1)
	expires := e.window != nil && e.config.Window.Steps > 0
	if expires {
		sets = min(int64(e.config.Window.Steps), e.ledger.next.Step)
	}
	for i := int64(0); i < sets && in.Err() == nil; i++ {
		set := s.filler.Load(in)
		if in.Err() == nil {
			in.Fail(e.countSlices([]*fill.Set{set}))
		}
		if e.window == nil {
			s.set = set
			continue
		}
		e.window.Extend(set)
		e.window.End()
	}
	if e.config.Clock != nil {
		in.Require(e.ledger.span.Valid(e.plan.Scale), "the steps are out of range")
		s.filler.LoadSteps(s.set, in, e.ledger.span)
	}
}

// Restore is LoadWith under this evaluator's Config. It leaves e as it is.
func (e *Evaluator) Restore(r io.Reader) (*Evaluator, error) { return LoadWith(r, e.config) }
