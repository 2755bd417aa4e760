// Package adjacency tells whether each group's rows are adjacent, so that a group can be sealed once it has passed.
package adjacency

import (
	"errors"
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
		markTable
	}
}

// ErrNotAdjacent says that a Guess was wrong, and the rows must be read again without one.
var ErrNotAdjacent = errors.New("the groups are not adjacent, as was guessed")

// NewGuess returns one whose ids take at most some bytes.
func NewGuess(bytes int64) *Guess {
	g := new(Guess)
	const idBytes = 72 // in a table that has just grown
	g.room.Store(bytes / idBytes)
	return g
}

// Wrong reports whether a sealed group has come again. g may be nil.
func (g *Guess) Wrong() bool { return g != nil && g.wrong.Load() }

// Made reports whether groups are sealed, and decides that at the first chunk.
func (g *Guess) Made(ids *groupid.IDs, rows int, s *column.Scratch) bool {
	const leastRows, leastLength = 4096, 8 // Less would not repay the check.
	g.once.Do(func() {
		g.made = rows >= leastRows && len(ids.Stretches(leastRows, s)) <= leastRows/leastLength
	})
	return g.made
}

// HasRoom reports whether all stretches so far could be sealed.
func (g *Guess) HasRoom() bool { return g.room.Load() >= 0 }

// Note checks a chunk's stretches, and reports whether they may be sealed.
func (g *Guess) Note(ids *groupid.IDs, starts []uint32, s *column.Scratch) (seals bool) {
	g.gate.RLock()
	seals = g.room.Add(-int64(len(starts))) >= 0
	if !seals {
		g.gate.RUnlock()
		g.gate.Lock()   // Every id that will ever be sealed is in after this.
		g.gate.Unlock() //nolint:staticcheck // It only waits.
		g.gate.RLock()
	}
	defer g.gate.RUnlock()
	prints := column.Take[uint64](s, len(starts))
	shards := column.Take[uint32](s, len(starts))
	for i, row := range starts {
		prints[i] = ids.Fingerprint(int(row))
		shards[i] = uint32(groupid.Mix(prints[i])>>32) % uint32(len(g.shards))
	}
	for shard, stretches := range s.RowsByKey(shards, len(g.shards)) {
		t := &g.shards[shard]
		t.Lock()
		if t.note(prints, stretches, seals) {
			g.wrong.Store(true)
		}
		t.Unlock()
	}
	return seals
}

// note looks up some of a chunk's stretches, and records them if they are to be sealed. It reports whether any reopens a group.
func (t *markTable) note(ids []uint64, stretches []uint32, seals bool) (wrong bool) {
	for len(t.ids) == 0 || seals && 2*(t.n+len(stretches)) > len(t.ids) {
		t.grow()
	}
	for _, i := range stretches {
		now := markOpen
		if seals {
			now = markOf(int(i), len(ids))
		}
		slot := t.find(ids[i])
		wrong = wrong || reopens(t.marks[slot], now)
		if seals && t.marks[slot] == unseen {
			t.put(slot, ids[i], now)
			t.n++
		}
	}
	return wrong
}
