package kernel

import "unsafe"

// FirstNotBelow returns the index of the first x that is at least floor, or is NaN. Without one it returns len(x).
func FirstNotBelow[T float32 | float64](x []T, floor T) int {
	size := int(unsafe.Sizeof(floor))
	passed := 0
	if n := bulk(len(x), 128/size); n > 0 {
		passed = skipBelowAVX2(unsafe.Pointer(&x[0]), n*size, unsafe.Pointer(&floor), size) / size
	}
	for passed < len(x) && x[passed] < floor {
		passed++
	}
	return passed
}
