package metric

import (
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

var thresholdOption = Option{
	Name:    "threshold",
	Min:     -math.MaxFloat64,
	Max:     math.MaxFloat64,
	Default: "0.5",
	Help: "With one score column or a multi-label target, a class is predicted if its score is at least this. " +
		"Otherwise the first largest score wins.",
}

var (
	classNeeds    = Needs{Label: Class, Score: Ordered, AllScores: true, MultiLabel: true, PartlyLabelled: true}
	oneLabelNeeds = Needs{Label: Class, Score: Ordered, AllScores: true, PartlyLabelled: true}
)

// overOutcomes is undefined without weight, and else value.
func overOutcomes(d Decision, value func(*Outcomes) Value) OverOutcomes {
	return OverOutcomes{Decision: d, Value: func(o *Outcomes) Value {
		if o.Weight == 0 {
			return Undefined(noWeight)
		}
		return value(o)
	}}
}

// byThreshold binds a metric whose only option is the threshold.
func byThreshold(value func(*Outcomes) Value) func(*Spec) error {
	return func(s *Spec) error {
		s.Read = overOutcomes(Decision{Threshold: s.Float("threshold")}, value)
		return nil
	}
}

func init() {
	options := []Option{thresholdOption}
	sequences := classNeeds
	sequences.Group = true
	register(Def{
		Name:    "seq_classification_error",
		Family:  ofClasses,
		Summary: "Share of groups that hold any wrong row.",
		Help:    "Each group is a sequence and counts once. A row of weight 0 is never wrong.",
		Better:  Lower, Range: unitRange, Options: options, Needs: sequences,
		Bind: func(s *Spec) error {
			wrong := bindWrongShare(s)
			s.Read = OverGroups{
				Totals:  sequenceTotals,
				Streams: true,
				Score:   wrong,
				Fold:    foldSequence,
				Mean:    func(t []float64) (_, _ float64) { return t[wrongSequences], t[allSequences] },
				Value: func(t []float64) Value {
					anyHasWeight := min(t[weightedSequences], 1)
					return ratio(t[wrongSequences], t[allSequences]*anyHasWeight, noWeight)
				},
			}
			return nil
		},
	})
	register(Def{
		Name:    "balanced_accuracy",
		Family:  ofClasses,
		Summary: "Plain mean of each class's recall.",
		Help:    "Classes that have no weight are left out, as in scikit-learn.",
		Better:  Higher, Range: unitRange, Options: options, Needs: oneLabelNeeds,
		Bind: byThreshold(balancedAccuracy),
	})
	register(Def{
		Name:    "mcc",
		Family:  ofClasses,
		Summary: "Matthews correlation between the true and the predicted class.",
		Help:    "From -1 to 1, for any number of classes. Undefined if all labels, or all predictions, are one class.",
		Better:  Higher, Range: Range{-1, 1}, Options: options, Needs: oneLabelNeeds,
		Bind: byThreshold(matthews),
	})
	register(Def{
		Name:    "confusion",
		Family:  ofClasses,
		Summary: "The confusion matrix, with accuracy as the value.",
		Help: "Details: `matrix`, the weight by true class (rows) and predicted class (columns). " +
			"For a multi-label target, one such matrix of two classes for each label.",
		Better: Higher, Range: unitRange, Options: options, Needs: classNeeds,
		Bind: func(s *Spec) error {
			s.Read = OverOutcomes{Decision: Decision{Threshold: s.Float("threshold")}, Matrix: true, Value: confusion}
			return nil
		},
	})
	register(Def{
		Name:    "classification_report",
		Family:  ofClasses,
		Summary: "Precision, recall, F1 and support of each class, with macro F1 as the value.",
		Help: "Details: the lists `precision`, `recall`, `f1` and `support` (a class's weight), in the order of `classes`; " +
			"`macro_` and `weighted_` means of the first three; and `accuracy`. A rate of 0/0 is 0. " +
			"The means leave out a class that is neither a label nor a prediction.",
		Better: Higher, Range: unitRange, Options: options, Needs: classNeeds,
		Bind: byThreshold(classificationReport),
	})
}

func pooled(classes []Outcome) (all Outcome) {
	for _, c := range classes {
		all = Outcome{TP: all.TP + c.TP, FP: all.FP + c.FP, FN: all.FN + c.FN, TN: all.TN + c.TN}
	}
	return all
}

// The totals of foldSequence.
const (
	wrongSequences = iota
	allSequences
	weightedSequences
	sequenceTotals
)

func foldSequence(g *Group, t []Total) {
	anyWrong := false
	g.Parts(func(part *Group) {
		for i, wrong := range part.Score {
			hasWeight := part.Weight == nil || part.Weight[i] > 0
			if wrong > 0 && hasWeight {
				anyWrong = true
				return
			}
		}
	})
	if anyWrong {
		t[wrongSequences].Add(1)
	}
	t[allSequences].Add(1)
	if g.MeanWeight() > 0 {
		t[weightedSequences].Add(1)
	}
}

func balancedAccuracy(o *Outcomes) Value {
	var sum, present float64
	for _, c := range o.Class {
		if c.TP+c.FN > 0 {
			sum += c.TP / (c.TP + c.FN)
			present++
		}
	}
	return Value{Number: sum / present}
}

// matthews adds up each class's covariance and variances against the rest, a form that cancels little.
func matthews(o *Outcomes) Value {
	var covariance, ofLabels, ofPredictions float64
	var labelled, predicted int
	for _, c := range o.Class {
		tp := c.TP / o.Weight
		fp := c.FP / o.Weight
		fn := c.FN / o.Weight
		tn := c.TN / o.Weight
		covariance += float64(tp*tn) - float64(fp*fn)
		ofLabels += float64((tp + fn) * (tn + fp))
		ofPredictions += float64((tp + fp) * (tn + fn))
		if c.TP+c.FN > 0 {
			labelled++
		}
		if c.TP+c.FP > 0 {
			predicted++
		}
	}
	if labelled < 2 || predicted < 2 {
		return Undefined("all labels, or all predictions, are of one class")
	}
	correlation := covariance / (math.Sqrt(ofLabels) * math.Sqrt(ofPredictions))
	return Value{Number: max(-1, min(correlation, 1))}
}

func confusion(o *Outcomes) Value {
	v := Undefined(noWeight)
	if o.Weight > 0 {
		v = rightShare(o)
	}
	v.Details = map[string]any{"matrix": o.Matrix}
	if o.Names != nil {
		v.Details["classes"] = o.Names
	}
	if o.MultiLabel {
		var matrices [][][]float64
		for _, c := range o.Class {
			matrices = append(matrices, [][]float64{{c.TN, c.FP}, {c.FN, c.TP}})
		}
		v.Details["matrix"] = matrices
	}
	return v
}

func classificationReport(o *Outcomes) Value {
	support := make([]float64, len(o.Class))
	present := make([]float64, len(o.Class))
	for i, c := range o.Class {
		support[i] = c.TP + c.FN
		present[i] = float64(kernel.Bit(!isAbsent(c)))
	}
	details := map[string]any{"support": support, "accuracy": rightShare(o).Number}
	for name, r := range map[string]rate{"precision": precision, "recall": recall, "f1": f1} {
		rates := make([]float64, len(o.Class))
		for i, c := range o.Class {
			numerator, denominator := r(c)
			rates[i] = numerator / (denominator + oneIfZero(denominator))
		}
		details[name] = rates
		details["macro_"+name] = weightedMean(rates, present)
		details["weighted_"+name] = weightedMean(rates, support)
	}
	if o.Names != nil {
		details["classes"] = o.Names
	}
	return Value{Number: details["macro_f1"].(float64), Details: details}
}

// weightedMean is 0 without weight.
func weightedMean(values, weights []float64) float64 {
	total := kernel.Total(weights, nil).Value()
	return kernel.Total(values, weights).Value() / (total + oneIfZero(total))
}
