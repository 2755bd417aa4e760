package groupid

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
)

// Seeds differ between processes, so that no file can crowd the hash tables.
var textSeed, keySeed = maphash.MakeSeed(), rand.Uint64()

// Mix hashes a key. Its high bits are the best.
func Mix(key uint64) uint64 { return mix(key ^ keySeed) }

func mix(seeded uint64) uint64 {
	hi, lo := bits.Mul64(seeded, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0xd6e8feb86659fd93
}

// Salted hashes keys for one level of partitioning, so that each level parts them anew.
type Salted uint64

// Salt returns the hash of a level. That of level 0 is Mix.
func Salt(level uint64) Salted { return Salted(Mix(level)*level ^ keySeed) }

// Mix hashes a key. Its high bits are the best.
func (s Salted) Mix(key uint64) uint64 { return mix(key ^ uint64(s)) }

// Fingerprint returns a number that stands for id i. Two integers below 2^63 never share one, and other ids hardly ever.
func (d *IDs) Fingerprint(i int) uint64 {
	if d.Ends == nil || len(d.Tag(i)) != 1 || d.Tag(i)[0] != tagLarge { // The key of a text is a hash already.
		return d.Keys[i]
	}
	return Mix(d.Keys[i])
}

// Stable returns a hash of id i that, unlike its key, is the same in every process.
func (d *IDs) Stable(i int) uint64 {
	tag := d.Tag(i)
	if len(tag) > 0 && tag[0] == tagText {
		return stableText(tag[1:])
	}
	return stableInteger(d.Keys[i], len(tag) > 0)
}

// StableText is Stable of an id as a column of text has it.
func StableText(text string) uint64 {
	key, negative, ok := number.Integer(text)
	switch {
	case !ok:
		return stableText(text)
	case negative:
		return stableInteger(-key, false)
	}
	return stableInteger(key, key >= 1<<63)
}

// stableText starts from FNV-1a of the text's tag, written out since it runs for each row.
func stableText[T string | []byte](text T) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211
	h := uint64(offset ^ tagText)
	for i := range len(text) {
		h = h*prime ^ uint64(text[i])
	}
	return kernel.Hash(h * prime)
}

func stableInteger(key uint64, large bool) uint64 {
	if large { // apart from the negative integer with its bits
		key = kernel.Hash(key)
	}
	return kernel.Hash(key)
}

// Part returns which of some parts id i belongs to, the same in every process.
func (d *IDs) Part(i, parts int) int {
	part, _ := bits.Mul64(d.Stable(i), uint64(parts))
	return int(part)
}

// CellKeys returns what a level of partitioning hashes. Past the first, it must part ids that share a key, as -1 and 2^64-1 do.
func (d *IDs) CellKeys(level uint64, s *column.Scratch) []uint64 {
	if level == 0 || d.Ends == nil {
		return d.Keys
	}
	keys := column.Take[uint64](s, len(d.Keys))
	for i := range keys {
		keys[i] = d.Fingerprint(i)
	}
	return keys
}
