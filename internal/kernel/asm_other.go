//go:build !amd64 || purego

package kernel

import "unsafe"

// With useAVX2 false the compiler drops every call to the routines below; they
// only have to exist.
const useAVX2 = false

var (
	bounds32AVX2, bounds64AVX2, maxByteAVX2 = boundsGo[float32], boundsGo[float64], maxByteGo
	widen32AVX2, widen8AVX2, narrowAVX2     = convertGo[float64, float32], convertGo[float64, uint8], convertGo[float32, float64]
	pickFewAVX2, countFewAVX2               = pickFewGo, countFewGo
	sumAVX2, logAVX2                        = sumGo, logGo
	cellsAVX2, cells32AVX2, splitAVX2       = cellsGo, cells32Go, splitGo
	slotsAVX2, aboveAVX2, pairsAVX2         = slotsGo, aboveGo, pairsGo
	laneMaxAVX2, decimalsAVX2               = laneMaxGo, decimalsGo
)

func atLeastAVX2(dst []uint32, x []float64, t float64) int  { return atLeastGo(dst, x, t, 0) }
func indexAVX2(dst []uint32, text []byte, a, b, c byte) int { return indexGo(dst, text, a, b, c, 0) }
func prefetchAVX2([]byte)                                   {}
func lowBytesAVX2([]uint8, unsafe.Pointer, int) bool        { return false }
