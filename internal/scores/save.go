package scores

import (
	"context"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// scoreBlockLen is the most entries in a saved block.
const scoreBlockLen = 1 << 17

// The flags of a block of scores.
const (
	flagPositive = 1 << iota
	flagWide
	flagWeighted
	allFlags = 1<<iota - 1
)

// A scoreBlock gathers scores of one class and shape, so that once sorted they differ little.
type scoreBlock struct {
	items  []radix.Item
	weight []float64
}

// Save implements State.
func (s *Scores) Save(w *wire.Writer) {
	s.Flush(new(state.Work))
	var blocks [allFlags + 1]scoreBlock
	var reader loader
	var order radix.Sorter
	write := func(flags int) {
		b := &blocks[flags]
		if len(b.items) == 0 {
			return
		}
		order.Sort(b.items)
		w.Count(len(b.items))
		w.Count(flags)
		var last uint64
		for _, it := range b.items {
			w.Uint(it.Key - last)
			if flags&flagWeighted != 0 {
				w.Float(b.weight[it.Row])
			}
			last = it.Key
		}
		b.items, b.weight = b.items[:0], b.weight[:0]
	}
	c := Curve{runs: s.runs}
	ranges, err := scoreRanges(context.Background(), 1, s.runs)
	w.Fail(err)
	for _, part := range ranges {
		for _, p := range part.Pieces {
			class, one := c.segment(p)
			one = reader.load(one)
			if w.Err() != nil {
				return
			}
			flags := int(class)*flagPositive | kernel.Bit(one.isWide)*flagWide | kernel.Bit(one.weighted)*flagWeighted
			for i, b := 0, &blocks[flags]; i < one.n; i++ {
				if one.isWide {
					b.items = append(b.items, radix.Item{Key: kernel.Key64(one.wide[i]), Row: len(b.items)})
				} else {
					b.items = append(b.items, radix.Item{Key: uint64(part.ID<<16 | uint32(one.low[i])), Row: len(b.items)})
				}
				if one.weighted {
					b.weight = append(b.weight, one.weight[i])
				}
				if len(b.items) == scoreBlockLen {
					write(flags)
				}
			}
		}
	}
	for flags := range blocks {
		write(flags)
	}
	w.Count(0)
	w.Fail(reader.err)
}

// Load implements State.
func (s *Scores) Load(r *wire.Reader, w *state.Work) {
	for n := r.Count(scoreBlockLen); n > 0; n = r.Count(scoreBlockLen) {
		w.Scratch.Reset()
		block := loadBlock(r, n, &w.Scratch)
		if r.Err() != nil {
			break
		}
		s.AddClassed(block, w)
		r.Fail(w.Store.Err())
	}
	s.Flush(w)
}

func loadBlock(r *wire.Reader, n int, s *column.Scratch) state.Classed {
	flags := r.Count(allFlags)
	wide, narrow := column.Take[float64](s, n), column.Take[float32](s, n)
	block := state.OfClass(uint8(flags&flagPositive), column.Of(narrow), nil, s)
	if flags&flagWide != 0 {
		block.Score = column.Of(wide)
	}
	if flags&flagWeighted != 0 {
		block.Weight = column.Take[float64](s, n)
	}
	var key uint64
	for i := range n {
		key += r.Uint()
		wide[i] = kernel.FromKey64(key)
		narrow[i] = kernel.FromKey(uint32(key))
		if block.Weight != nil {
			block.Weight[i] = state.LoadWeight(r)
		}
	}
	_, _, nan := block.Score.Bounds()
	r.Require(!nan, "a score is NaN")
	return block
}
