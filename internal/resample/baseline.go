package resample

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/metric"
)

// A Baseline is what comparing with some other rows needs of them.
type Baseline struct {
	results  []int // for each result that is compared, the baseline's own, or -1
	parts    []report.Part
	noScores string // why there are none to compare, if so

	mu      sync.Mutex
	bySlice map[string]*basePart
}

type basePart struct {
	rows   int64
	values []metric.Value
	knives []blocks.Jackknife
	scores report.Scores
	seen   atomic.Bool
}

// ReadBaseline reads a set by block. It is to be compared with the results of another plan, which has no other metrics but drifts.
// noScores says why drifts cannot be read, or is "".
func ReadBaseline(ctx context.Context, r *report.Reporter, s *fill.Set, compared *plan.Plan, noScores string, threads int) (*Baseline, error) {
	b := &Baseline{noScores: noScores, bySlice: map[string]*basePart{}}
	if err := b.matchResults(r.Plan, compared); err != nil {
		return nil, err
	}
	if err := r.CheckRoomForSlices(len(s.Slices()), int64(8*blocks.Count*r.Results)); err != nil {
		return nil, err
	}
	r.ByBlock = func(part *report.Part, s *fill.Set, knives []blocks.Jackknife, _ state.Resources) error {
		own := &basePart{rows: part.Rows, values: part.Values, knives: slices.Clone(knives), scores: r.ScoresOf(s)}
		for i := range own.knives {
			own.knives[i].Shifts = slices.Clone(knives[i].Shifts)
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		b.bySlice[sliceKey(part)] = own
		return nil
	}
	var err error
	b.parts, _, err = r.Report(ctx, s, threads)
	return b, err
}

// matchResults goes by the models' names, unless each side has just one.
func (b *Baseline) matchResults(own, compared *plan.Plan) error {
	var names []string
	for _, m := range own.Models {
		names = append(names, m.Name)
	}
	for _, spec := range compared.Specs {
		at := slices.IndexFunc(own.Specs, func(s *metric.Spec) bool { return s.Text == spec.Text })
		for _, m := range compared.Models {
			model := slices.Index(names, m.Name)
			if len(names) == 1 && len(compared.Models) == 1 {
				model = 0
			}
			switch {
			case model < 0:
				return fmt.Errorf("the baseline has no model %s, but %s; each model is tested against itself, so give both the same --pred",
					suggest.Quote(m.Name), suggest.List(names))
			case at < 0:
				b.results = append(b.results, -1)
			default:
				b.results = append(b.results, at*len(names)+model)
			}
		}
	}
	return nil
}

// compare returns the baseline's own of a part's result, or nil, and the variance of their difference.
func (b *Baseline) compare(part *report.Part, result int, j *blocks.Jackknife) (*Base, float64) {
	base := b.baseOf(part, result)
	if base == nil {
		return nil, math.NaN()
	}
	return base, j.VarianceFrom(&b.bySlice[sliceKey(part)].knives[b.results[result]])
}

func (b *Baseline) baseOf(part *report.Part, result int) *Base {
	own := b.bySlice[sliceKey(part)]
	at := b.results[result]
	if own == nil || at < 0 {
		return nil
	}
	own.seen.Store(true)
	base := &own.knives[at]
	return &Base{Value: own.values[at], Rows: own.rows, Variance: base.Variance(), Units: base.Units}
}

func (b *Baseline) scores(part *report.Part, result int) (*scores.Scores, string) {
	own := b.bySlice[sliceKey(part)]
	switch {
	case b.noScores != "":
		return nil, b.noScores
	case own == nil:
		return nil, "the baseline has no rows of this slice"
	}
	return own.scores[b.results[result]], ""
}

// Unmatched returns how many of its slices, of those with at least so many rows, were not compared.
func (b *Baseline) Unmatched(minRows int64) (slices int) {
	for key, own := range b.bySlice {
		if key != "" && !own.seen.Load() && own.rows >= minRows {
			slices++
		}
	}
	return slices
}

// Parts returns the baseline's, with the values numbered as the compared results are.
func (b *Baseline) Parts() []report.Part {
	parts := slices.Clone(b.parts)
	for i := range parts {
		parts[i].Values = make([]metric.Value, len(b.results))
		for result, at := range b.results {
			if at >= 0 {
				parts[i].Values[result] = b.parts[i].Values[at]
			}
		}
	}
	return parts
}
