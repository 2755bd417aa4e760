package groupid

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/spill"
)

// Names holds each text id of an evaluator once, and sees that no two have one key. Rows then
// keep only the key, as those of integer ids do. Any number of goroutines may use it.
//
// It only saves time and memory: ids that it does not take carry their tags, and are the same groups.
type Names struct {
	store  *spill.Store
	shards [1 << shardBits]nameShard

	rows       atomic.Int64 // that it has seen
	ids, bytes atomic.Int64 // that it holds
	closed     atomic.Bool  // It takes no more rows.
}

const (
	shardBits = 5
	// fewNames are held even if hardly any comes twice. Past that, ids must have two rows each to repay it.
	fewNames = 1 << 20
)

// A nameShard is a hash table of some of the keys.
type nameShard struct {
	sync.RWMutex
	slots []nameSlot // at most half full
	used  int
	tags  []byte // only appended to, so that a tag may be read without the lock
}

// A nameSlot is free if its end is 0. Else its tag is tags[start : end-1].
type nameSlot struct {
	key        uint64
	start, end uint32
}

// NewNames returns one whose memory counts against store.
func NewNames(store *spill.Store) *Names { return &Names{store: store} }

// IDs is New, except that it leaves the tags of text in n if it can. n may be nil.
func (n *Names) IDs(c column.Column, s *column.Scratch) IDs {
	if n == nil || c.Kind != column.String && c.Kind != column.Coded || n.closed.Load() {
		return New(c, s)
	}
	rows := n.rows.Add(int64(c.Len()))
	if n.ids.Load() > max(rows/2, fewNames) {
		n.closed.Store(true)
	}
	keys := column.Take[uint64](s, c.Len())
	var found naming
	if d := c.Dictionary(); d == nil {
		found = n.name(keys, column.As[string](c), s)
	} else {
		entries := column.Derive(d, n, func() namedEntries { return n.nameEntries(d.Texts(), s) })
		found = entries.naming
		kernel.Pick(keys, entries.keys, column.As[uint32](c))
	}
	switch found {
	case named:
		return IDs{Keys: keys, Names: n}
	case integers:
		return IDs{Keys: keys}
	}
	return New(c, s)
}

// A naming is what became of some texts.
type naming uint8

const (
	declined naming = iota
	integers        // All spell an int64, and so need no names.
	named
)

type namedEntries struct {
	naming
	keys []uint64
}

func (n *Names) nameEntries(texts []string, s *column.Scratch) namedEntries {
	const pieceLen = 1 << 16 // so that the scratch stays small
	entries := namedEntries{keys: make([]uint64, len(texts))}
	if n.areIntegers(entries.keys, texts) {
		entries.naming = integers
		return entries
	}
	for from := 0; from < len(texts); from += pieceLen {
		to := min(from+pieceLen, len(texts))
		if !n.add(entries.keys[from:to], texts[from:to], s) {
			return entries
		}
	}
	entries.naming = named
	return entries
}

// name sets the key of each text.
func (n *Names) name(keys []uint64, texts []string, s *column.Scratch) naming {
	switch {
	case n.areIntegers(keys, texts):
		return integers
	case n.add(keys, texts, s):
		return named
	}
	return declined
}

// areIntegers sets the keys of texts that all spell an int64. Once there are names, those get them too, so that all rows have one form.
func (n *Names) areIntegers(keys []uint64, texts []string) bool {
	if n.ids.Load() > 0 {
		return false
	}
	for i, text := range texts {
		var kind byte
		keys[i], kind = keyOf(text)
		if kind != 0 {
			return false
		}
	}
	return true
}

// add sets the key of each text, and reports whether all are now held.
func (n *Names) add(keys []uint64, texts []string, s *column.Scratch) bool {
	defer s.Rewind(s.Used())
	kinds := column.Take[byte](s, len(texts))
	shards := column.Take[uint32](s, len(texts))
	const repeated = 1 << shardBits // in place of a shard, for a row like the one before it
	for i, text := range texts {
		keys[i], kinds[i] = keyOf(text)
		shards[i] = uint32(Mix(keys[i]) >> (64 - shardBits))
		switch {
		case kinds[i] == tagLarge || len(text) > MaxBytes:
			return false
		case i > 0 && keys[i] == keys[i-1] && text == texts[i-1]:
			shards[i] = repeated
		}
	}
	var busy [1 << shardBits][]uint32
	for shard, rows := range s.RowsByKey(shards, repeated+1) {
		switch {
		case shard == repeated:
		case !n.shards[shard].TryLock():
			busy[shard] = rows
		case !n.addAndUnlock(&n.shards[shard], rows, keys, kinds, texts):
			return false
		}
	}
	for shard, rows := range busy {
		if rows == nil {
			continue
		}
		n.shards[shard].Lock()
		if !n.addAndUnlock(&n.shards[shard], rows, keys, kinds, texts) {
			return false
		}
	}
	return true
}

