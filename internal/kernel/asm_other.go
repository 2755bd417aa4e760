//go:build !amd64 || purego

package kernel

import "unsafe"

// With useAVX2 false no routine below is ever called; they only have to exist.
// They are functions and not variables, which would make their arguments escape.
const useAVX2 = false

func bounds32AVX2([]float32) (lo, hi float32, nan bool)                  { return }
func bounds64AVX2([]float64) (lo, hi float64, nan bool)                  { return }
func maxByteAVX2([]uint8) uint8                                          { return 0 }
func widen32AVX2([]float64, []float32)                                   {}
func widen8AVX2([]float64, []uint8)                                      {}
func narrowAVX2([]float32, []float64)                                    {}
func lowBytesAVX2([]uint8, unsafe.Pointer, int) bool                     { return false }
func sumAVX2(*lanes, []float64, []float64)                               {}
func expAVX2([]float64, float64)                                         {}
func countBeforeAVX2(_, _, _, _ []float64, _ float64)                    {}
func keepBestAVX2(_, _, _ []float64, _ float64)                          {}
func applyAVX2(_ operation, _, _, _ []float64, _, _ float64)             {}
func transposeAVX2(_, _ unsafe.Pointer, _, _, _ int)                     {}
func skipBelowAVX2(_ unsafe.Pointer, _ int, _ unsafe.Pointer, _ int) int { return 0 }
func logAVX2([]float64)                                                  {}
func cellsAVX2([]uint32, []float64, []uint8, float64)                    {}
func cells32AVX2([]uint32, []float32, []uint8, float32, float32)         {}
func splitAVX2([]uint32, []uint16, []float32, []uint8)                   {}
func slotsAVX2([]uint32, *KeySet, []uint16)                              {}
func prefetchAVX2([]byte)                                                {}
func aboveAVX2([]int64, []float64)                                       {}
func pairsAVX2([]float64, []float64) (greater, equal int)                { return }
func laneMaxAVX2([]float64, []float64)                                   {}
func atLeastAVX2([]uint32, []float64, float64) int                       { return 0 }
func pickFewAVX2([]uint32, *[8]uint32, []uint32) uint32                  { return 0 }
func highestAVX2([]float64, []uint8, int) int                            { return 0 }
func weightAboveAVX2(_, _ *[4]float64, _, _ []float64) bool              { return false }
func indexAVX2([]uint32, []byte, byte, byte, byte) int                   { return 0 }
func decimalsAVX2([]float64, []byte, []uint32, int) int                  { return 0 }
func nthAVX2([]float64, int) float64                                     { return 0 }
func changesAVX2([]uint32, []uint64, uint32) int                         { return 0 }

func blanksAVX2([]uint32, []byte) int                   { return 0 }
func numeralsAVX2([]float64, []byte, []uint32, int) int { return 0 }
func naturalsAVX2([]int64, []byte, []uint32, int) int   { return 0 }

func rankAVX2(*Ranks, []int32, []int32, []uint32, int32, int32, uint) int { return 0 }

const useAVX512 = false

func slotsAVX512([]uint32, *KeySet, []uint16) {}
