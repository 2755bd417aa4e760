package scores

import (
	"cmp"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/spill"
)

// A segment is some scores of one class. If they are on disk, a loader fills in its slices.
type segment struct {
	n                         int
	isWide, weighted, blocked bool

	low    []uint16 // float32 keys without their leading bits, or else
	wide   []float64
	weight []float64 // nil means 1
	block  []uint8

	disk                       *spill.Block
	scoreAt, weightAt, blockAt int
}

func wideSegment(scores, weight []float64) segment {
	return segment{n: len(scores), isWide: true, weighted: weight != nil, wide: scores, weight: weight}
}

func (s *segment) scoreSize() int {
	if s.isWide {
		return 8
	}
	return 2
}

func (s *segment) slice(from, to int) (out segment) {
	out.setSlice(s, from, to)
	return out
}

// setSlice makes s, which is zero, a part of another segment.
func (s *segment) setSlice(of *segment, from, to int) {
	s.n = to - from
	s.isWide = of.isWide
	s.weighted = of.weighted
	s.blocked = of.blocked
	switch {
	case of.disk != nil:
		s.disk, s.scoreAt, s.weightAt = of.disk, of.scoreAt+from*s.scoreSize(), of.weightAt+8*from
		s.blockAt = of.blockAt + from
		return
	case s.isWide:
		s.wide = of.wide[from:to]
	default:
		s.low = of.low[from:to]
	}
	if s.weighted {
		s.weight = of.weight[from:to]
	}
	if s.blocked {
		s.block = of.block[from:to]
	}
}

func (s *segment) prefetch() {
	kernel.Prefetch(column.BytesOf(s.low))
	kernel.Prefetch(column.BytesOf(s.wide))
	kernel.Prefetch(column.BytesOf(s.weight))
}

// spill moves a segment that was made in a's temporary memory to disk.
func (s *segment) spill(a *runs.Arena, store *spill.Store) {
	data := column.Take[byte](&a.Temp, s.n*s.scoreSize()+8*len(s.weight)+len(s.block))[:0]
	data = append(append(data, column.Of(s.low).Bytes()...), column.Of(s.wide).Bytes()...)
	s.weightAt = len(data)
	data = append(data, column.Of(s.weight).Bytes()...)
	s.blockAt = len(data)
	s.disk = a.Write(store, append(data, s.block...))
	if s.disk != nil {
		s.low, s.wide, s.weight, s.block = nil, nil, nil, nil
	}
}

// A loader reads segments back, one at a time. It keeps its first error.
type loader struct {
	memory         column.Scratch
	loaded, joined segment
	err            error
	wantsBlocks    bool // Otherwise a segment may come without them.
}

func (l *loader) load(s segment) segment {
	if s.disk == nil {
		return s
	}
	l.memory.Reset()
	read := func(kind column.Kind, at int) column.Column {
		c := l.memory.Column(kind, s.n)
		if err := s.disk.Read(c.Bytes(), at); err != nil {
			l.err = cmp.Or(l.err, err)
			column.Clear(c)
		}
		return c
	}
	if s.isWide {
		s.wide = column.As[float64](read(column.Float64, s.scoreAt))
	} else {
		s.low = column.As[uint16](read(column.Uint16, s.scoreAt))
	}
	if s.weighted {
		s.weight = column.As[float64](read(column.Float64, s.weightAt))
	}
	s.blocked = s.blocked && l.wantsBlocks
	if s.blocked {
		s.block = read(column.Uint8, s.blockAt).Bytes()
	}
	return s
}

// blockLen entries, with their slots, stay in the first-level cache.
const blockLen = 2048

// blocks gives visit the entries of some segments, in order. Short narrow segments
// are joined, since a loop that ends at random costs more than the copy.
func (l *loader) blocks(segments []segment, visit func(s *segment)) {
	joined := &l.joined
	flush := func() {
		joined.n = len(joined.low)
		if joined.n > 0 {
			visit(joined)
		}
		joined.low = joined.low[:0]
		joined.block = joined.block[:0]
	}
	for i := range segments {
		s := &segments[i]
		if s.disk != nil {
			l.loaded = l.load(*s)
			s = &l.loaded
		}
		if s.isWide || s.weighted || s.n >= blockLen {
			flush()
			visit(s)
			continue
		}
		joined.low = append(joined.low, s.low...)
		if l.wantsBlocks {
			joined.block = append(joined.block, s.block...)
		}
		if len(joined.low) >= blockLen {
			flush()
		}
	}
	flush()
}
