package scores

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// loadFormat1 is Load for the first format, whose blocks are ascending scores of one class.
func (s *Scores) loadFormat1(r *wire.Reader, w *state.Work) {
	const mostEntries = 1 << 17
	for n := r.Count(mostEntries); n > 0; n = r.Count(mostEntries) {
		w.Scratch.Reset()
		block := loadAscending(r, n, &w.Scratch)
		if r.Err() != nil {
			break
		}
		s.AddClassed(block, w)
		r.Fail(w.Store.Err())
	}
	s.Flush(w)
}

func loadAscending(r *wire.Reader, n int, s *column.Scratch) state.Classed {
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
