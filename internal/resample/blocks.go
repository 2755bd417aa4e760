package resample

import (
	"context"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A BlockReader estimates from the blocks of each part, as a reporter reads it.
type BlockReader struct {
	reporter *report.Reporter
	grouped  bool
	baseline *Baseline // nil if the first model is

	mu      sync.Mutex
	bySlice map[string][]Uncertainty
}

// NewBlockReader has r read by block. grouped says that the rows had group ids. baseline may be nil.
func NewBlockReader(ctx context.Context, r *report.Reporter, grouped bool, baseline *Baseline) *BlockReader {
	b := &BlockReader{reporter: r, grouped: grouped, baseline: baseline, bySlice: map[string][]Uncertainty{}}
	r.ByBlock = func(part *report.Part, s *fill.Set, knives []blocks.Jackknife, resources state.Resources) error {
		b.estimate(part, knives)
		if baseline == nil {
			return nil
		}
		return r.ReadDrifts(ctx, s, part, resources, func(result int) (*scores.Scores, string) { return baseline.scores(part, result) })
	}
	return b
}

func (b *BlockReader) estimate(part *report.Part, knives []blocks.Jackknife) {
	all := make([]Uncertainty, len(knives))
	for i := range knives {
		j := &knives[i]
		u := &all[i]
		*u = Uncertainty{Method: Blocks, Variance: j.Variance(), Units: j.Units, Degrees: float64(j.Units - 1), Why: j.Why}
		u.AllUnits = j.Filled.Len()
		u.Trials = part.Values[i].Trials
		u.Plain = u.Trials > 0 && !j.Uneven && !b.grouped
		if b.baseline == nil {
			u.DeltaVariance = j.VarianceFrom(&knives[i-i%len(b.reporter.Models)])
		} else {
			u.Base, u.DeltaVariance = b.baseline.compare(part, i, j)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.bySlice[sliceKey(part)] = all
}

// Estimates returns those of the parts that were read.
func (b *BlockReader) Estimates(parts []report.Part) *Estimates {
	e := &Estimates{Specs: b.reporter.Specs, Models: len(b.reporter.Models), All: make([]Uncertainty, 0, len(parts)*b.reporter.Results)}
	for i := range parts {
		e.All = append(e.All, b.bySlice[sliceKey(&parts[i])]...)
	}
	return e
}

// sliceKey is a part's own, which for all rows no slice has.
func sliceKey(part *report.Part) string {
	if part.Slice.Values == nil {
		return ""
	}
	return "=" + part.Slice.Key
}

// Vanished returns a part with no rows for a slice that only the baseline has, so that it can be reported beside the others.
func (b *BlockReader) Vanished(name slicing.Name) report.Part {
	part := report.Part{Slice: name, Values: slices.Repeat([]metric.Value{metric.Undefined("only the baseline has rows of this slice")}, b.reporter.Results)}
	all := make([]Uncertainty, len(part.Values))
	for i := range all {
		all[i].Method = Blocks
		all[i].Base = b.baseline.baseOf(&part, i)
	}
	b.bySlice[sliceKey(&part)] = all
	return part
}
