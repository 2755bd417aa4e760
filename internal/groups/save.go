package groups

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// A saved block ends with the first cell that gives it enough rows, so that few ids are saved
// twice. Within a cell, it takes no further piece once it is full.
const (
	enoughRows = groupRunLen
	fullRows   = 1 << 18
	fullBytes  = 4 << 20
)

// savedKinds lists the types of a saved column by their numbers.
var savedKinds = []column.Kind{column.None, column.Uint8, column.Float32, column.Float64}

// A savedBlock is some pieces of the runs of one step, by cell and then in input order.
type savedBlock struct {
	runs   []placedRun
	pieces []runs.Piece
}

// Save implements State. Each block brings the rows of its groups together, so that an id is saved once for all of them.
func (g *Groups) Save(w *wire.Writer) {
	for _, total := range g.Sealed {
		total.Save(w)
	}
	blocks, err := g.blocks(context.Background(), w.Threads)
	w.Fail(err)
	savers := make([]saver, min(w.Threads, len(blocks)))
	w.SaveBlocks(len(blocks), func(worker, i int, out *wire.Writer) {
		block, err := savers[worker].assemble(blocks[i])
		out.Fail(err)
		if err == nil {
			block.save(out, &savers[worker].memory)
		}
	})
}

// blocks cuts the runs into blocks, which in turn hold each group's rows in input order.
func (g *Groups) blocks(ctx context.Context, threads int) (blocks []savedBlock, err error) {
	g.sortRuns()
	for rest := g.runs; len(rest) > 0; {
		n := len(rest)
		if g.ordered { // Merged windows interleave their steps.
			n = sort.Search(n, func(i int) bool { return rest[i].place.Step > rest[0].place.Step })
		}
		cells, err := partitions(ctx, threads, rest[:n])
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, cutIntoBlocks(rest[:n], cells)...)
		rest = rest[n:]
	}
	return blocks, nil
}

func cutIntoBlocks(all []placedRun, cells []runs.Partition) (blocks []savedBlock) {
	var rows, bytes int // of the last block
	for _, cell := range cells {
		for i, p := range cell.Pieces {
			n, _ := all[p.Run].size(int(p.Index))
			if blocks == nil || i == 0 && rows >= enoughRows || rows+n > fullRows || bytes >= fullBytes {
				blocks = append(blocks, savedBlock{runs: all})
				rows, bytes = 0, 0
			}
			b := &blocks[len(blocks)-1]
			b.pieces = append(b.pieces, p)
			rows += n
			bytes += all[p.Run].textBytes(int(p.Index)) + 4*n*len(all[p.Run].columns[firstScoreColumn:])
		}
	}
	return blocks
}

// A saver assembles blocks. Its memory is reused.
type saver struct {
	assembler
	pieceLoader
}

// assemble returns a block's rows with one entry for each group. They last until the next call.
func (s *saver) assemble(b savedBlock) (placedRun, error) {
	var err error
	s.views, err = s.load(s.views[:0], b.runs, b.pieces)
	if err != nil {
		return placedRun{}, err
	}
	s.identify(math.MaxInt64, false)
	block := &groupRun{ids: s.ids, ends: s.ends, columns: make([]column.Column, len(b.runs[0].columns))}
	for i := range block.columns {
		if i >= firstScoreColumn || s.present[i] {
			block.columns[i] = s.memory.Column(s.kindOf(i), block.rows())
			s.move(i, block.columns[i])
		}
	}
	return placedRun{block, b.runs[0].place}, nil
}

// save writes a run of stretches as a block.
func (r placedRun) save(w *wire.Writer, s *column.Scratch) {
	w.Uint(uint64(r.place.Step))
	w.Count(len(r.ends))
	sizes := column.Take[uint32](s, len(r.ends))
	for i, end := range r.ends {
		sizes[i] = end - uint32(r.firstRow(i))
	}
	wire.SaveList(w, sizes)
	r.ids.Save(w, s)
	for _, c := range r.columns {
		w.Count(slices.Index(savedKinds, c.Kind))
	}
	for _, c := range r.columns {
		if c.Kind != column.None {
			state.SaveColumn(w, c)
		}
	}
}

// Scatter is Save with each group written to one of some parts, the same in every process.
func (g *Groups) Scatter(ctx context.Context, parts []*wire.Writer) error {
	blocks, err := g.blocks(ctx, 1)
	if err != nil {
		return err
	}
	var s saver
	var out wire.Writer
	for _, b := range blocks {
		block, err := s.assemble(b)
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		partOf := column.Take[uint32](&s.memory, len(block.ends))
		for i := range partOf {
			partOf[i] = uint32(block.ids.Part(i, len(parts)))
		}
		for part, entries := range s.memory.RowsByKey(partOf, len(parts)) {
			own := placedRun{block.pickStretches(entries, s.memory.Column), block.place}
			own.save(&out, &s.memory)
			parts[part].TakeBlock(&out)
		}
	}
	for _, w := range parts {
		w.EndBlocks()
	}
	return nil
}
