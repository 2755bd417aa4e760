package scores

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/state"
)

// fewScores is the most that form one range. Cells would hold one or two each, and cost more than ordering them.
const fewScores = 1 << 13

// readScores returns the curve of the rows of some states together.
func readScores(ctx context.Context, resources state.Resources, parts ...*Scores) (*Curve, error) {
	rows, weighted := 0, false
	var allRuns []*scoreRun
	for _, s := range parts {
		rows += len(s.cells)
		weighted = weighted || len(s.weight) > 0
		for _, run := range s.runs {
			rows += run.n
			weighted = weighted || run.weighted
		}
	}
	if rows > 0 && rows <= fewScores {
		return oneRange(parts, rows, weighted)
	}
	for _, s := range parts {
		s.makeRun(&state.Work{Store: resources.Store})
		allRuns = slices.Concat(allRuns, s.runs)
	}
	return newCurve(ctx, allRuns, resources)
}

// A sides holds scores with the negatives at its start and the positives at its end.
type sides struct {
	score, weight []float64
	block         []uint8
	next          [2]int
}

// put takes the i-th of some weights and blocks, either of which may be absent.
func (s *sides) put(class uint8, score float64, weight []float64, block []uint8, i int) {
	at := s.next[class&1]
	s.next[class&1] += 1 - 2*int(class&1)
	s.score[at] = score
	if s.weight != nil {
		s.weight[at] = state.WeightAt(weight, i)
	}
	if len(block) > 0 {
		column.Ensure(&s.block, len(s.score))[at] = block[i]
	}
}

func oneRange(parts []*Scores, rows int, weighted bool) (*Curve, error) {
	all := sides{score: make([]float64, rows), next: [2]int{0, rows - 1}}
	if weighted {
		all.weight = make([]float64, rows)
	}
	c := Cutter{loader: loader{wantsBlocks: true}}
	for _, s := range parts {
		for i, cell := range s.cells {
			if len(s.wide) > 0 {
				all.put(uint8(cell), s.wide[i], s.weight, s.block, i)
			} else {
				all.put(uint8(cell), float64(kernel.FromKey(cell>>1<<16|uint32(s.low[i]))), s.weight, s.block, i)
			}
		}
		for _, run := range s.runs {
			loaded := c.load(run.segment)
			loaded.disk = nil
			for i, cell := range run.dir {
				one := loaded.slice(run.dir.Bounds(i))
				for k, score := range c.widen(one, cell.Cell>>1) {
					all.put(uint8(cell.Cell), score, one.weight, one.block, k)
				}
			}
		}
	}
	both := wideSegment(all.score, all.weight)
	both.block = all.block
	both.blocked = all.block != nil
	neg := both.slice(0, all.next[0])
	pos := both.slice(all.next[0], rows)
	return &Curve{
		Total:      state.Mass{Pos: state.TotalWeight(pos.weight, pos.n).Value(), Neg: state.TotalWeight(neg.weight, neg.n).Value()},
		Rows:       int64(rows),
		few:        &[2][]segment{{neg}, {pos}},
		ranges:     make([]runs.Partition, 1),
		above:      make([]state.Mass, 1),
		rowsAbove:  make([]int64, 1),
		unweighted: !weighted,
		resources:  state.Resources{Threads: 1},
	}, c.err
}

// takeWaiting copies the entries that wait in o.
func (s *Scores) takeWaiting(o *Scores, w *state.Work) {
	e := state.Classed{Block: o.block}
	if len(o.wide) > 0 {
		e.Score = column.Of(o.wide)
	}
	if len(o.weight) > 0 {
		e.Weight = o.weight
	}
	cells, low := s.extend(e, len(o.cells), o.lo, o.hi, w)
	copy(cells, o.cells)
	copy(low, o.low)
}
