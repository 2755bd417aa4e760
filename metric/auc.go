package metric

import (
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/totals"
)

// maxThresholds is the last count at which float32 still tells the bins apart.
const maxThresholds = 1<<24 - 1

func init() {
	register(Def{
		Name:    "auc",
		Family:  ofOrder,
		Summary: "Area under the ROC curve; exact unless bins are asked for.",
		Help: "The weighted share of positive-negative pairs in which the positive scores higher, a tie counting half. Needs both classes. " +
			"With `bins` or `thresholds`, scores must be from 0 to 1, rows of one bin tie and memory is fixed; " +
			"the exact value is then within the detail `error_bound` of the result.",
		Better: Higher,
		Range:  unitRange,
		Chance: 0.5,
		Options: []Option{
			binsOption(""),
			{
				Name:  "thresholds",
				Min:   1,
				Max:   maxThresholds,
				Whole: true,
				Help:  "Paddle's AUC operator: with T thresholds, a score p falls in bin floor(p·T), computed in float32.",
			},
			{
				Name: "max_fpr",
				Min:  1e-100,
				Max:  1,
				Help: "The area up to this false positive rate, rescaled as in scikit-learn so that chance is 0.5 and perfect is 1.",
			},
			{
				Name:    "multi",
				Choices: []string{"ovr", "ovo"},
				Help: "With a score per class: the plain mean of each class's AUC against the rest (also for a multi-label target), " +
					"or against each other class (Hand and Till). Needs weight in every class. A weighted pair of classes weighs both.",
			},
			classAverageOption,
		},
		Needs: Needs{Label: Soft, Score: Ordered},
		Read:  OverPairs(auc),
		Bind:  bindAUC,
	})
	register(Def{
		Name:    "auc_mu",
		Family:  ofClasses,
		Summary: "Mean AUC over all pairs of classes, by the difference of their scores.",
		Help: "For classes i and j, the AUC of p_i - p_j among the rows of those two (Kleiman and Page 2019). Needs weight in every class. " +
			"LightGBM takes raw scores: to match it, give those, and leave out `--logits`.",
		Better: Higher,
		Range:  unitRange,
		Chance: 0.5,
		Needs:  Needs{Label: Class, Score: Finite, AllScores: true},
		Read:   OverClassPairs{OneVsOne: true, Differences: true, Value: aucMu},
	})
	register(Def{
		Name:    "last-column-auc",
		Family:  ofOrder,
		Summary: "Paddle's evaluator of that name: `auc:thresholds=16777215`.",
		Help:    "Paddle takes every class but 0 as positive; `labels=sign` does the same. Details: `error_bound`.",
		Better:  Higher,
		Range:   unitRange,
		Chance:  0.5,
		Needs:   Needs{Label: Soft, Score: Probability},
		Read:    OverBins{Binning: Binning{Bins: maxThresholds + 1, Thresholds: true}, Value: binnedAUC},
		Bind:    bindLastColumn,
	})
}

func binsOption(byDefault string) Option {
	return Option{
		Name:    "bins",
		Min:     1,
		Max:     totals.MaxBins,
		Whole:   true,
		Default: byDefault,
		Help:    "With N bins, a score p falls in bin min(floor(p·N), N-1).",
	}
}

func bindAUC(s *Spec) error {
	var way string
	for _, name := range []string{"bins", "thresholds", "max_fpr", "multi"} {
		if !s.Typed(name) {
			continue
		}
		if way != "" {
			return fmt.Errorf("%s and %s do not go together; keep one", way, name)
		}
		way = name
	}
	if s.Typed("average") && way != "multi" {
		if way != "" {
			return fmt.Errorf("%s and average do not go together; keep one", way)
		}
		way = "multi"
	}
	if way != "" { // It overrides the thresholds that a tool's conventions may set.
		delete(s.defaults, "thresholds")
	}
	switch {
	case way == "bins":
		s.Score = Probability
		s.Read = OverBins{Binning: Binning{Bins: s.Int("bins")}, Value: binnedAUC}
	case s.Option("thresholds") != "":
		s.Score = Probability
		s.Read = OverBins{Binning: Binning{Bins: s.Int("thresholds") + 1, Thresholds: true}, Value: binnedAUC}
	case way == "max_fpr":
		s.Read = partialAUC(s.Float("max_fpr"))
	case way == "multi":
		if s.Typed("column") {
			return errors.New("multi reads every score column; remove column")
		}
		delete(s.defaults, "labels")
		oneVsOne := s.Option("multi") == "ovo"
		if s.Option("average") == "micro" && oneVsOne {
			return errors.New("average=micro pools each class against the rest; use multi=ovr")
		}
		if s.Option("average") == "micro" {
			return bindEachClass(s)
		}
		s.Needs = Needs{Label: Class, Score: Ordered, AllScores: true, MultiLabel: !oneVsOne}
		s.Read = OverClassPairs{OneVsOne: oneVsOne, Value: func(all []ClassPairs) Value { return meanAUC(all, s.Option("average") == "weighted") }}
	default:
		s.door = inner.To(marks{DeLong: true})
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

// partialAUC gives each positive the stretch of false positive rates up to limit
// over which it is found. Tied negatives find it gradually.
func partialAUC(limit float64) SumOverCuts {
	return func(cuts []Cut, total Mass) float64 {
		sum := 0.0
		for i := range cuts {
			left := max(limit-cuts[i].Above.Neg/total.Neg, 0)
			tied := cuts[i].At.Neg / total.Neg
			found := left - tied/2
			if tied > left {
				found = left / tied * left / 2
			}
			sum += float64(cuts[i].At.Pos * (1 + (found/limit-limit/2)/(1-limit/2)))
		}
		return sum / total.Pos / 2
	}
}

func meanAUC(all []ClassPairs, weighted bool) Value {
	var sum, total float64
	for _, p := range all {
		if reason := needEveryClass(p); reason != "" {
			return Undefined(reason)
		}
		weight := 1.0
		switch {
		case weighted && p.Against < 0:
			weight = p.Pos
		case weighted:
			weight = p.Total()
		}
		if p.Both() { // Otherwise the pair in the other order names the class that is absent.
			sum += float64(weight * auc(p.Pairs))
		}
		total += weight
	}
	return Value{Number: sum / total}
}

func aucMu(all []ClassPairs) Value {
	for _, p := range all {
		if p.Against >= 0 && p.Neg == 0 { // No pair in the other order would name it.
			return Undefined(fmt.Sprintf("no row of class %d has weight; every class is needed", p.Against))
		}
	}
	return meanAUC(all, false)
}

func needEveryClass(p ClassPairs) (reason string) {
	switch {
	case p.Both():
		return ""
	case p.Against < 0 && p.Total() == 0:
		return noWeight
	case p.Against < 0 && p.Pos > 0:
		return fmt.Sprintf("only rows of class %d have weight; every class is needed", p.Class)
	case p.Pos == 0:
		return fmt.Sprintf("no row of class %d has weight; every class is needed", p.Class)
	}
	return ""
}
