// Package running keeps the pair counts of scores that keep coming, at a cost that follows the new rows and not all.
package running

import (
	"errors"

	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
)

// Pairs follows one state of scores that only grows. It holds a second, sorted copy of them, and so starts only once
// the state is read often enough to repay that. It gives up for good if the memory cap has no room for the copy.
type Pairs struct {
	spent  int // the scores that were read in full since the tally was last brought up to date
	unread *scores.Scores
	tally  anyTally
	gaveUp bool
}

type anyTally interface {
	add(more *scores.Scores, resources state.Resources) error
	counts() *Counts
}

// costOfSorting is about how many scores a full reading takes in the time that the tally takes one.
const costOfSorting = 16

// FewScores are quicker to read in full.
const FewScores = 1 << 12

// Note takes rows that have been merged into the state.
func (p *Pairs) Note(more *scores.Scores, w *state.Work) {
	if p.unread != nil {
		p.unread.Merge(more, 0, w)
	}
}

// Counts are the pairs of all scores, and the weight of each class.
type Counts struct {
	state.Pairs
	Mass state.Mass
}

// Read returns the counts of the state, which is all, or nil if the caller had better work them out from it.
func (p *Pairs) Read(all *scores.Scores, resources state.Resources) *Counts {
	if p.gaveUp {
		return nil
	}
	behind := all
	if p.tally != nil {
		behind = p.unread
	}
	p.spent += all.Len()
	if p.spent < costOfSorting*behind.Len() {
		return nil
	}
	p.spent = 0
	if p.tally == nil {
		p.tally = &tally[uint32]{store: resources.Store}
		p.unread = scores.New(0)
	}
	err := p.tally.add(behind, resources)
	p.unread.Reset()
	if errors.Is(err, errWide) {
		p.tally = &tally[uint64]{store: resources.Store}
		err = p.tally.add(all, resources)
	}
	if err != nil { // If the disk is at fault, the full reading will say so.
		*p = Pairs{gaveUp: true}
		return nil
	}
	return p.tally.counts()
}
