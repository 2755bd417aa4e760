package assay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/shuffle"
	"github.com/assay-eval/assay/internal/wire"
)

// A Gathering takes what Scatter made. It folds each part's pieces into a few
// totals, and adds up the summaries of other gatherings. It is for one goroutine,
// and of no use after an error. Its bytes pass only between copies of one release.
type Gathering struct {
	// Local holds Threads, Memory and Custom, as for LoadWith.
	Local Config

	pieceHeader
	seen        map[int]bool // parts
	unscattered *Evaluator
	gatherer    *shuffle.Gatherer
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
		g.gatherer.LoadPartials(r)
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
	return g.unscattered.Merge(theirs)
}

func (g *Gathering) admit(ctx context.Context, h pieceHeader) error {
	if err := g.takeConfig(h); err != nil {
		return err
	}
	if h.parts != g.parts {
		return fmt.Errorf("the rows were scattered to %d parts and to %d; give every worker the same bounds", g.parts, h.parts)
	}
	if h.part != g.part {
		if h.part < h.parts && g.seen[h.part] {
			return fmt.Errorf("a piece of part %d comes after that part was folded; sort the pieces by part", h.part)
		}
		if err := g.fold(ctx); err != nil {
			return err
		}
	}
	g.part = h.part
	g.seen[h.part] = true
	g.pieces += h.pieces
	g.sources += h.sources
	return nil
}

// takeConfig starts the gathering with that of the first piece, and holds the others to it.
func (g *Gathering) takeConfig(h pieceHeader) error {
	if g.unscattered != nil && bytes.Equal(h.config, g.config) {
		return nil
	}
	var d description
	if err := json.Unmarshal(h.config, &d); err != nil {
		return err
	}
	theirs, err := d.evaluator(g.Local)
	if err != nil {
		return err
	}
	if g.unscattered != nil {
		return g.unscattered.checkConfigs(theirs)
	}
	g.pieceHeader = pieceHeader{config: h.config, parts: h.parts, part: -1}
	g.seen = map[int]bool{}
	g.unscattered = theirs
	g.gatherer = shuffle.NewGatherer(theirs.plan)
	return nil
}

func (g *Gathering) fold(ctx context.Context) error {
	if g.unscattered == nil {
		return errors.New("there are no pieces; add one first")
	}
	g.part = -1
	return g.gatherer.Fold(ctx, g.unscattered.threads)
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
	g.gatherer.SavePartials(w)
	_, err := w.Close()
	if err != nil || g.sources == 0 {
		return out.Bytes(), err
	}
	sets, l, err := g.unscattered.export()
	if err != nil {
		return nil, err
	}
	_, err = g.unscattered.write(&out, sets, l)
	return out.Bytes(), err
}

// Report gives the values of all rows, once every piece has come or is in a summary that has.
func (g *Gathering) Report(ctx context.Context) (*Report, error) {
	all, err := g.Evaluator(ctx)
	if err != nil {
		return nil, err
	}
	return all.Report(ctx)
}

var errGathered = errors.New("gathered rows leave only the totals of their own metrics, and can only be reported on; scatter them again with what is wanted")

// Evaluator is Report for package compare. What it returns only reports, on the metrics that were scattered, and until the next Add.
func (g *Gathering) Evaluator(ctx context.Context) (*Evaluator, error) {
	if err := g.fold(ctx); err != nil {
		return nil, err
	}
	some, _ := shuffle.Scatters(g.unscattered.plan)
	if some && g.pieces != g.sources*g.parts {
		return nil, fmt.Errorf("%d pieces came, and %d workers with %d parts make %d; deliver each piece once", g.pieces, g.sources, g.parts, g.sources*g.parts)
	}
	all, err := New(g.unscattered.config)
	if err != nil {
		return nil, err
	}
	if err := all.Merge(g.unscattered); err != nil {
		return nil, err
	}
	if all.config.Clock == nil {
		all.gathered = g.gatherer.Partials
	}
	return all, nil
}
