package runs

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func hugeSlab(size int) []byte {
	slab := uncleared(size + hugePage)
	skip := -uintptr(unsafe.Pointer(unsafe.SliceData(slab))) % hugePage
	slab = slab[skip:][:size]
	_ = unix.Madvise(slab, unix.MADV_HUGEPAGE) // Only a hint: small pages work too.
	return slab
}
