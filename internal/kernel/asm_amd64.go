//go:build !purego

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// BF16 is not used, but marks the CPUs that came after those whose gathers were slowed to stop a leak.
var useAVX512 = useAVX2 && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VPOPCNTDQ && cpu.X86.HasAVX512BF16

//go:noescape
func slotsAVX512(dst []uint32, set *KeySet, keys []uint16)

//go:noescape
func bounds32AVX2(x []float32) (lo, hi float32, nan bool)

//go:noescape
func bounds64AVX2(x []float64) (lo, hi float64, nan bool)

//go:noescape
func maxByteAVX2(x []uint8) uint8

//go:noescape
func widen32AVX2(dst []float64, x []float32)

//go:noescape
func widen8AVX2(dst []float64, x []uint8)

//go:noescape
func narrowAVX2(dst []float32, x []float64)

//go:noescape
func sumAVX2(l *lanes, x, w []float64)

//go:noescape
func logAVX2(x []float64)

//go:noescape
func skipBelowAVX2(x unsafe.Pointer, bytes int, floor unsafe.Pointer, size int) int

//go:noescape
func applyAVX2(op operation, dst, a, b []float64, s, t float64)

//go:noescape
func transposeAVX2(dst, rows unsafe.Pointer, stepBytes, rowBytes, size int)

//go:noescape
func countBeforeAVX2(counts, scores, own, labels []float64, class float64)

//go:noescape
func keepBestAVX2(best, top, scores []float64, class float64)

//go:noescape
func expAVX2(x []float64, less float64)

//go:noescape
func cellsAVX2(dst []uint32, p []float64, class []uint8, bins float64)

//go:noescape
func splitAVX2(cells []uint32, low []uint16, x []float32, class []uint8)

//go:noescape
func cells32AVX2(dst []uint32, p []float32, class []uint8, scale, last float32)

//go:noescape
func prefetchAVX2(b []byte)

//go:noescape
func blanksAVX2(dst []uint32, text []byte) int

//go:noescape
func numeralsAVX2(dst []float64, text []byte, bounds []uint32, stride int) int

//go:noescape
func naturalsAVX2(dst []int64, text []byte, bounds []uint32, stride int) int

//go:noescape
func decimalsAVX2(dst []float64, text []byte, bounds []uint32, stride int) int

//go:noescape
func slotsAVX2(dst []uint32, set *KeySet, keys []uint16)

//go:noescape
func aboveAVX2(dst []int64, x []float64)

//go:noescape
func pairsAVX2(a, b []float64) (greater, equal int)

//go:noescape
func laneMaxAVX2(dst, x []float64)

//go:noescape
func atLeastAVX2(dst []uint32, x []float64, t float64) int

//go:noescape
func indexAVX2(dst []uint32, text []byte, a, b, c byte) int

//go:noescape
func lowBytesAVX2(dst []uint8, x unsafe.Pointer, width int) bool

//go:noescape
func pickFewAVX2(dst []uint32, table *[8]uint32, places []uint32) (highest uint32)

//go:noescape
func highestAVX2(dst []float64, x []uint8, most int) (positive int)

//go:noescape
func weightAboveAVX2(dst, t *[4]float64, x, w []float64) (tied bool)

//go:noescape
func nthAVX2(x []float64, n int) float64

//go:noescape
func changesAVX2(dst []uint32, keys []uint64, base uint32) int

//go:noescape
func rankAVX2(r *Ranks, keys, indexed []int32, starts []uint32, lo, hi int32, shift uint) int
