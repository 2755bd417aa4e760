package groupid

import (
	"math/bits"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/runs"
)

// A Table numbers ids from 0 in the order first seen.
type Table struct {
	// slots hold a number plus 1, or 0 if free. They are at most an eighth full, so that nearly every id is in its first.
	slots []uint32
	shift uint
	ids   IDs
	// tagged says that ids has a tag for each key. Until then, all are integers, or all have the same Names.
	tagged bool
	// checked has, by number, Names that are known to have that id under its key. It may be shorter than ids.
	checked []*Names
}

// Reset readies the table for some lookups. Partitions are alike, so the last one's
// count of ids is the best guess; many lookups repay a table that is emptier still.
func (t *Table) Reset(lookups int) {
	t.resize(1 << bits.Len(uint(max(8*t.Len(), min(lookups/2, 1<<14))+15)))
	t.ids = IDs{Keys: t.ids.Keys[:0], Ends: t.ids.Ends[:0], Tags: t.ids.Tags[:0]}
	t.tagged = false
	clear(t.checked)
	t.checked = t.checked[:0]
}

func (t *Table) resize(slots int) {
	t.slots = column.Zeroed(t.slots, slots)
	t.shift = uint(65 - bits.Len(uint(slots)))
}

// Len returns how many ids have a number.
func (t *Table) Len() int { return len(t.ids.Keys) }

// slotOf uses the bits below those that chose the partition.
func slotOf(key uint64, shift uint) uint64 { return Mix(key) << runs.GroupCellBits >> (shift & 63) }

// Find sets dst[i] to the number of the id at from+i.
func (t *Table) Find(dst []uint32, ids *IDs, from int) {
	if t.Len() == 0 && !t.tagged {
		t.ids.Names = ids.Names
	}
	if !t.tagged && (ids.Ends != nil || ids.Names != t.ids.Names) {
		t.tagged = true
		t.ids.writeTags()
	}
	keys := ids.Keys[from:][:len(dst)]
	switch {
	case !t.tagged:
		for i := findKnown(dst, keys, t.slots, t.ids.Keys, t.shift); i < len(dst); {
			dst[i] = t.probe(keys[i], nil)
			i++
			i += findKnown(dst[i:], keys[i:], t.slots, t.ids.Keys, t.shift)
		}
	case ids.Names != nil:
		for i, key := range keys {
			dst[i] = t.findNamed(key, ids.Names)
		}
	default:
		for i, key := range keys {
			dst[i] = t.probe(key, ids.Tag(from+i))
		}
	}
}

// findNamed looks up the tag of an id only the first time.
func (t *Table) findNamed(key uint64, names *Names) uint32 {
	number := t.slots[slotOf(key, t.shift)] - 1
	if int64(number) < int64(len(t.checked)) && t.checked[number] == names && t.ids.Keys[number] == key {
		return number
	}
	number = t.probe(key, names.tag(key))
	t.checked = append(t.checked, make([]*Names, t.Len()-len(t.checked))...)
	t.checked[number] = names
	return number
}

// findKnown is Find for as long as each key is in its first slot, and returns how long that is.
//
//go:noinline
func findKnown(dst []uint32, keys []uint64, slots []uint32, known []uint64, shift uint) int {
	dst = dst[:len(keys)]
	for i, key := range keys {
		number := slots[slotOf(key, shift)] - 1
		if uint(number) >= uint(len(known)) || known[number] != key {
			return i
		}
		dst[i] = number
	}
	return len(keys)
}

func (t *Table) probe(key uint64, tag []byte) uint32 {
	at := slotOf(key, t.shift)
	mask := uint64(len(t.slots) - 1)
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		number := t.slots[at] - 1
		if t.ids.Keys[number] == key && (!t.tagged || string(t.ids.Tag(int(number))) == string(tag)) {
			return number
		}
	}
	t.ids.Keys = append(t.ids.Keys, key)
	if t.tagged {
		t.ids.Tags = append(t.ids.Tags, tag...)
		t.ids.Ends = append(t.ids.Ends, uint32(len(t.ids.Tags)))
	}
	t.slots[at] = uint32(t.Len())
	if 8*t.Len() > len(t.slots) {
		t.grow()
	}
	return uint32(t.Len() - 1)
}

func (t *Table) grow() {
	t.resize(2 * len(t.slots))
	for i, key := range t.ids.Keys {
		at := slotOf(key, t.shift)
		for t.slots[at] != 0 {
			at = (at + 1) & uint64(len(t.slots)-1)
		}
		t.slots[at] = uint32(i + 1)
	}
}

// IDs returns the ids by their numbers, until the table next changes.
func (t *Table) IDs() IDs { return t.ids.trimmed(len(t.ids.Tags)) }
