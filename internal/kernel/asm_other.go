//go:build !amd64 || purego

package kernel

// With useAVX2 false the compiler drops every call to the routines below; they
// only have to exist.
const useAVX2 = false

func bounds32AVX2(x []float32) (lo, hi float32, nan bool)       { return boundsGo(x) }
func bounds64AVX2(x []float64) (lo, hi float64, nan bool)       { return boundsGo(x) }
func maxByteAVX2(x []uint8) uint8                               { return maxByteGo(x) }
func widen32AVX2(dst []float64, x []float32)                    { convertGo(dst, x) }
func widen8AVX2(dst []float64, x []uint8)                       { convertGo(dst, x) }
func narrowAVX2(dst []float32, x []float64)                     { convertGo(dst, x) }
func sumAVX2(l *lanes, x, w []float64)                          { sumGo(l, x, w) }
func logAVX2(x []float64)                                       { logGo(x) }
func cellsAVX2(dst []uint32, p []float64, c []uint8, n float64) { cellsGo(dst, p, c, n) }
func keysAVX2(dst []uint32, x []float32)                        { keysGo(dst, x) }
func slotsAVX2(counts []uint64, set *KeySet, keys []uint16)     { slotsGo(counts, set, keys) }
func aboveAVX2(dst []int64, x []float64)                        { aboveGo(dst, x) }
func pairsAVX2(a, b []float64) (greater, equal int)             { return pairsGo(a, b) }
func laneMaxAVX2(dst, x []float64)                              { laneMaxGo(dst, x) }
func atLeastAVX2(dst []uint32, x []float64, t float64) int      { return atLeastGo(dst, x, t, 0) }
func indexAVX2(dst []uint32, text []byte, a, b, c byte) int     { return indexGo(dst, text, a, b, c, 0) }
