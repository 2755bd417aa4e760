package metric

import (
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/state"
)

var averages = []string{"macro", "micro", "weighted"}

// A rate is a numerator and a denominator of one class.
type rate func(Outcome) (float64, float64)

func precision(c Outcome) (float64, float64) { return c.TP, c.TP + c.FP }
func recall(c Outcome) (float64, float64)    { return c.TP, c.TP + c.FN }
func f1(c Outcome) (float64, float64)        { return 2 * c.TP, 2*c.TP + c.FP + c.FN }

func init() {
	class := Option{Name: "class", Max: state.MaxScoreColumns - 1, Whole: true, Help: "Report on this class alone, counted from 0."}
	for _, m := range []struct {
		name, summary string
		rate          rate
	}{
		{"precision", "Share of a class's predictions that are right.", precision},
		{"recall", "Share of a class's rows that are predicted as it.", recall},
		{"f1", "Harmonic mean of a class's precision and recall.", f1},
	} {
		register(Def{
			Name:    m.name,
			Summary: m.summary,
			Help: "As in scikit-learn. The default is class 1 for one label of two classes, and else the macro average. " +
				"A class whose denominator is 0 scores 0, with a notice.",
			Better: Higher,
			Options: []Option{class, {Name: "average", Choices: averages,
				Help: "The plain mean over all classes, seen or not; the rate of their pooled counts; or the mean weighted by each class's rows."},
				thresholdOption},
			Needs: classNeeds,
			Bind: func(s *Spec) error {
				if s.Typed("class") && s.Typed("average") {
					return errors.New("class and average do not go together; keep one")
				}
				return bindClass(s, func(o *Outcomes) Value { return m.rate.averaged(o, s) })
			},
		})
	}
	register(Def{
		Name:    "precision_recall",
		Summary: "Paddle's summary of precision, recall and F1.",
		Help: "A precision or recall of 0/0 is 1, and F1 is their harmonic mean, or 0 if both are 0. Details: `macro_precision`, `macro_recall`, " +
			"`macro_f1` (of those two; the value), `micro_precision`, `micro_recall` and `micro_f1`. With `class`: `precision`, `recall` and `f1` (the value).",
		Better:  Higher,
		Options: []Option{class, thresholdOption},
		Needs:   classNeeds,
		Bind:    func(s *Spec) error { return bindClass(s, func(o *Outcomes) Value { return paddleSummary(o, s) }) },
	})
}

func bindClass(s *Spec, value func(*Outcomes) Value) error {
	f := overOutcomes(Decision{Threshold: s.Float("threshold")}, value)
	f.Class = s.Int("class")
	s.Read = f
	return nil
}

func (r rate) averaged(o *Outcomes, s *Spec) Value {
	classes, average := o.Class, s.Option("average")
	details := map[string]any{}
	switch {
	case s.Typed("class"):
		classes = classes[s.Int("class"):][:1]
	case average == "micro":
		classes = []Outcome{pooled(classes)}
	case average == "" && len(classes) == 2 && !o.MultiLabel:
		classes, details["class"] = classes[1:], int64(1)
	case average == "":
		details["average"] = "macro"
	}
	var sum, total float64
	zeros := 0
	for _, c := range classes {
		weight := 1.0
		if average == "weighted" {
			weight = c.TP + c.FN
		}
		if a, b := r(c); b > 0 {
			sum += float64(weight * (a / b))
		} else {
			zeros++
		}
		total += weight
	}
	v := Value{Details: details}
	if total > 0 {
		v.Number = sum / total
	}
	if zeros > 0 || total == 0 {
		v.Notices = []string{fmt.Sprintf("the denominator is 0 for %d of %d classes, never predicted or never present; that counts as 0", max(zeros, 1), len(classes))}
	}
	return v
}

func paddleSummary(o *Outcomes, s *Spec) Value {
	details := map[string]any{}
	// summarise records the plain means over some classes.
	summarise := func(prefix string, classes []Outcome) float64 {
		var p, r float64
		for _, c := range classes {
			p, r = p+oneIfEmpty(precision(c)), r+oneIfEmpty(recall(c))
		}
		p, r = p/float64(len(classes)), r/float64(len(classes))
		f := 0.0
		if p+r > 0 {
			f = 2 * p * r / (p + r)
		}
		details[prefix+"precision"], details[prefix+"recall"], details[prefix+"f1"] = p, r, f
		return f
	}
	if s.Typed("class") {
		return Value{Number: summarise("", o.Class[s.Int("class"):][:1]), Details: details}
	}
	summarise("micro_", []Outcome{pooled(o.Class)})
	return Value{Number: summarise("macro_", o.Class), Details: details}
}

func oneIfEmpty(a, b float64) float64 {
	if b == 0 {
		return 1
	}
	return a / b
}
