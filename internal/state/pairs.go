package state

import (
	"math"
	"math/bits"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/wire"
)

// Pairs weighs the pairs of a positive and a negative, in an unstated unit.
type Pairs struct {
	Right float64 // the positive scores higher
	Tied  float64
	All   float64
}

// A PairCounter counts pairs from the highest score down: exactly, in 128 bits,
// when every row weighs 1.
type PairCounter struct {
	total      Mass
	unweighted bool

	wrongCount, tiedCount uint128
	scale                 Mass // powers of two that keep products of weights in range
	wrong, tied           kernel.Sum
}

// NewPairCounter returns an empty counter for rows of the given mass.
func NewPairCounter(total Mass, unweighted bool) PairCounter {
	c := PairCounter{total: total, unweighted: unweighted}
	if !unweighted {
		c.scale = total.Unit()
	}
	return c
}

func inverseScale(x float64) float64 {
	exp := min(max(math.Float64bits(x)>>52, 1), 2045)
	return math.Float64frombits((2046 - exp) << 52)
}

// Add counts the pairs whose positive lies at one of the cuts.
func (c *PairCounter) Add(cuts []Cut) {
	if c.unweighted {
		wrong, tied := c.wrongCount, c.tiedCount
		for i := range cuts {
			pos := uint64(int64(cuts[i].At.Pos))
			wrong = wrong.plus(product(pos, uint64(int64(cuts[i].Above.Neg))))
			tied = tied.plus(product(pos, uint64(int64(cuts[i].At.Neg))))
		}
		c.wrongCount, c.tiedCount = wrong, tied
		return
	}
	for i := range cuts {
		c.AddWeighed(cuts[i].At.Pos, cuts[i].Above.Neg, cuts[i].At.Neg)
	}
}

// AddWeighed counts the pairs of some positive weight, given the negative weight above it and tied with it.
func (c *PairCounter) AddWeighed(pos, above, tied float64) {
	pos *= c.scale.Pos
	c.wrong.Add(float64(pos * (above * c.scale.Neg)))
	c.tied.Add(float64(pos * (tied * c.scale.Neg)))
}

// AddCounts takes the negatives and then the positives at each of some rising scores, which are all there are.
func (c *PairCounter) AddCounts(counts []uint64) {
	if c.total.Pos*c.total.Neg < 1<<63 {
		c.addFewCounts(counts)
		return
	}
	wrong := c.wrongCount
	tied := c.tiedCount
	var above uint64
	for i := len(counts) - 1; i > 0; i -= 2 {
		pos, neg := counts[i], counts[i-1]
		wrong = wrong.plus(product(pos, above))
		tied = tied.plus(product(pos, neg))
		above += neg
	}
	c.wrongCount, c.tiedCount = wrong, tied
}

// addFewCounts is AddCounts for pairs that fit 64 bits.
func (c *PairCounter) addFewCounts(counts []uint64) {
	var wrong, tied, above uint64
	for i := len(counts) - 1; i > 0; i -= 2 {
		pos, neg := counts[i], counts[i-1]
		wrong += pos * above
		tied += pos * neg
		above += neg
	}
	c.AddTotals(wrong, tied, 0, 0)
}

// Merge adds the pairs of other scores among the same rows.
func (c *PairCounter) Merge(o *PairCounter) {
	c.wrongCount = c.wrongCount.plus(o.wrongCount)
	c.tiedCount = c.tiedCount.plus(o.tiedCount)
	c.wrong.Merge(o.wrong)
	c.tied.Merge(o.tied)
}

// Pairs returns the counts.
func (c *PairCounter) Pairs() Pairs {
	if c.unweighted {
		all := product(uint64(c.total.Pos), uint64(c.total.Neg))
		return Pairs{all.minus(c.wrongCount).minus(c.tiedCount).float(), c.tiedCount.float(), all.float()}
	}
	all := float64((c.total.Pos * c.scale.Pos) * (c.total.Neg * c.scale.Neg))
	tied := min(c.tied.Value(), all)
	return Pairs{max(all-c.wrong.Value()-tied, 0), tied, all}
}

type uint128 struct{ hi, lo uint64 }

func product(a, b uint64) uint128 {
	hi, lo := bits.Mul64(a, b)
	return uint128{hi, lo}
}

func (a uint128) plus(b uint128) uint128 {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return uint128{a.hi + b.hi + carry, lo}
}

func (a uint128) minus(b uint128) uint128 {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return uint128{a.hi - b.hi - borrow, lo}
}

func (a uint128) float() float64 { return float64(float64(a.hi)*0x1p64) + float64(a.lo) }

// Save writes the counts.
func (c *PairCounter) Save(w *wire.Writer) {
	for _, v := range []uint64{uint64(kernel.Bit(c.unweighted)), c.wrongCount.hi, c.wrongCount.lo, c.tiedCount.hi, c.tiedCount.lo} {
		w.Uint(v)
	}
	SaveSums(w, c.wrong, c.tied)
}

// Load reads what Save wrote, of rows with the given mass.
func (c *PairCounter) Load(r *wire.Reader, total Mass) {
	*c = NewPairCounter(total, r.Count(1) == 1)
	c.wrongCount = uint128{r.Uint(), r.Uint()}
	c.tiedCount = uint128{r.Uint(), r.Uint()}
	c.wrong = LoadSum(r)
	c.tied = LoadSum(r)
}

// Save writes the mass.
func (m Mass) Save(w *wire.Writer) {
	w.Float(m.Pos)
	w.Float(m.Neg)
}

// LoadMass reads what Save wrote.
func LoadMass(r *wire.Reader) Mass { return Mass{r.Float(), r.Float()} }

// A Mass is the weight of each class. Without weights it counts rows.
type Mass struct{ Pos, Neg float64 }

// Total returns the weight of both classes.
func (m Mass) Total() float64 { return m.Pos + m.Neg }

// Both reports whether each class has weight.
func (m Mass) Both() bool { return m.Pos > 0 && m.Neg > 0 }

// A Cut is a score at which some positive weight lies. The ROC and
// precision-recall curves turn only at such scores; between two of them there
// are only negatives.
type Cut struct {
	Score float64
	Above Mass // of the rows that score higher
	At    Mass // of the rows with exactly this score
	// The rows above and at the score, whatever they weigh. They are set only where every score is a cut.
	RowsAbove, Rows int64
}

// Taken returns the mass of the rows that score at least as high.
func (c *Cut) Taken() Mass { return Mass{Pos: c.Above.Pos + c.At.Pos, Neg: c.Above.Neg + c.At.Neg} }

// PairsOf counts the pairs of all of a curve's cuts.
func PairsOf(cuts []Cut, total Mass, unweighted bool) Pairs {
	counter := NewPairCounter(total, unweighted)
	counter.Add(cuts)
	return counter.Pairs()
}

// AddTotals adds pairs that were counted elsewhere: as integers if the rows are unweighted, and else in the counter's unit.
func (c *PairCounter) AddTotals(wrongCount, tiedCount uint64, wrong, tied float64) {
	c.wrongCount = c.wrongCount.plus(uint128{lo: wrongCount})
	c.tiedCount = c.tiedCount.plus(uint128{lo: tiedCount})
	c.wrong.Add(wrong)
	c.tied.Add(tied)
}

// Unit returns for each class the power of two that brings its weight near 1, which keeps products of weights in range.
func (m Mass) Unit() Mass { return Mass{inverseScale(m.Pos), inverseScale(m.Neg)} }
