package kernel

import "math"

// The functions of this file set each dst[i] from a[i], and from b[i] if they have one. dst may be a or b.

// An operation is one of them. vector_amd64.s lists them in this order.
type operation int

const (
	addScaled operation = iota
	multiply
	divide
	lesser
	distance
	addIfZero
	affine
	clamp
	restoreLog1p
	operations
)

// AddScaled gives a + scale·b.
func AddScaled(dst, a, b []float64, scale float64) { apply(addScaled, dst, a, b, scale, 0) }

// Multiply gives a·b.
func Multiply(dst, a, b []float64) { apply(multiply, dst, a, b, 0, 0) }

// Divide gives a/b.
func Divide(dst, a, b []float64) { apply(divide, dst, a, b, 0, 0) }

// Lesser gives a if it is below b, and else b.
func Lesser(dst, a, b []float64) { apply(lesser, dst, a, b, 0, 0) }

// Distance gives |a - b|.
func Distance(dst, a, b []float64) { apply(distance, dst, a, b, 0, 0) }

// AddIfZero gives a + amount where b is 0, and else a.
func AddIfZero(dst, a, b []float64, amount float64) { apply(addIfZero, dst, a, b, amount, 0) }

// Affine gives scale·a + shift.
func Affine(dst, a []float64, scale, shift float64) { apply(affine, dst, a, a, scale, shift) }

// Clamp gives the value from low to high that is nearest to a.
func Clamp(dst, a []float64, low, high float64) { apply(clamp, dst, a, a, low, high) }

// RestoreLog1p gives ln(1+a) for a of at least 0, where b is minus the logarithm of 1+a once that has been rounded.
func RestoreLog1p(dst, a, b []float64) { apply(restoreLog1p, dst, a, b, 1, 2) }

func apply(op operation, dst, a, b []float64, s, t float64) {
	n := bulk(len(dst), 8)
	if n > 0 {
		applyAVX2(op, dst[:n], a[:n], b[:n], s, t)
	}
	if n < len(dst) {
		applyGo(op, dst[n:], a[n:], b[n:], s, t)
	}
}

// applyGo chooses outside the loops, since it is all that other CPUs run.
func applyGo(op operation, dst, a, b []float64, s, t float64) {
	a = a[:len(dst)]
	b = b[:len(dst)]
	switch op {
	case addScaled:
		for i := range dst {
			dst[i] = a[i] + float64(s*b[i])
		}
	case multiply:
		for i := range dst {
			dst[i] = a[i] * b[i]
		}
	case divide:
		for i := range dst {
			dst[i] = a[i] / b[i]
		}
	case lesser:
		for i := range dst {
			dst[i] = choose(a[i] < b[i], a[i], b[i])
		}
	case distance:
		for i := range dst {
			dst[i] = math.Abs(a[i] - b[i])
		}
	case addIfZero:
		for i := range dst {
			dst[i] = a[i] + choose(b[i] == 0, s, 0)
		}
	case affine:
		for i := range dst {
			dst[i] = float64(s*a[i]) + t
		}
	case clamp:
		for i := range dst {
			raised := choose(s > a[i], s, a[i])
			dst[i] = choose(t < raised, t, raised)
		}
	case restoreLog1p:
		for i := range dst {
			rounded := a[i] + 1
			lost := a[i] - (rounded - 1)
			inverse := choose(rounded < 2, 2-rounded, 0) // near enough to 1/rounded wherever the loss matters
			dst[i] = float64(lost*inverse) - b[i]
		}
	}
}

// choose has no branch.
func choose(first bool, a, b float64) float64 {
	mask := -uint64(Bit(first))
	return math.Float64frombits(math.Float64bits(a)&mask | math.Float64bits(b)&^mask)
}
