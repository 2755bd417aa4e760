package kernel

// Reached counts the bounds that v is at or above. They are sorted, and there is at least one.
func Reached(v float64, bounds []float64) int {
	first := 0
	for n := len(bounds); n > 1; n -= n / 2 { // a binary search with no branch on v
		first += n / 2 * Bit(v >= bounds[first+n/2])
	}
	return first + Bit(v >= bounds[first])
}
