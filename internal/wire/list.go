package wire

import (
	"encoding/binary"
	"math/bits"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// Unsigned lists the types that a list can hold. A float goes as its bits.
type Unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// The forms of a list.
const (
	plainList  = iota // each value in full
	packedList        // only the bits in which the values differ
	codedList         // the distinct values, and a code for each value
)

// shortList is the length below which nothing repays its header.
const shortList = 16

// SaveList writes values in a short form. The reader must know how many there are.
func SaveList[T Unsigned](w *Writer, values []T) {
	f := fieldOf(values)
	distinct, codes := dictionaryOf(w, values, f.width)
	if distinct == nil {
		saveField(w, values, f)
		return
	}
	w.Count(codedList)
	w.Count(len(distinct))
	saveField(w, distinct, fieldOf(distinct))
	saveField(w, codes, fieldOf(codes))
}

func saveField[T Unsigned](w *Writer, values []T, f field) {
	if f.width == bitsOf[T]() {
		w.Count(plainList)
		w.buf, _ = binary.Append(w.buf, binary.LittleEndian, values) // It fails only for other types.
	} else {
		w.Count(packedList)
		w.Uint(f.base)
		w.Count(f.shift)
		w.Count(f.width)
		w.buf = appendPacked(w.buf, values, f)
	}
	w.drain()
}

// LoadList fills dst with what SaveList wrote.
func LoadList[T Unsigned](r *Reader, dst []T) {
	form := r.Count(codedList)
	if form != codedList {
		loadField(r, dst, form)
		return
	}
	distinct := make([]T, r.Count(maxDistinct))
	r.codes = column.Resize(r.codes, len(dst))
	loadField(r, distinct, r.Count(packedList))
	loadField(r, r.codes, r.Count(packedList))
	for i, code := range r.codes {
		if int(code) >= len(distinct) {
			r.Damaged("a code stands for no value")
			clear(dst)
			return
		}
		dst[i] = distinct[code]
	}
}

func loadField[T Unsigned](r *Reader, dst []T, form int) {
	if form == plainList {
		data := r.Next(len(dst) * bitsOf[T]() / 8)
		_, _ = binary.Decode(data, binary.LittleEndian, dst) // Next gives as many bytes as it needs.
		return
	}
	f := field{base: r.Uint(), shift: r.Count(63), width: r.Count(maxPackedWidth)}
	unpack(dst, r.Next((len(dst)*f.width+7)/8), f)
}

func bitsOf[T Unsigned]() int { return bits.Len64(uint64(^T(0))) }

// maxDistinct bounds a dictionary, so that the table that finds it stays in cache.
const maxDistinct = 1 << 12

// dictionaryOf returns the distinct values and each value's place among them, if that is
// much shorter than width bits for each value, and else nil. The codes last until the next call.
func dictionaryOf[T Unsigned](w *Writer, values []T, width int) (distinct []T, codes []uint16) {
	const trial = 256 // If so many values all differ, there are hardly few enough in all.
	most := min(maxDistinct, len(values)/8, 1<<min(width/2, 16)/2)
	if most < 2 || width <= 8 {
		return nil, nil
	}
	slotBits := bits.Len(uint(most)) + 1
	w.slots = column.Zeroed(w.slots, 1<<slotBits) // a code plus 1, or 0 if free
	w.codes = column.Resize(w.codes, len(values))
	for i, v := range values {
		at := int(kernel.Hash(uint64(v)) >> (64 - slotBits))
		for w.slots[at] != 0 && distinct[w.slots[at]-1] != v {
			at = (at + 1) & (len(w.slots) - 1)
		}
		if w.slots[at] == 0 {
			if len(distinct) == most || i == trial && len(distinct) == trial {
				return nil, nil
			}
			distinct = append(distinct, v)
			w.slots[at] = uint16(len(distinct))
		}
		w.codes[i] = w.slots[at] - 1
	}
	return distinct, w.codes
}
