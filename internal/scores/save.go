package scores

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// The flags of a block of scores.
const (
	flagPositive = 1 << iota // only in format 1
	flagWide
	flagWeighted
	flagBlocked
	allFlags = 1<<iota - 1
)

// bucketedCell is the length from which a cell of float32 scores is saved by
// the first of its two bytes, so that a score takes only the second.
const bucketedCell = 512

// A savedBlock is some pieces of runs of one shape, by rising cell. It is loaded as one run.
type savedBlock struct {
	flags  int
	pieces []runs.Piece
	rows   int
}

// Save implements State.
func (s *Scores) Save(w *wire.Writer) {
	s.Flush(new(state.Work))
	var blocks []savedBlock
	for flags := 0; flags <= allFlags; flags += flagWide {
		if !slices.ContainsFunc(s.runs, func(run *scoreRun) bool { return run.flags() == flags }) {
			continue
		}
		dirs := make([]runs.Directory, len(s.runs))
		for i, run := range s.runs {
			if run.flags() == flags {
				dirs[i] = run.dir
			}
		}
		cells, err := runs.Partitions(context.Background(), w.Threads, dirs, 0)
		w.Fail(err)
		blocks = append(blocks, cutIntoBlocks(cells, flags)...)
	}
	savers := make([]saver, min(w.Threads, len(blocks)))
	w.SaveBlocks(len(blocks), func(worker, i int, out *wire.Writer) { savers[worker].save(out, s.runs, blocks[i]) })
}

func (s *segment) flags() int {
	return kernel.Bit(s.isWide)*flagWide | kernel.Bit(s.weighted)*flagWeighted | kernel.Bit(s.blocked)*flagBlocked
}

func (s *segment) setFlags(flags int) {
	s.isWide = flags&flagWide != 0
	s.weighted = flags&flagWeighted != 0
	s.blocked = flags&flagBlocked != 0
}

// cutIntoBlocks fills each block but the last with a run's length of entries.
func cutIntoBlocks(cells []runs.Partition, flags int) (blocks []savedBlock) {
	for _, cell := range cells {
		for _, rest := range cell.Pieces {
			for rest.From < rest.To {
				if blocks == nil || blocks[len(blocks)-1].rows == scoreRunLen {
					blocks = append(blocks, savedBlock{flags: flags})
				}
				b := &blocks[len(blocks)-1]
				piece := rest
				piece.To = min(rest.To, rest.From+uint32(scoreRunLen-b.rows))
				b.pieces = append(b.pieces, piece)
				b.rows += int(piece.To - piece.From)
				rest.From = piece.To
			}
		}
	}
	return blocks
}

// A saver writes blocks. Its memory is reused.
type saver struct {
	loader
	all          segment // of the block
	cells, sizes []uint32
	scratch      column.Scratch
}

func (s *saver) save(w *wire.Writer, all []*scoreRun, b savedBlock) {
	s.gather(all, b.pieces)
	w.Fail(s.err)
	w.Count(b.flags)
	w.Count(len(s.cells))
	wire.SaveList(w, s.cells)
	wire.SaveList(w, s.sizes)
	s.all.setFlags(b.flags)
	from := 0
	for _, size := range s.sizes {
		cell := s.all.slice(from, from+int(size))
		from += cell.n
		switch {
		case cell.isWide:
			state.SaveColumn(w, column.Of(cell.wide))
		case cell.n < bucketedCell:
			wire.SaveList(w, cell.low)
		default:
			s.saveBucketed(w, cell)
		}
	}
	if s.all.weighted {
		state.SaveColumn(w, column.Of(s.all.weight))
	}
	if s.all.blocked {
		wire.SaveList(w, s.all.block)
	}
}

// gather joins the pieces, and lists their cells.
func (s *saver) gather(all []*scoreRun, pieces []runs.Piece) {
	s.all = segment{low: s.all.low[:0], wide: s.all.wide[:0], weight: s.all.weight[:0], block: s.all.block[:0]}
	s.wantsBlocks = true
	s.cells, s.sizes = s.cells[:0], s.sizes[:0]
	for i, p := range pieces {
		if i == 0 || p.Cell != pieces[i-1].Cell {
			s.cells = append(s.cells, p.Cell)
			s.sizes = append(s.sizes, 0)
		}
		s.sizes[len(s.sizes)-1] += p.To - p.From
		piece := s.load(all[p.Run].slice(int(p.From), int(p.To)))
		s.all.low = append(s.all.low, piece.low...)
		s.all.wide = append(s.all.wide, piece.wide...)
		s.all.weight = append(s.all.weight, piece.weight...)
		s.all.block = append(s.all.block, piece.block...)
	}
}

// saveBucketed also moves the cell's weights and blocks into the order that it writes.
func (s *saver) saveBucketed(w *wire.Writer, cell segment) {
	s.scratch.Reset()
	places := column.Take[uint32](&s.scratch, cell.n)
	second := column.Take[uint8](&s.scratch, cell.n)
	for i, low := range cell.low {
		places[i] = uint32(low >> 8)
		second[i] = uint8(low)
	}
	var next [256]uint32
	kernel.Count(next[:], places)
	wire.SaveList(w, next[:])
	radix.StartsFromCounts(next[:])
	kernel.Claim(next[:], places)
	placed := column.Take[uint8](&s.scratch, cell.n)
	kernel.Put(placed, second, places)
	wire.SaveList(w, placed)
	if cell.weighted {
		weight := column.Take[float64](&s.scratch, cell.n)
		kernel.Put(weight, cell.weight, places)
		copy(cell.weight, weight)
	}
	if cell.blocked {
		kernel.Put(second, cell.block, places)
		copy(cell.block, second)
	}
}
