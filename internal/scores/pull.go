package scores

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/internal/wire"
)

// A Gradient is how a total over cuts changes with the rows. For each cut it sets the total's slope in the weight at
// the cut and in the weight above it, and it returns the slope, over these cuts, in the weight of all rows.
type Gradient func(cuts []state.Cut, at, above []state.Mass) (total state.Mass)

// A Stretch is how far the blocks pull some totals over cuts, within some adjacent scores.
type Stretch struct {
	Mass  [2]blocks.Table // by class
	Pulls []Pull          // by gradient

	above float64 // the weight of higher scores, which orders stretches
}

// A Pull is a stretch's part in one total. Each figure is by class.
type Pull struct {
	// ByBlock is the weight of each row times the slope that the stretch's cuts give it.
	ByBlock [2]blocks.Table
	// Higher is the slope that they give any higher row, and Total the one that they give every row.
	Higher, Total [2]float64
}

// stretchRows repay a stretch's tables. The stretches depend only on the scores, so that threads change no bit.
const (
	stretchRows   = 1 << 16
	mostStretches = 64
)

// Pull reads a curve whose scores have their blocks.
func (c *Curve) Pull(ctx context.Context, gradients []Gradient) (*Stretch, error) {
	starts := c.stretchStarts()
	all := make([]*Stretch, len(starts))
	err := parallel.For(ctx, c.Threads(), len(starts), func(_, i int) (err error) {
		end := len(c.ranges)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		all[i], err = c.pullRanges(ctx, starts[i], end, gradients)
		return err
	})
	if err != nil {
		return nil, err
	}
	return Join(all), nil
}

// stretchStarts returns the first range of each.
func (c *Curve) stretchStarts() (starts []int) {
	rows := max(c.Rows/mostStretches, stretchRows)
	for i, above := range c.rowsAbove {
		if i == 0 || above-c.rowsAbove[starts[len(starts)-1]] >= rows {
			starts = append(starts, i)
		}
	}
	return starts
}

func (c *Curve) pullRanges(ctx context.Context, from, to int, gradients []Gradient) (*Stretch, error) {
	p := pullers.Get().(*puller)
	defer p.release()
	p.stretch = &Stretch{Pulls: make([]Pull, len(gradients)), above: c.above[from].Total()}
	p.gradients = gradients
	p.walker = newWalker(c.resources, false, func(cuts []state.Cut) { p.all = append(p.all, cuts...) })
	p.capacity /= 2 // The slopes take about as much again.
	p.wantsBlocks = true
	p.after = p.pull
	for i := to - 1; i >= from; i-- {
		if err := cmp.Or(ctx.Err(), p.walk(ctx, c, i, state.Mass{}, 0)); err != nil {
			return nil, err
		}
	}
	return p.stretch, nil
}

// A puller adds ranges to a stretch, from the lowest up. Its memory is reused.
type puller struct {
	*walker
	stretch   *Stretch
	gradients []Gradient

	all       []state.Cut // of the range
	at, above []state.Mass
	slopes    [][2][]float64 // by gradient, class and slot
	values    []float64
}

var pullers = sync.Pool{New: func() any { return new(puller) }}

func (p *puller) release() {
	small := cap(p.scores) <= pooledScores
	p.walker.release()
	p.walker, p.stretch, p.gradients = nil, nil, nil
	if small {
		pullers.Put(p)
	}
}

// pull takes a range that has just been tallied.
func (p *puller) pull(segments *[2][]segment, lead uint32) {
	p.slopes = totals.Lengthen(p.slopes, len(p.gradients))
	for k := range p.gradients {
		p.findSlopes(k)
	}
	p.all = p.all[:0]
	for class := range segments {
		p.blocks(segments[class], func(s *segment) { p.add(s, class, lead) })
	}
}

