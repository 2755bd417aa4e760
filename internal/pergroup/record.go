package pergroup

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/assay-eval/assay/internal/slicing"
)

// A record starts with the rank of an id among numbers, the id's length, the id and then some values.
type record []byte

const headBytes = 8 + 2

// rankOf puts numbers in order, and texts after them.
func rankOf(id []byte) uint64 { return slicing.SortKey(unsafe.String(unsafe.SliceData(id), len(id))) }

func appendRecord(dst []byte, key uint64, id []byte, values []float64) []byte {
	dst = binary.NativeEndian.AppendUint64(dst, key)
	dst = binary.NativeEndian.AppendUint16(dst, uint16(len(id))) // No id is longer than groupid.MaxBytes.
	dst = append(dst, id...)
	for _, v := range values {
		dst = binary.NativeEndian.AppendUint64(dst, math.Float64bits(v))
	}
	return dst
}

func (r record) key() uint64 { return binary.NativeEndian.Uint64(r) }

func (r record) idEnd() int { return headBytes + int(binary.NativeEndian.Uint16(r[8:])) }

func (r record) id() []byte { return r[headBytes:r.idEnd()] }

func (r record) value(i int) float64 {
	return math.Float64frombits(binary.NativeEndian.Uint64(r[r.idEnd()+8*i:]))
}

func (r record) size(values int) int { return r.idEnd() + 8*values }
