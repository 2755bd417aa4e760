package assay

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/plan"
)

// An Uncertainty says how far a result would move on another sample: its Method,
// its Variance, the DeltaVariance of its difference from the first model's, the
// Degrees of freedom (0 for the normal distribution), and a Notice if it is doubtful.
// A variance that cannot be estimated is NaN. Package compare makes intervals and tests of it.
type Uncertainty = plan.Uncertainty

// MaxReplicates is the most that a bootstrap may have.
const MaxReplicates = 100_000

// ReportWithUncertainty is Report, with an Uncertainty for each result. It needs
// Config.KeepRows. What a bootstrap draws depends only on the seed and on each
// row's group id or, without groups, its place among the rows.
func (e *Evaluator) ReportWithUncertainty(ctx context.Context, seed uint64, replicates int) (*Report, []Uncertainty, error) {
	sets, l := e.snapshot(false)
	switch {
	case !e.plan.KeepRows:
		return nil, nil, errors.New("intervals need the rows; make the evaluator with Config.KeepRows")
	case replicates < 2 || replicates > MaxReplicates:
		return nil, nil, fmt.Errorf("--replicates cannot be %d; give 2 to %d", replicates, MaxReplicates)
	case l.grouped && l.ungrouped:
		return nil, nil, errMixedGroups
	}
	report, err := e.report(ctx, e.plan, sets[0], l)
	if err != nil {
		return nil, nil, err
	}
	all, err := e.plan.Uncertainties(ctx, sets[0], plan.Resampling{Seed: seed, Replicates: replicates}, l.negative == "-1", e.threads)
	return report, all, err
}

var errKeptRows = errors.New("the rows that intervals keep cannot be saved or scattered; leave out --ci, or the saving")

// checkRoom refuses more rows than intervals have memory for, since those do not spill.
func (e *Evaluator) checkRoom(more int) error {
	if !e.plan.KeepRows {
		return nil
	}
	if rows := e.Rows() + int64(more); rows > min(e.plan.Store.Limit()/e.plan.KeptBytes(), 1<<31) {
		return fmt.Errorf("intervals keep every row in memory, and the first %d need --memory %dMiB; give %d bytes for each row, or take a sample of up to 2^31",
			rows, rows*e.plan.KeptBytes()>>20+1, e.plan.KeptBytes())
	}
	return nil
}
