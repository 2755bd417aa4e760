package runs

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// hugeSlab returns at least size bytes.
func hugeSlab(size int) []byte {
	slab := uncleared(size + hugePage)
	skip := -uintptr(unsafe.Pointer(unsafe.SliceData(slab))) % hugePage
	slab = slab[skip:]
	_ = unix.Madvise(slab, unix.MADV_HUGEPAGE) // Only a hint: small pages work too.
	return slab
}
