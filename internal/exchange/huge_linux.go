package exchange

import "golang.org/x/sys/unix"

// askHugePages is only a hint. Touching fresh small pages costs more than filling them.
func askHugePages(slab []byte) { _ = unix.Madvise(slab, unix.MADV_HUGEPAGE) }
