package assay

import (
	"io"

	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/wire"
)

// WriteTo saves the evaluator's states and its Config, for Load. It streams, and
// Add may go on meanwhile. A window must be between steps. The state gets an identity,
// by which Merge refuses to take its rows a second time.
func (e *Evaluator) WriteTo(w io.Writer) (int64, error) {
	if e.guess != nil {
		return 0, errGuessing
	}
	sets, l, err := e.copySets()
	if err != nil {
		return 0, err
	}
	l.identity = e.nameRows(l.identity)
	if e.window != nil && l.open {
		return 0, errOpenStep
	}
	if e.config.savesWindowAlone {
		l.span = l.span.Keeping(l.span.WindowStart(e.config.Window.Steps, l.span.Last))
	}
	for _, set := range sets {
		set.DropSteps(l.span.Oldest())
	}
	return e.write(w, sets, l)
}

// nameRows returns the identity of a snapshot that is to be saved. The evaluator takes the same name for its own rows.
func (e *Evaluator) nameRows(snapshot identity) identity {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ledger.identity.name()
	own := e.ledger.identity.own
	if own != "" && snapshot.nameless {
		snapshot.hold(own)
	}
	return snapshot
}

func (e *Evaluator) write(w io.Writer, sets []*fill.Set, l ledger) (int64, error) {
	if e.plan.KeepRows && !e.plan.Blocks {
		return 0, errKeptRows
	}
	out := wire.NewWriter(w, wire.Evaluator)
	out.Threads = e.threads
	out.JSON(e.describe(l))
	out.Bytes([]byte(l.negative))
	for _, set := range sets {
		set.Save(e.plan, out)
	}
	if e.config.Clock != nil {
		sets[0].SaveSteps(e.plan, out)
	}
	return out.Close()
}
