package running

import (
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// A tally holds each class as a few sorted levels, each at least twice as long as the next. New scores are sorted,
// counted against the levels of the other class, and made a level. So a score is merged about log(steps) times.
type tally struct {
	store  *spill.Store
	levels [2][]*level // by class
	mass   [2]kernel.Sum

	// The pairs whose negative scores higher, and those that tie: exactly while no score has a weight, and as floats.
	exact       state.PairCounter
	wrong, tied kernel.Sum
	weighted    bool
}

// sortingBytes is the most memory that a score takes while it is sorted.
const sortingBytes = 64

// add reports false, and is then of no use, if the scores cannot be read or do not fit.
func (t *tally) add(more *scores.Scores, resources state.Resources) bool {
	if int64(more.Len()) > resources.Store.Work(1)/sortingBytes {
		return false
	}
	given := unsorted.Get().(*[2]sorter)
	defer unsorted.Put(given)
	given[0].reset()
	given[1].reset()
	err := more.Each(func(class int, scores, weights []float64) { given[class].add(scores, weights) })
	if err != nil {
		return false
	}
	var fresh [2]*level
	for class := range fresh {
		fresh[class] = given[class].sorted(t.store)
		if fresh[class] == nil {
			return false
		}
		t.mass[class].Add(fresh[class].below(len(fresh[class].keys)))
		t.weighted = t.weighted || fresh[class].weights != nil
	}
	return t.enter(fresh, min(resources.Threads, 1+more.Len()/state.RowsPerThread))
}

// enter counts the pairs that new levels make and, at the same time, merges them with the old.
func (t *tally) enter(fresh [2]*level, threads int) bool {
	old := t.levels
	parallel.Spans(threads, 2, 1, func(task, _ int) {
		if task == 0 {
			t.levels = [2][]*level{withLevel(old[0], fresh[0], t.store), withLevel(old[1], fresh[1], t.store)}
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
	return t.levels[0] != nil && t.levels[1] != nil
}

// withLevel leaves the given list as it is. It returns nil if there is no room.
func withLevel(levels []*level, last *level, store *spill.Store) []*level {
	for len(levels) > 0 && len(levels[len(levels)-1].keys) <= 2*len(last.keys) {
		last = merged(levels[len(levels)-1], last, store)
		if last == nil {
			return nil
		}
		levels = levels[:len(levels)-1]
	}
	return append(slices.Clip(levels), last)
}

// count adds the pairs of two levels. It looks up the shorter in the longer.
func (t *tally) count(positives, negatives *level) {
	few, many := positives, negatives
	if len(few.keys) > len(many.keys) {
		few, many = many, few
	}
	all := many.below(len(many.keys))
	plain := few.weights == nil && many.weights == nil
	lookUp(few.keys, many.keys, func(first int, from, to []int) {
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
func (t *tally) countPlain(from, to []int, many int, positives bool) {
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
func (t *tally) counts() *Counts {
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
