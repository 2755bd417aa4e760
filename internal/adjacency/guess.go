// Package adjacency tells whether each group's rows are adjacent, so that a group can be sealed once it has passed.
package adjacency

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
)

// A Guess is that each group's rows are adjacent, so that groups can be sealed as
// they pass. It is made if the first chunk looks so, and checked on every id.
type Guess struct {
	once     sync.Once
	made     bool
	declined atomic.Bool
	wrong    atomic.Bool
	room     atomic.Int64 // for ids; once it is spent, no more groups are sealed
	gate     sync.RWMutex // shared while ids are put in

	rising rising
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
	// Less would not repay the check, which costs little if the ids rise.
	const leastRows, leastLength, leastRisingLength = 4096, 8, 2
	g.once.Do(func() {
		if rows < leastRows {
			return
		}
		prints := fingerprints(ids, ids.Stretches(leastRows, s), s)
		g.made = len(prints) <= leastRows/leastLength || len(prints) <= leastRows/leastRisingLength && rises(prints)
	})
	if !g.made {
		g.declined.Store(true)
	}
	return g.made
}

// Declined reports whether Made has said no.
func (g *Guess) Declined() bool { return g.declined.Load() }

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
	prints := fingerprints(ids, starts, s)
	if !g.noteRising(prints, seals, s) {
		g.noteInTables(prints, seals, s)
	}
	return seals
}

func fingerprints(ids *groupid.IDs, starts []uint32, s *column.Scratch) []uint64 {
	prints := column.Take[uint64](s, len(starts))
	if ids.Ends == nil {
		kernel.Pick(prints, ids.Keys, starts)
		return prints
	}
	for i, row := range starts {
		prints[i] = ids.Fingerprint(int(row))
	}
	return prints
}

// noteRising reports whether a chunk needs no tables. If it does, all earlier ones are put in them first.
func (g *Guess) noteRising(prints []uint64, seals bool, s *column.Scratch) bool {
	g.rising.Lock()
	defer g.rising.Unlock()
	if seals && g.rising.add(prints) {
		return true
	}
	g.rising.end(func(earlier []uint64) {
		defer s.Rewind(s.Used())
		g.noteInTables(earlier, true, s)
	})
	return false
}

func (g *Guess) noteInTables(prints []uint64, seals bool, s *column.Scratch) {
	shards := column.Take[uint32](s, len(prints))
	for i, id := range prints {
		shards[i] = uint32(groupid.Mix(id)>>32) % uint32(len(g.shards))
	}
	for shard, stretches := range s.RowsByKey(shards, len(g.shards)) {
		t := &g.shards[shard]
		t.Lock()
		if t.note(prints, stretches, seals) {
			g.wrong.Store(true)
		}
		t.Unlock()
	}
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
