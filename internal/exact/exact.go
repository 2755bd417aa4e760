// Package exact adds numbers without rounding, so that a total has the same bits in any order.
package exact

import (
	"math"
	"math/big"

	"github.com/assay-eval/assay/internal/wire"
)

// Sum is a sum with no rounding until it is read, so it has the same bits in
// any order. It is a fixed-point number that spans all of float64.
type Sum struct {
	limbs    [66]int64 // limb i counts units of 2^(32i-1074)
	integers int64     // small integers, which most terms are, wait here for the next carry
	terms    int64     // with fewer than 2, the sum is last
	merged   bool      // A carry may have reached any limb.
	last     float64
	special  float64 // the sum of infinities and NaN
}

// Add adds x.
func (e *Sum) Add(x float64) {
	e.terms++
	e.last = x
	n := int32(x)
	if float64(n) == x {
		e.integers += int64(n)
	} else {
		e.addBits(x)
	}
	if e.terms&(1<<20-1) == 0 {
		e.carry()
	}
}

func (e *Sum) addBits(x float64) {
	b := math.Float64bits(x)
	exp, m := uint(b>>52&0x7ff), b&(1<<52-1)
	if exp == 0x7ff {
		e.special += x
		return
	}
	if exp > 0 {
		exp, m = exp-1, m|1<<52
	}
	sign := 1 - 2*int64(b>>63)
	i, shift := exp/32, exp%32
	upper := m >> (32 - shift)
	e.limbs[i] += sign * int64(uint32(m<<shift))
	e.limbs[i+1] += sign * int64(uint32(upper))
	e.limbs[i+2] += sign * int64(upper>>32)
}

func (e *Sum) takeIntegers() {
	e.addBits(float64(e.integers))
	e.integers = 0
}

func (e *Sum) carry() {
	e.takeIntegers()
	for i := range len(e.limbs) - 1 {
		e.limbs[i+1] += e.limbs[i] >> 32
		e.limbs[i] &= 1<<32 - 1
	}
}

// Merge adds another sum.
func (e *Sum) Merge(o *Sum) {
	for i, v := range o.limbs {
		e.limbs[i] += v
	}
	e.integers += o.integers
	e.special += o.special
	e.terms = min(e.terms+o.terms, 2)
	e.last += o.last
	e.merged = true
	e.carry()
}

// Value returns the float64 nearest the sum.
func (e *Sum) Value() float64 {
	if e.terms < 2 {
		return e.last
	}
	if e.special != 0 {
		return e.special
	}
	e.takeIntegers()
	low := 0
	for low < len(e.limbs) && e.limbs[low] == 0 {
		low++
	}
	var n, limb big.Int
	for i := len(e.limbs) - 1; i >= low; i-- {
		n.Add(n.Lsh(&n, 32), limb.SetInt64(e.limbs[i]))
	}
	f := new(big.Float).SetInt(&n)
	v, _ := f.SetMantExp(f, 32*low-1074).Float64()
	return v
}

// Move adds a sum to another, empties it, and returns the value that it had. It is quickest with one
// term or none. It is no method, since those of a Sum are public.
func Move(to, from *Sum) float64 {
	v := from.last
	switch {
	case from.terms == 0:
		return 0
	case from.terms == 1 && !from.merged:
		to.Add(v)
		first := max(int(math.Float64bits(v)>>52&0x7ff)-1, 0) / 32 // of the limbs that addBits changed
		*(*[3]int64)(from.limbs[first:]) = [3]int64{}
		from.integers, from.terms, from.last, from.special = 0, 0, 0, 0
		return v
	}
	to.Merge(from)
	v = from.Value()
	*from = Sum{}
	return v
}

// Save writes the sum.
func (e Sum) Save(w *wire.Writer) {
	e.carry()
	wire.SaveSparse(w, e.limbs[:], w.Int)
	w.Float(e.special)
}

// Load reads what Save wrote.
func (e *Sum) Load(r *wire.Reader) {
	wire.LoadSparse(r, len(e.limbs), func(i int) { e.limbs[i] = r.Int() })
	e.special, e.terms = r.Float(), 2
}

// Total returns the float64 nearest the sum of some numbers.
func Total(x []float64) float64 {
	var sum Sum
	for _, v := range x {
		sum.Add(v)
	}
	return sum.Value()
}
