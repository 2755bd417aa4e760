// Package blocks keeps states apart by block: one of 256 hashes of each row's group, key or position.
// How far a value moves without each block tells how far it would move on other rows.
package blocks

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
)

// Count is how many blocks there are. Saved states depend on it, and on the hashes below.
const Count = 256

// OfID returns the block of an id. It takes the low bits of the hash, and a cluster's parts the high ones.
func OfID(ids *groupid.IDs, i int) uint8 { return uint8(ids.Stable(i)) }

// OfIDs sets dst to the block of each id in a column.
func OfIDs(dst []uint8, c column.Column, s *column.Scratch) {
	defer s.Rewind(s.Used())
	switch c.Kind {
	case column.Coded:
		kernel.Pick(dst, ofEntries(c.Dictionary()), column.As[uint32](c))
	case column.String:
		ofTexts(dst, column.As[string](c))
	case column.Float32, column.Float64:
		ofFloats(dst, s.Widen(c))
	default:
		ofIntegers(dst, groupid.New(c, s))
	}
}

// entryBlocks is the key of the blocks of a dictionary's texts.
type entryBlocks struct{}

func ofEntries(d *column.Dictionary) []uint8 {
	return column.Derive(d, entryBlocks{}, func() []uint8 {
		all := make([]uint8, len(d.Texts()))
		ofTexts(all, d.Texts())
		return all
	})
}

func ofTexts(dst []uint8, texts []string) {
	for i, text := range texts {
		dst[i] = uint8(groupid.StableText(text))
	}
}

// ofFloats gives a whole number the block of that integer, since pandas stores integers with gaps so.
func ofFloats(dst []uint8, keys []float64) {
	for i, v := range keys {
		key := math.Float64bits(v)
		if v == math.Trunc(v) && math.Abs(v) < 1<<63 {
			key = uint64(int64(v))
		}
		dst[i] = uint8(kernel.Hash(key))
	}
}

func ofIntegers(dst []uint8, ids groupid.IDs) {
	if ids.Ends != nil {
		for i := range dst {
			dst[i] = OfID(&ids, i)
		}
		return
	}
	for i, key := range ids.Keys {
		dst[i] = uint8(kernel.Hash(key))
	}
}

// OfPositions sets dst to the blocks of some rows of a file. They lie at offsets from a first row, or follow it if offsets is nil.
func OfPositions(dst []uint8, file int, first int64, offsets []uint32) {
	start := kernel.Hash(uint64(file)) + uint64(first)
	for i, offset := range offsets {
		dst[i] = uint8(kernel.Hash(start + uint64(offset)))
	}
	for i := len(offsets); i < len(dst); i++ {
		dst[i] = uint8(kernel.Hash(start + uint64(i)))
	}
}