// touchLen rows have their memory fetched together.
const touchLen = 32

// addAndUnlock takes the rows of one shard.
func (n *Names) addAndUnlock(h *nameShard, rows []uint32, keys []uint64, kinds []byte, texts []string) bool {
	used, bytes := h.used, len(h.tags)
	defer func() {
		n.ids.Add(int64(h.used - used))
		n.bytes.Add(int64(len(h.tags) - bytes))
		h.Unlock()
	}()
	if h.slots == nil && !n.growSlots(h) {
		return false
	}
	for len(rows) > 0 {
		batch := rows[:min(len(rows), touchLen)]
		rows = rows[len(batch):]
		h.touch(batch, keys, texts)
		for _, row := range batch {
			text := texts[row]
			slot := h.find(keys[row])
			tag := h.tag(slot)
			switch {
			case slot.end == 0:
				if !n.insert(h, keys[row], kinds[row], text) {
					return false
				}
			case kinds[row] == 0 && len(tag) == 0:
			case kinds[row] == 0 || len(tag) == 0 || string(tag[1:]) != text:
				return false // Another id has this key.
			}
		}
	}
	return true
}

// touch brings the slots and texts of some rows into cache, by loads that do not wait for each other. Its result keeps them in the code.
//
//go:noinline
func (h *nameShard) touch(rows []uint32, keys []uint64, texts []string) (sum byte) {
	var starts [touchLen]uint32
	for i, row := range rows {
		starts[i] = h.slots[h.home(keys[row])].start
		if text := texts[row]; text != "" {
			sum += text[0]
		}
	}
	for _, start := range starts[:len(rows)] {
		if int(start) < len(h.tags) {
			sum += h.tags[start]
		}
	}
	return sum
}

func (h *nameShard) home(key uint64) uint64 {
	at, _ := bits.Mul64(Mix(key)<<shardBits, uint64(len(h.slots)))
	return at
}

// find returns the slot of a key, or the free one where it would go.
func (h *nameShard) find(key uint64) *nameSlot {
	at := h.home(key)
	for h.slots[at].end != 0 && h.slots[at].key != key {
		at = (at + 1) & uint64(len(h.slots)-1)
	}
	return &h.slots[at]
}

func (h *nameShard) tag(slot *nameSlot) []byte { return h.tags[slot.start : max(slot.end, 1)-1] }

func (n *Names) insert(h *nameShard, key uint64, kind byte, text string) bool {
	if 2*(h.used+1) > len(h.slots) && !n.growSlots(h) {
		return false
	}
	start := len(h.tags)
	if kind != 0 {
		if start+1+len(text) > cap(h.tags) && !n.growTags(h, 1+len(text)) {
			return false
		}
		h.tags = append(append(h.tags, kind), text...)
	}
	*h.find(key) = nameSlot{key, uint32(start), uint32(len(h.tags)) + 1}
	h.used++
	return true
}

func (n *Names) growSlots(h *nameShard) bool {
	const slotBytes = 16
	old := h.slots
	size := max(2*len(old), 8)
	if !n.reserve(slotBytes * (size - len(old))) {
		return false
	}
	h.slots = make([]nameSlot, size)
	for _, slot := range old {
		if slot.end != 0 {
			*h.find(slot.key) = slot
		}
	}
	return true
}

func (n *Names) growTags(h *nameShard, more int) bool {
	size := max(2*cap(h.tags), len(h.tags)+more, 64)
	if size >= math.MaxInt32 {
		n.closed.Store(true)
		return false
	}
	if !n.reserve(size - cap(h.tags)) {
		return false
	}
	h.tags = append(make([]byte, 0, size), h.tags...)
	return true
}

// reserve closes n if the cap has no room for some more bytes.
func (n *Names) reserve(bytes int) bool {
	if !n.store.Reserve(bytes) {
		n.closed.Store(true)
		return false
	}
	spill.ReleaseWith(n.store, n, bytes)
	return true
}

// tag returns that of a key which n holds.
func (n *Names) tag(key uint64) []byte {
	h := &n.shards[Mix(key)>>(64-shardBits)]
	h.RLock()
	defer h.RUnlock()
	return h.tag(h.find(key))
}

// TagBytes returns about how many bytes the tags of so many ids take, if each is written out once. n may be nil.
func (n *Names) TagBytes(ids int) int {
	if n == nil {
		return 0
	}
	held := max(n.ids.Load(), 1)
	return int(min(int64(ids), held) * (n.bytes.Load() / held))
}
