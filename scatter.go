package assay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/wire"
)

// Scatter cuts the rows so far into a piece for each of len(bounds)+1 parts, for
// a cluster that shuffles them to a [Gathering] for each part. Every worker must
// pass the same rising bounds, which affect only how even the parts are.
//
// The scores of auc, aucpr, ap and ks go by range, with equal ones collapsed, and
// the rows of per-group metrics by group. All other states go whole to part home.
// If those are all there is, the other pieces are nil.
func (e *Evaluator) Scatter(ctx context.Context, bounds []float64, home int) ([][]byte, error) {
	switch {
	case e.window != nil || e.plan.AdjacentGroups:
		return nil, errors.New("windows and sealed groups cannot be scattered; merge them whole")
	case !slices.IsSorted(bounds) || slices.ContainsFunc(bounds, math.IsNaN) || home < 0 || home > len(bounds):
		return nil, fmt.Errorf("the bounds must rise, and the home part be from 0 to %d; correct them", len(bounds))
	}
	config, err := json.Marshal(e.describe(ledger{}))
	if err != nil {
		return nil, err
	}
	some, _ := e.plan.Scatters()
	buffers := make([]bytes.Buffer, len(bounds)+1)
	parts := make([]*wire.Writer, len(bounds)+1)
	for i := range parts {
		parts[i] = wire.NewWriter(&buffers[i], wire.Piece)
		pieceHeader{config, len(parts), i, 1, kernel.Bit(i == home)}.save(parts[i])
	}
	sets, l := e.snapshot(true)
	l.identity = identity{} // Pieces are counted instead, and a summary must not grow with the workers.
	err = e.plan.Scatter(ctx, sets[0], bounds, parts)
	pieces := make([][]byte, len(parts))
	for i, w := range parts {
		_, closeErr := w.Close()
		err = cmp.Or(err, closeErr)
		if i == home && err == nil {
			_, err = e.write(&buffers[i], sets, l)
		}
		if some || i == home {
			pieces[i] = buffers[i].Bytes()
		}
	}
	return pieces, err
}

// A pieceHeader starts a piece or a summary. If it has sources, their whole states follow the piece.
type pieceHeader struct {
	config          []byte
	parts, part     int // part equals parts in a summary
	pieces, sources int // how many it stands for
}

func (h pieceHeader) save(w *wire.Writer) {
	w.Bytes(h.config)
	for _, n := range []int{h.parts, h.part, h.pieces, h.sources} {
		w.Count(n)
	}
}

// A Gathering takes what Scatter made. It folds each part's pieces into a few
// totals, and adds up the summaries of other gatherings. It is for one goroutine,
// and of no use after an error. Its bytes pass only between copies of one release.
type Gathering struct {
	// Local holds Threads, Memory and Custom, as for LoadWith.
	Local Config

	pieceHeader
	seen     map[int]bool // parts
	whole    *Evaluator
	gatherer *plan.Gatherer
}

// Add takes a piece or a summary. All of a part's pieces must come to one
// gathering, one after another. For ties=input, their rows follow in that order.
func (g *Gathering) Add(ctx context.Context, piece []byte) error {
	rest := bytes.NewReader(piece)
	r := wire.NewReader(rest, wire.Piece)
	h := pieceHeader{r.Bytes(1 << 30), r.Count(math.MaxInt), r.Count(math.MaxInt), r.Count(math.MaxInt), r.Count(math.MaxInt)}
	if r.Err() != nil {
		return r.Err()
	}
	if err := g.admit(ctx, h); err != nil {
		return err
	}
	if h.part == h.parts {
		g.gatherer.LoadFolds(r)
	} else {
		g.gatherer.Load(r)
	}
	if err := r.Close(); err != nil || h.sources == 0 {
		return err
	}
	theirs, err := LoadWith(rest, g.Local)
	if err != nil {
		return err
	}
	return g.whole.Merge(theirs)
}

func (g *Gathering) admit(ctx context.Context, h pieceHeader) (err error) {
	if g.whole == nil || !bytes.Equal(h.config, g.config) {
		var d description
		var theirs *Evaluator
		err = json.Unmarshal(h.config, &d)
		if err == nil {
			theirs, err = d.evaluator(g.Local)
		}
		switch {
		case err != nil:
			return err
		case g.whole != nil:
			err = g.whole.checkConfigs(theirs)
		default:
			g.config, g.parts, g.part, g.seen, g.whole, g.gatherer = h.config, h.parts, -1, map[int]bool{}, theirs, theirs.plan.NewGatherer()
		}
	}
	switch {
	case err != nil:
	case h.parts != g.parts:
		err = fmt.Errorf("the rows were scattered to %d parts and to %d; give every worker the same bounds", g.parts, h.parts)
	case h.part != g.part && h.part < h.parts && g.seen[h.part]:
		err = fmt.Errorf("a piece of part %d comes after that part was folded; sort the pieces by part", h.part)
	case h.part != g.part:
		err = g.fold(ctx)
	}
	g.part, g.seen[h.part], g.pieces, g.sources = h.part, true, g.pieces+h.pieces, g.sources+h.sources
	return err
}

func (g *Gathering) fold(ctx context.Context) error {
	if g.whole == nil {
		return errors.New("there are no pieces; add one first")
	}
	g.part = -1
	return g.gatherer.Fold(ctx, g.whole.threads)
}

// Summary returns all that was added, for another gathering. What went by score
// or by group takes a few hundred bytes for each metric and slice.
func (g *Gathering) Summary(ctx context.Context) ([]byte, error) {
	if err := g.fold(ctx); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w := wire.NewWriter(&out, wire.Piece)
	pieceHeader{g.config, g.parts, g.parts, g.pieces, g.sources}.save(w)
	g.gatherer.SaveFolds(w)
	_, err := w.Close()
	if err == nil && g.sources > 0 {
		sets, l := g.whole.snapshot(true)
		_, err = g.whole.write(&out, sets, l)
	}
	return out.Bytes(), err
}

// Report gives the values of all rows, once every piece has come or is in a summary that has.
func (g *Gathering) Report(ctx context.Context) (*Report, error) {
	if err := g.fold(ctx); err != nil {
		return nil, err
	}
	some, _ := g.whole.plan.Scatters()
	if some && g.pieces != g.sources*g.parts {
		return nil, fmt.Errorf("%d pieces came, and %d workers with %d parts make %d; deliver each piece once", g.pieces, g.sources, g.parts, g.sources*g.parts)
	}
	sets, l := g.whole.snapshot(false)
	g.gatherer.Complete(sets[0])
	return g.whole.report(ctx, g.whole.plan, sets[0], l)
}
