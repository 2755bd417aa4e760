package metric

import (
	"errors"

	"github.com/assay-eval/assay/internal/state"
)

// maxThresholds is the last count at which float32 still tells the bins apart.
const maxThresholds = 1<<24 - 1

func init() {
	register(Def{
		Name:    "auc",
		Summary: "Area under the ROC curve; exact unless bins are asked for.",
		Help: "The weighted share of positive-negative pairs in which the positive scores higher, a tie counting half. Needs both classes. " +
			"With `bins` or `thresholds`, scores must be from 0 to 1, rows of one bin tie and memory is fixed; " +
			"the exact value is then within the detail `error_bound` of the result.",
		Better: Higher,
		Options: []Option{
			binsOption(""),
			{Name: "thresholds", Min: 1, Max: maxThresholds, Whole: true,
				Help: "Paddle's AUC operator: with T thresholds, a score p falls in bin floor(p·T), computed in float32."},
		},
		Needs: Needs{Label: Soft, Score: Ordered},
		Read:  OverPairs(auc),
		Bind:  bindAUC,
	})
	register(Def{
		Name:    "last-column-auc",
		Summary: "Paddle's evaluator of that name: `auc:thresholds=16777215`.",
		Help:    "Paddle takes every class but 0 as positive; `labels=sign` does the same. Details: `error_bound`.",
		Better:  Higher,
		Needs:   Needs{Label: Soft, Score: Probability},
		Read:    OverBins{Binning: Binning{Bins: maxThresholds + 1, Thresholds: true}, Value: binnedAUC},
	})
}

func binsOption(byDefault string) Option {
	return Option{Name: "bins", Min: 1, Max: state.MaxBins, Whole: true, Default: byDefault,
		Help: "With N bins, a score p falls in bin min(floor(p·N), N-1)."}
}

func bindAUC(s *Spec) error {
	switch {
	case s.Typed("bins") && s.Typed("thresholds"):
		return errors.New("bins and thresholds are two ways to bin; keep one")
	case s.Typed("bins"):
		s.Score, s.Read = Probability, OverBins{Binning: Binning{Bins: s.Int("bins")}, Value: binnedAUC}
	case s.Typed("thresholds"):
		s.Score, s.Read = Probability, OverBins{Binning: Binning{Bins: s.Int("thresholds") + 1, Thresholds: true}, Value: binnedAUC}
	}
	return nil
}

func auc(p Pairs) float64 { return (p.Right + p.Tied/2) / p.All }

func binnedAUC(bins *Bins) Value {
	if reason := NeedBothClasses(bins.Total); reason != "" {
		return Undefined(reason)
	}
	// A pair in one bin counts half, and its true share is 0, a half or 1.
	p := bins.Pairs()
	return Value{Number: auc(p), Details: map[string]any{"error_bound": p.Tied / 2 / p.All}}
}
