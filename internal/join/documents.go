package join

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/radix"
)

// documents are those of one query.
type documents struct {
	ids   []string
	rows  []ref
	order []uint32 // by id and then by row, once they are sorted
}

func (d *documents) reset() {
	d.ids = d.ids[:0]
	d.rows = d.rows[:0]
}

// read adds the document whose id src starts with.
func (d *documents) read(src []byte, row ref) (rest []byte) {
	id, rest := cutText(src)
	d.ids = append(d.ids, id)
	d.rows = append(d.rows, row)
	return rest
}

func (d *documents) find(id string) (doc uint32, found bool) {
	at, found := slices.BinarySearchFunc(d.order, id, func(doc uint32, id string) int { return strings.Compare(d.ids[doc], id) })
	if !found {
		return 0, false
	}
	return d.order[at], true
}

// firstRepeat returns the earliest row that repeats a document and differs from the last with it, or noRow.
func (d *documents) firstRepeat(differ func(a, b uint32) bool) ref {
	repeat := noRow
	for i := 1; i < len(d.order); i++ {
		a, b := d.order[i-1], d.order[i]
		if d.ids[a] == d.ids[b] && differ(a, b) {
			repeat = min(repeat, d.rows[b])
		}
	}
	return repeat
}

// dropRepeats leaves the first row of each document in the order.
func (d *documents) dropRepeats() {
	d.order = slices.CompactFunc(d.order, func(a, b uint32) bool { return d.ids[a] == d.ids[b] })
}

// A sorter orders documents by radix. It packs some bytes of each id and the document's
// index into a word, sorts the words, and goes on to further bytes only where they tie.
type sorter struct {
	docs         *documents
	words, spare []uint64
	repeats      bool
}

// sort fills in the order, and reports whether an id comes twice.
func (s *sorter) sort(d *documents) (repeats bool) {
	n := len(d.ids)
	d.order = column.Resize(d.order, n)
	for i := range d.order {
		d.order[i] = uint32(i)
	}
	s.docs = d
	s.words = column.Resize(s.words, n)
	s.spare = column.Resize(s.spare, n)
	s.repeats = false
	s.sortRange(0, n, 0)
	return s.repeats
}

// sortRange sorts a part of the order whose ids agree before some depth.
func (s *sorter) sortRange(from, to, depth int) {
	const fewDocuments = 32
	order := s.docs.order[from:to]
	if len(order) <= fewDocuments {
		s.sortByComparing(order)
		return
	}
	indexBytes := (bits.Len(uint(len(s.docs.ids))) + 7) / 8
	indexMask := uint64(1)<<(8*indexBytes) - 1
	words := s.words[from:to]
	var varies uint64
	for {
		var longest int
		varies, longest = s.pack(words, order, depth, indexMask)
		if longest <= depth {
			s.sortByComparing(order)
			return
		}
		same := min(bits.LeadingZeros64(varies)/8, 8-indexBytes)
		if same == 0 {
			break
		}
		depth += same // past a prefix that all share
	}
	radixSort(words, s.spare[from:to], varies)
	for i, word := range words {
		order[i] = uint32(word & indexMask)
	}
	var end int
	for start := 0; start < len(words); start = end {
		end = start + 1
		for end < len(words) && words[end]^words[start] <= indexMask {
			end++
		}
		if end-start > 1 {
			s.sortRange(from+start, from+end, depth+8-indexBytes)
		}
	}
}

// pack returns the bits of the ids' bytes that are not the same in all words, and the length of the longest id.
func (s *sorter) pack(words []uint64, order []uint32, depth int, indexMask uint64) (varies uint64, longest int) {
	for i, doc := range order {
		id := s.docs.ids[doc]
		longest = max(longest, len(id))
		words[i] = leadingWord(id[min(depth, len(id)):])&^indexMask | uint64(doc)
		varies |= words[i] ^ words[0]
	}
	return varies &^ indexMask, longest
}

// leadingWord returns the first 8 bytes of text, filled up with zeros.
func leadingWord(text string) (word uint64) {
	b := column.BytesOver(text)
	switch {
	case len(b) >= 8:
		return binary.BigEndian.Uint64(b)
	case len(b) >= 4: // as two halves that overlap
		return uint64(binary.BigEndian.Uint32(b))<<32 | uint64(binary.BigEndian.Uint32(b[len(b)-4:]))<<(64-8*len(b))
	}
	for i, c := range b {
		word |= uint64(c) << (56 - 8*i)
	}
	return word
}

// radixSort sorts words by the bytes in which varies has a bit, the lowest first.
func radixSort(words, spare []uint64, varies uint64) {
	from, to := words, spare
	for shift := uint(0); shift < 64; shift += 8 {
		if uint8(varies>>shift) != 0 {
			sortByByte(to, from, shift)
			from, to = to, from
		}
	}
	copy(words, from)
}

func sortByByte(dst, src []uint64, shift uint) {
	shift &= 63
	var next [256]uint32
	for _, word := range src {
		next[uint8(word>>shift)]++
	}
	radix.StartsFromCounts(next[:])
	for _, word := range src {
		dst[radix.Claim(&next[uint8(word>>shift)])] = word
	}
}

// sortByComparing also finds the repeats, since equal ids always end up together here.
func (s *sorter) sortByComparing(order []uint32) {
	d := s.docs
	slices.SortFunc(order, func(a, b uint32) int {
		if c := strings.Compare(d.ids[a], d.ids[b]); c != 0 {
			return c
		}
		s.repeats = s.repeats || a != b
		return cmp.Compare(d.rows[a], d.rows[b])
	})
}
