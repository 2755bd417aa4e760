package assay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/shuffle"
	"github.com/assay-eval/assay/internal/wire"
)

// Scatter cuts the rows so far into a piece for each of len(bounds)+1 parts, for
// a cluster that shuffles them to a [Gathering] for each part. Every worker must
// pass the same rising bounds, which affect only how even the parts are.
//
// The scores of auc, aucpr, ap and ks go by range, with equal ones collapsed, and
// the rows of per-group metrics by group. All other states, and all under a Clock, go whole
// to part home. If those are all there is, the other pieces are nil.
func (e *Evaluator) Scatter(ctx context.Context, bounds []float64, home int) ([][]byte, error) {
	switch {
	case e.config.Window != nil && e.config.Clock == nil || e.plan.AdjacentGroups:
		return nil, errors.New("windows without a clock, and sealed groups, cannot be scattered; merge them whole")
	case !slices.IsSorted(bounds) || slices.ContainsFunc(bounds, math.IsNaN) || home < 0 || home > len(bounds):
		return nil, fmt.Errorf("the bounds must rise, and the home part be from 0 to %d; correct them", len(bounds))
	}
	config, err := json.Marshal(e.describe(ledger{}))
	if err != nil {
		return nil, err
	}
	buffers := make([]bytes.Buffer, len(bounds)+1)
	parts := make([]*wire.Writer, len(buffers))
	for i := range parts {
		header := pieceHeader{config: config, parts: len(parts), part: i, pieces: 1}
		if i == home {
			header.sources = 1
		}
		parts[i] = wire.NewWriter(&buffers[i], wire.Piece)
		header.save(parts[i])
	}
	sets, l, err := e.export()
	if err != nil {
		return nil, err
	}
	l.identity = identity{} // Pieces are counted instead, and a summary must not grow with the workers.
	if err := shuffle.Scatter(ctx, e.plan, sets[0], bounds, parts); err != nil {
		return nil, err
	}
	for _, w := range parts {
		if _, err := w.Close(); err != nil {
			return nil, err
		}
	}
	if _, err := e.write(&buffers[home], sets, l); err != nil {
		return nil, err
	}
	some, _ := shuffle.Scatters(e.plan)
	pieces := make([][]byte, len(parts))
	for i := range pieces {
		if some || i == home {
			pieces[i] = buffers[i].Bytes()
		}
	}
	return pieces, nil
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
