package join

import (
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
)

// The seed differs between processes, so that no file can crowd the hash tables.
var textSeed = maphash.MakeSeed()

// keys is a column of keys. Two are the same if they are written the same, whatever the types of their columns.
// One that is an int64, or spells it in the plain way, is its own number. Any other has a text, and its hash for a number.
type keys struct {
	numbers []uint64
	texts   []string // nil if all are integers; else "" for an integer
}

// emptyKey is the text of the key "", which must differ from an integer's. It is no UTF-8.
const emptyKey = "\xff\x00empty\xff"

func keysOf(c column.Column, s *column.Scratch) keys {
	switch c.Kind {
	case column.Int64:
		return keys{numbers: column.As[uint64](c)}
	case column.Int8, column.Int16, column.Int32, column.Uint8, column.Uint16, column.Uint32:
		wide := column.Take[int64](s, c.Len())
		column.ConvertInts(wide, c)
		return keys{numbers: column.As[uint64](column.Of(wide))}
	case column.Uint64:
		if !slices.ContainsFunc(column.As[uint64](c), func(v uint64) bool { return v > math.MaxInt64 }) {
			return keys{numbers: column.As[uint64](c)}
		}
	}
	k := keys{column.Take[uint64](s, c.Len()), column.Take[string](s, c.Len())}
	for i := range k.numbers {
		k.numbers[i], k.texts[i] = keyOf(c.Text(i))
	}
	return k
}

func keyOf(written string) (key uint64, text string) {
	magnitude, negative, ok := number.Integer(written)
	switch {
	case ok && negative:
		return -magnitude, ""
	case ok && magnitude <= math.MaxInt64:
		return magnitude, ""
	case written == "":
		written = emptyKey
	}
	return maphash.String(textSeed, written), written
}

// spellKey undoes keyOf, in memory of its own.
func spellKey(key uint64, text string) string {
	switch text {
	case "":
		return strconv.FormatInt(int64(key), 10)
	case emptyKey:
		return ""
	}
	return strings.Clone(text)
}

func (k keys) text(i int) string {
	if k.texts == nil {
		return ""
	}
	return k.texts[i]
}

// sameFrom reports whether k, from some row on, starts with other.
func (k keys) sameFrom(from int, other keys) bool {
	if !slices.Equal(k.numbers[from:][:len(other.numbers)], other.numbers) {
		return false
	}
	if k.texts == nil && other.texts == nil {
		return true
	}
	for i := range other.numbers {
		if k.text(from+i) != other.text(i) {
			return false
		}
	}
	return true
}

// before orders integers by value, and after them texts by length and then by bytes, so that row9 is before row10.
func (k keys) before(i int, other keys, j int) bool {
	a, b := k.text(i), other.text(j)
	switch {
	case len(a) != len(b):
		return len(a) < len(b)
	case a != "":
		return a < b
	}
	return int64(k.numbers[i]) < int64(other.numbers[j])
}

// rise reports whether each key is before the next.
func (k keys) rise() bool {
	for i := 1; i < len(k.numbers); i++ {
		if !k.before(i-1, k, i) {
			return false
		}
	}
	return true
}

// countPresent returns how many rows come before the first whose key is missing.
func countPresent(c column.Column) int {
	n := firstMissing(c, c.Len())
	if c.Kind != column.Float32 && c.Kind != column.Float64 {
		return n
	}
	for i := range n {
		if math.IsNaN(c.Float(i)) {
			return i
		}
	}
	return n
}
