package plan

import (
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
)

// A Guess is that each group's rows are adjacent, so that groups can be sealed as
// they pass. It is made if the first chunk looks so, and checked on every id.
type Guess struct {
	once  sync.Once
	made  bool
	wrong atomic.Bool
	room  atomic.Int64 // for ids; once it is spent, no more groups are sealed
	gate  sync.RWMutex // shared while ids are put in

	shards [16]struct { // so that workers seldom wait
		sync.Mutex
		IDMarks
	}
}

// ErrNotAdjacent says that a Guess was wrong, and the rows must be read again without one.
var ErrNotAdjacent = errors.New("the groups are not adjacent, as was guessed")

// NewGuess returns one whose ids take at most some bytes.
func NewGuess(bytes int64) *Guess {
	g := new(Guess)
	g.room.Store(bytes / 72)
	return g
}

// Wrong reports whether a sealed group has come again. g may be nil.
func (g *Guess) Wrong() bool { return g != nil && g.wrong.Load() }

// seals reports whether groups are sealed, and decides that at the first chunk.
func (g *Guess) seals(ids *groupid.IDs, rows int, w *Worker) bool {
	const leastRows, leastLength = 4096, 8 // Less would not repay the check.
	g.once.Do(func() {
		g.made = rows >= leastRows && len(ids.Stretches(leastRows, &w.work.Scratch)) <= leastRows/leastLength
	})
	return g.made
}

// note checks a chunk's stretches, and reports whether they may be sealed.
func (g *Guess) note(ids *groupid.IDs, starts []uint32, s *column.Scratch) (seals bool) {
	g.gate.RLock()
	seals = g.room.Add(-int64(len(starts))) >= 0
	if !seals {
		g.gate.RUnlock()
		g.gate.Lock()   // Every id that will ever be sealed is in after this.
		g.gate.Unlock() //nolint:staticcheck // It only waits.
		g.gate.RLock()
	}
	defer g.gate.RUnlock()
	wrong := false
	shards := column.Take[uint32](s, len(starts))
	for i, row := range starts {
		shards[i] = uint32(groupid.Mix(ids.Fingerprint(int(row)))>>32) % uint32(len(g.shards))
	}
	for shard, stretches := range s.RowsByKey(shards, len(g.shards)) {
		t := &g.shards[shard]
		t.Lock()
		for len(t.IDs) == 0 || seals && 2*(t.N+len(stretches)) > len(t.IDs) {
			t.grow()
		}
		for _, i := range stretches {
			id := ids.Fingerprint(int(starts[i]))
			now := MarkOf(int(i), len(starts))
			if !seals {
				now = markOpen
			}
			slot := t.Find(id)
			wrong = wrong || Reopens(t.Marks[slot], now)
			if seals && t.Marks[slot] == 0 {
				t.IDs[slot], t.Marks[slot], t.N = id, now, t.N+1
			}
		}
		t.Unlock()
	}
	if wrong {
		g.wrong.Store(true)
	}
	return seals
}

// IDMarks is a hash table of group ids, with linear probing. A map took most of the time when groups were short.
type IDMarks struct {
	IDs   []uint64
	Marks []uint8 // 0 in an empty slot
	N     int
}

const (
	markOpen = 1 + iota
	markSealed
)

// MarkOf returns the mark of the i-th of a chunk's stretches. The first and the last may go on in other chunks.
func MarkOf(i, stretches int) uint8 {
	if i > 0 && i < stretches-1 {
		return markSealed
	}
	return markOpen
}

// Reopens reports whether a group has a sealed stretch and another.
func Reopens(before, now uint8) bool { return before != 0 && max(before, now) == markSealed }

// Find returns the slot that has id, or the empty one where it belongs.
func (t *IDMarks) Find(id uint64) int {
	slot, _ := bits.Mul64(groupid.Mix(id), uint64(len(t.IDs)))
	for t.Marks[slot] != 0 && t.IDs[slot] != id {
		slot++
		if slot == uint64(len(t.IDs)) {
			slot = 0
		}
	}
	return int(slot)
}

func (t *IDMarks) grow() {
	old := *t
	size := max(4*len(t.IDs), 256)
	t.IDs = make([]uint64, size)
	t.Marks = make([]uint8, size)
	for i, mark := range old.Marks {
		if mark != 0 {
			slot := t.Find(old.IDs[i])
			t.IDs[slot], t.Marks[slot] = old.IDs[i], mark
		}
	}
}
