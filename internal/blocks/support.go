package blocks

import (
	"math"
	"math/bits"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// A Set is some blocks.
type Set [Count / 64]uint64

// Put adds a block if a condition holds. It has no branch.
func (s *Set) Put(block uint8, holds bool) { s[block/64] |= uint64(kernel.Bit(holds)) << (block % 64) }

// InParts returns those of some parts that hold any of the blocks.
func (s *Set) InParts(parts int) (coarse Set) {
	for block := range s.All {
		coarse.Put(uint8(block%parts), true)
	}
	return coarse
}

// All yields the blocks in order.
func (s *Set) All(yield func(block int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// Len returns how many blocks there are.
func (s *Set) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Merge adds the blocks of another set.
func (s *Set) Merge(o Set) {
	for i, word := range o {
		s[i] |= word
	}
}

// A Rarity says which rows a value rests on, since few of one kind leave it unsure however many others there are.
type Rarity uint8

// The rarities.
const (
	AnyRows     Rarity = iota
	Relevant           // those whose label is not 0
	EitherClass        // those, or the ones whose label is not 1, whichever are fewer
)

// Units returns how many independent units a value rests on, given how many have rows of each kind.
func (r Rarity) Units(rows, notZero, notOne int) int {
	switch r {
	case Relevant:
		return notZero
	case EitherClass:
		return min(notZero, notOne)
	}
	return rows
}

// A Support tells which blocks have weight in each kind of row.
type Support struct {
	Rows, NotZero, NotOne Set
	// Uneven says that some row is not simply one trial: it has a weight other than 1, or a label with a fraction.
	Uneven bool
}

// Units returns how many blocks a value rests on.
func (s *Support) Units(r Rarity) int { return r.Units(s.Rows.Len(), s.NotZero.Len(), s.NotOne.Len()) }

// add takes rows that lie in the given blocks, of which there can be so many.
func (s *Support) add(in *state.Input, block []uint8, count int, scratch *column.Scratch) {
	const pieceLen = 2048
	defer scratch.Rewind(scratch.Used())
	s.Uneven = s.Uneven || isUneven(in)
	memory := column.Take[float64](scratch, min(in.Len, pieceLen))
	for from := 0; from < in.Len && s.Units(EitherClass) < count; from += pieceLen {
		to := min(from+pieceLen, in.Len)
		var labels []float64
		if in.Label.Kind != column.None && in.Labels == nil {
			labels = in.Label.Slice(from, to).Float64s(memory)
		}
		for i, b := range block[from:to] {
			counts := state.WeightAt(in.Weight, from+i) > 0
			s.Rows.Put(b, counts)
			s.NotZero.Put(b, counts && (labels == nil || labels[i] != 0))
			s.NotOne.Put(b, counts && (labels == nil || labels[i] != 1))
		}
	}
}

func isUneven(in *state.Input) bool {
	for _, w := range in.Weight {
		if w != 1 {
			return true
		}
	}
	if in.Label.Kind != column.Float64 {
		return false
	}
	for _, y := range column.As[float64](in.Label) {
		if y != math.Trunc(y) {
			return true
		}
	}
	return false
}

func (s *Support) merge(o *Support) {
	s.Rows.Merge(o.Rows)
	s.NotZero.Merge(o.NotZero)
	s.NotOne.Merge(o.NotOne)
	s.Uneven = s.Uneven || o.Uneven
}

// Save writes the set.
func (s *Set) Save(w *wire.Writer) {
	for _, word := range s {
		w.Uint(word)
	}
}

// LoadSet reads what Save wrote.
func LoadSet(r *wire.Reader) (s Set) {
	for i := range s {
		s[i] = r.Uint()
	}
	return s
}

func (s *Support) save(w *wire.Writer) {
	s.Rows.Save(w)
	s.NotZero.Save(w)
	s.NotOne.Save(w)
	w.Count(kernel.Bit(s.Uneven))
}

func loadSupport(r *wire.Reader) Support {
	return Support{Rows: LoadSet(r), NotZero: LoadSet(r), NotOne: LoadSet(r), Uneven: r.Count(1) == 1}
}
