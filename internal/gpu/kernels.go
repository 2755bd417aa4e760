package gpu

import (
	"unsafe"

	"github.com/assay-eval/assay/internal/state"
)

// What follows has the names and the layout of the structs in cuda/, which say what the fields mean.

const (
	threads = 256
	tile    = 16 * threads
	digits  = threads
)

func tiles(n int) int { return (n + tile - 1) / tile }

type deviceColumn struct {
	data         address
	stride, kind int64
}

type surveySum struct {
	lo, hi            float64
	ones, zeros, seen uint64
}

const (
	seenNaN      = 2
	seenFraction = 4
)

type packArgs struct {
	column   deviceColumn
	out      address
	n, width uint64
}

type keysArgs struct {
	column, label deviceColumn
	keys, rows    address
	n, shift      uint32
	first         uint64
}

type passArgs struct {
	keys, rows, keysOut, rowsOut, counts address
	n, shift                             uint32
}

type edgesArgs struct {
	score, group       deviceColumn
	rows, keys, begins address
	n, keyed           uint32
}

const (
	keyedByScore = 1
	keyedByGroup = 2
)

type tiersArgs struct {
	label, score, weight                   deviceColumn
	rows, begins, groups, cuts, groupOfCut address
	n, mode                                uint32
}

const (
	counted = iota
	weighed
	graded
)

type tiersSum struct {
	groups, cuts uint32
	_            [2]uint32
	_            [2]state.Mass
}

type pairsArgs struct {
	cuts, groupOfCut, groups address
	mode                     uint64
}

type pairsSum [5]uint64

type topArgs struct {
	label, score      deviceColumn
	rows, groups, out address
	groupCount, depth uint32
}

type scanArgs struct {
	sums     address
	n, phase uint32
}

const (
	sumTiles = iota
	scanSums
	apply
)

// run launches some phases of a scan under a kernel's operation.
func (a scanArgs) run(s *session, kernel string, op unsafe.Pointer, phases ...uint32) {
	for _, a.phase = range phases {
		blocks := tiles(int(a.n))
		if a.phase == scanSums {
			blocks = 1
		}
		s.launch(kernel, blocks, unsafe.Pointer(&a), op)
	}
}

// scan reduces n items to a T. If then is not nil, it gets that and may
// complete op, and the operation then stores its result for each item.
func scan[T, Op any](s *session, kernel string, n int, op *Op, then func(total T)) T {
	args := scanArgs{sums: s.alloc((tiles(n) + 1) * sizeOf[T]()), n: uint32(n)}
	defer s.free(args.sums)
	args.run(s, kernel, unsafe.Pointer(op), sumTiles, scanSums)
	total := make([]T, 1)
	get(s, total, args.sums+address(tiles(n)*sizeOf[T]()))
	if then != nil {
		then(total[0])
		args.run(s, kernel, unsafe.Pointer(op), apply)
	}
	return total[0]
}
