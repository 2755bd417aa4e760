// Package kernel holds the inner loops that earn assembly.
//
// Each exported function gives the bulk of its input to an AVX2 or AVX-512 routine when
// the CPU has one, and the rest to a portable twin, named with the suffix Go.
// The twin is the specification: the two return the same bits. Twins convert
// every product with float64(...) so that no compiler fuses it with an addition.
package kernel

// Path names the routines in use: "avx2" or "portable".
func Path() string {
	if useAVX2 {
		return "avx2"
	}
	return "portable"
}

// bulk returns how many of n elements go to a routine that takes step at a time.
func bulk(n, step int) int {
	if !useAVX2 {
		return 0
	}
	return n &^ (step - 1)
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
