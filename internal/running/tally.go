package running

import (
	"errors"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// A tally holds each class as a few sorted levels, each at least twice as long as the next. New scores are sorted,
// counted against the levels of the other class, and made a level. So a score is merged about log(steps) times.
type tally[K key] struct {
	store   *spill.Store
	levels  [2][]*level[K] // by class
	rows    [2]int
	mass    [2]kernel.Sum
	sorters [2]sorter[K]

	// The pairs whose negative scores higher, and those that tie: exactly while no score has a weight, and as floats.
	exact       state.PairCounter
	wrong, tied kernel.Sum
	weighted    bool
}

// sortingBytes is the most memory that a score takes while it is sorted.
const sortingBytes = 64

// keptSorterLen bounds the memory that stays between steps.
const keptSorterLen = 1 << 18

var (
	errNoRoom = errors.New("the cap has no room")
	errWide   = errors.New("a score is no float32")
)

// add leaves the tally of no use if it fails.
func (t *tally[K]) add(more *scores.Scores, resources state.Resources) error {
	if int64(more.Len()) > resources.Store.Work(1)/sortingBytes {
		return errNoRoom
	}
	given := &t.sorters
	given[0].reset(more.Len())
	given[1].reset(more.Len())
	err := more.Each(func(class int, scores, weights []float64) { given[class].add(scores, weights) })
	if err != nil {
		return err
	}
	if given[0].rounded || given[1].rounded {
		return errWide
	}
	var fresh [2]*level[K]
	for class := range fresh {
		fresh[class] = given[class].sorted(t.store)
		if fresh[class] == nil {
			return errNoRoom
		}
		t.rows[class] += len(fresh[class].keys)
		t.mass[class].Add(fresh[class].below(len(fresh[class].keys)))
		t.weighted = t.weighted || fresh[class].weights != nil
	}
	if more.Len() > keptSorterLen {
		t.sorters = [2]sorter[K]{}
	}
	return t.enter(fresh, min(resources.Threads, 1+more.Len()/state.RowsPerThread))
}

// enter counts the pairs that new levels make and, at the same time, merges them with the old.
func (t *tally[K]) enter(fresh [2]*level[K], threads int) error {
	old := t.levels
	rare := kernel.Bit(t.rows[1] < t.rows[0])
	ratios := [2]int{2, 2}
	if 4*t.rows[rare] < t.rows[1-rare] { // Its levels are cheap to merge, and each is searched for all scores of the other class.
		ratios[rare] = 8
	}
	parallel.Spans(threads, 2, 1, func(task, _ int) {
		if task == 0 {
			for class := range old {
				t.levels[class] = withLevel(old[class], fresh[class], ratios[class], t.store)
			}
			return
		}
		t.count(fresh[1], fresh[0])
		for _, negatives := range old[0] {
			t.count(fresh[1], negatives)
		}
		for _, positives := range old[1] {
			t.count(positives, fresh[0])
		}
	})
	if t.levels[0] == nil || t.levels[1] == nil {
		return errNoRoom
	}
	return nil
}

// withLevel adds a level, and merges until each is more than ratio times the next. It leaves the given list as it is, and returns nil if there is no room.
func withLevel[K key](levels []*level[K], last *level[K], ratio int, store *spill.Store) []*level[K] {
	for len(levels) > 0 && len(levels[len(levels)-1].keys) <= ratio*len(last.keys) {
		last = merged(levels[len(levels)-1], last, store)
		if last == nil {
			return nil
		}
		levels = levels[:len(levels)-1]
	}
	return append(slices.Clip(levels), last)
}

// count adds the pairs of two levels. It looks up the shorter in the longer.
func (t *tally[K]) count(positives, negatives *level[K]) {
	few, many := positives, negatives
	if len(few.keys) > len(many.keys) {
		few, many = many, few
	}
	all := many.below(len(many.keys))
	plain := few.weights == nil && many.weights == nil
	many.lookUp(few.keys, func(first int, from, to []int) {
		if plain {
			t.countPlain(from, to, len(many.keys), few == positives)
			return
		}
		for i := range from {
			weight := state.WeightAt(few.weights, first+i)
			wrong := many.below(from[i])
			if few == positives {
				wrong = all - many.below(to[i])
			}
			t.wrong.Add(float64(weight * wrong))
			t.tied.Add(float64(weight * (many.below(to[i]) - many.below(from[i]))))
		}
	})
}

// countPlain takes the bounds of the ties of some scores, which are positives or else negatives, among many of the other class.
func (t *tally[K]) countPlain(from, to []int, many int, positives bool) {
	var below, upTo int
	for i := range from {
		below += from[i]
		upTo += to[i]
	}
	wrong := below
	if positives {
		wrong = many*len(from) - upTo
	}
	t.exact.AddTotals(uint64(wrong), uint64(upTo-below), 0, 0)
	t.wrong.Add(float64(wrong))
	t.tied.Add(float64(upTo - below))
}

// counts returns nil if the weights are so large or small that their products need scaling.
func (t *tally[K]) counts() *Counts {
	mass := state.Mass{Pos: t.mass[1].Value(), Neg: t.mass[0].Value()}
	if !t.weighted {
		counter := state.NewPairCounter(mass, true)
		counter.Merge(&t.exact)
		return &Counts{counter.Pairs(), mass}
	}
	inRange := min(mass.Pos, mass.Neg) > 1e-100 && max(mass.Pos, mass.Neg) < 1e100
	if !inRange {
		return nil
	}
	all := float64(mass.Pos * mass.Neg)
	tied := min(t.tied.Value(), all)
	return &Counts{state.Pairs{Right: max(all-t.wrong.Value()-tied, 0), Tied: tied, All: all}, mass}
}