// findSlopes sets that of each slot: what its own cut gives it, and all lower ones.
func (p *puller) findSlopes(k int) {
	p.at = column.Zeroed(p.at, len(p.all))
	p.above = column.Zeroed(p.above, len(p.all))
	total := p.gradients[k](p.all, p.at, p.above)
	pull := &p.stretch.Pulls[k]
	pull.Total[0] += total.Neg
	pull.Total[1] += total.Pos

	slopes := &p.slopes[k]
	for class := range slopes {
		slopes[class] = column.Resize(slopes[class], 2*len(p.scores)+1)
	}
	neg, pos := slopes[0], slopes[1]
	lower := state.Mass{Neg: pull.Higher[0], Pos: pull.Higher[1]}
	cut := len(p.all) - 1
	for i, score := range p.scores {
		var at, above state.Mass
		if cut >= 0 && p.all[cut].Score == score { // Positives with no weight make no cut.
			at, above = p.at[cut], p.above[cut]
			cut--
		}
		neg[2*i], neg[2*i+1] = lower.Neg, lower.Neg+at.Neg
		pos[2*i], pos[2*i+1] = lower.Pos, lower.Pos+at.Pos
		lower = state.Mass{Pos: lower.Pos + above.Pos, Neg: lower.Neg + above.Neg}
	}
	neg[len(neg)-1], pos[len(pos)-1] = lower.Neg, lower.Pos
	pull.Higher = [2]float64{lower.Neg, lower.Pos}
}

func (p *puller) add(s *segment, class int, lead uint32) {
	if len(s.block) != s.n {
		p.err = errors.New("the state is damaged: some scores have no blocks; copy or save it again")
		return
	}
	p.place(s, lead)
	p.stretch.Mass[class].AddWeights(s.block, s.weight)
	p.values = column.Resize(p.values, s.n)
	for k := range p.gradients {
		kernel.Pick(p.values, p.slopes[k][class], p.slots)
		p.stretch.Pulls[k].ByBlock[class].Add(s.block, p.values, s.weight)
	}
}

// Join returns the stretch of some that together are adjacent. It may reorder the list, and gives nil for none.
func Join(all []*Stretch) *Stretch {
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	slices.SortStableFunc(all, func(a, b *Stretch) int { return cmp.Compare(a.above, b.above) })
	joined := &Stretch{Pulls: make([]Pull, len(all[0].Pulls))}
	for _, higher := range slices.Backward(all) {
		joined.extend(higher)
	}
	return joined
}

func (s *Stretch) extend(higher *Stretch) {
	s.above = higher.above
	for class := range s.Mass {
		mass := &higher.Mass[class]
		s.Mass[class].Merge(mass)
		for k := range s.Pulls {
			own, theirs := &s.Pulls[k], &higher.Pulls[k]
			own.ByBlock[class].Merge(&theirs.ByBlock[class])
			for b := range mass {
				own.ByBlock[class][b].Add(float64(mass[b].Value() * own.Higher[class]))
			}
			own.Higher[class] += theirs.Higher[class]
			own.Total[class] += theirs.Total[class]
		}
	}
}

// Save writes the stretch.
func (s *Stretch) Save(w *wire.Writer) {
	w.Float(s.above)
	for class := range s.Mass {
		s.Mass[class].Save(w)
		for k := range s.Pulls {
			s.Pulls[k].ByBlock[class].Save(w)
			w.Float(s.Pulls[k].Higher[class])
			w.Float(s.Pulls[k].Total[class])
		}
	}
}

// LoadStretch reads what Save wrote.
func LoadStretch(r *wire.Reader, gradients int) *Stretch {
	s := &Stretch{Pulls: make([]Pull, gradients), above: r.Float()}
	for class := range s.Mass {
		s.Mass[class].Load(r)
		for k := range s.Pulls {
			s.Pulls[k].ByBlock[class].Load(r)
			s.Pulls[k].Higher[class] = r.Float()
			s.Pulls[k].Total[class] = r.Float()
		}
	}
	return s
}
