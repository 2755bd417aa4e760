package capi

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/saved"
)

// scatter takes bounds as float64s, and returns where each piece starts and the last ends, as int64s, and then the pieces.
func scatter(ctx context.Context, ev *assay.Evaluator, data []byte, home int) ([]byte, error) {
	bounds, err := floatsOf(data)
	if err != nil {
		return nil, err
	}
	pieces, err := ev.Scatter(ctx, bounds, home)
	return withOffsets(pieces), err
}

func floatsOf(data []byte) ([]float64, error) {
	values := make([]float64, len(data)/8)
	_, err := binary.Decode(data, binary.NativeEndian, values)
	return values, err
}

func withOffsets(pieces [][]byte) []byte {
	offsets := make([]byte, 8)
	end := 0
	for _, piece := range pieces {
		end += len(piece)
		offsets = binary.NativeEndian.AppendUint64(offsets, uint64(end))
	}
	parts := append([][]byte{offsets}, pieces...)
	return slices.Concat(parts...)
}

// scatterTasks is scatter with as many bounds for each task, one after another. A piece is then a bundle of theirs.
// The last evaluator only counts rows, and so takes any bounds.
func scatterTasks(ctx context.Context, all []*assay.Evaluator, data []byte, home int) ([]byte, error) {
	bounds, err := floatsOf(data)
	if err != nil {
		return nil, err
	}
	tasks := len(all) - 1
	each := len(bounds) / tasks
	bundles := make([][]byte, each+1)
	for i, ev := range all {
		pieces, err := ev.Scatter(ctx, bounds[i%tasks*each:][:each], home)
		if err != nil {
			return nil, err
		}
		for part, piece := range pieces {
			bundles[part] = appendPiece(bundles[part], i, piece)
		}
	}
	return withOffsets(bundles), nil
}

// appendPiece adds to a bundle the number of an evaluator, the length of its piece, and the piece, unless that is empty.
func appendPiece(bundle []byte, owner int, piece []byte) []byte {
	if len(piece) == 0 {
		return bundle
	}
	bundle = binary.LittleEndian.AppendUint64(bundle, uint64(owner))
	bundle = binary.LittleEndian.AppendUint64(bundle, uint64(len(piece)))
	return append(bundle, piece...)
}

// A taskGathering is a gathering for each of the evaluators of some tasks.
type taskGathering struct {
	empty *saved.Monitors
	mu    sync.Mutex
	parts []*assay.Gathering // nil until it has a piece
}

func newTaskGathering(empty *saved.Monitors) *taskGathering {
	return &taskGathering{empty: empty, parts: make([]*assay.Gathering, len(empty.Evaluators()))}
}

func (g *taskGathering) Local() assay.Config { return g.empty.Registry.Config() }

func (g *taskGathering) Report(ctx context.Context, q *Question) (*assay.Report, error) {
	s, err := g.State(ctx)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return q.ReportOnMonitors(ctx, s.Monitors)
}

func (g *taskGathering) State(ctx context.Context) (s saved.State, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	all := g.empty.Evaluators()
	for i, part := range g.parts {
		if part == nil {
			continue
		}
		all[i], err = part.Evaluator(ctx)
		if err != nil {
			return s, err
		}
	}
	s.Monitors, err = g.empty.With(all)
	return s, err
}

func (g *taskGathering) ask(ctx context.Context, q *Question, data []byte) (any, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch q.Ask {
	case "gather":
		return nil, g.add(ctx, data)
	case "summary":
		return g.summary(ctx)
	}
	return nil, errNoQuestion(q)
}

func (g *taskGathering) add(ctx context.Context, bundle []byte) error {
	const headBytes = 16
	damaged := errors.New("the piece is damaged, or is not of these tasks; scatter the rows again")
	for len(bundle) > 0 {
		if len(bundle) < headBytes {
			return damaged
		}
		owner := binary.LittleEndian.Uint64(bundle)
		length := binary.LittleEndian.Uint64(bundle[8:])
		bundle = bundle[headBytes:]
		if owner >= uint64(len(g.parts)) || length > uint64(len(bundle)) {
			return damaged
		}
		if g.parts[owner] == nil {
			g.parts[owner] = &assay.Gathering{Local: g.Local()}
		}
		if err := g.parts[owner].Add(ctx, bundle[:length]); err != nil {
			return err
		}
		bundle = bundle[length:]
	}
	return nil
}

func (g *taskGathering) summary(ctx context.Context) (bundle []byte, err error) {
	for i, part := range g.parts {
		if part == nil {
			continue
		}
		piece, err := part.Summary(ctx)
		if err != nil {
			return nil, err
		}
		bundle = appendPiece(bundle, i, piece)
	}
	return bundle, nil
}
