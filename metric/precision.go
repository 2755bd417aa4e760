package metric

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/suggest"
)

// A rate is a numerator and a denominator of one class.
type rate func(Outcome) (float64, float64)

func precision(c Outcome) (float64, float64) { return c.TP, c.TP + c.FP }
func recall(c Outcome) (float64, float64)    { return c.TP, c.TP + c.FN }
func f1(c Outcome) (float64, float64)        { return 2 * c.TP, 2*c.TP + c.FP + c.FN }
func jaccard(c Outcome) (float64, float64)   { return c.TP, c.TP + c.FP + c.FN }

func fbeta(beta float64) rate {
	ofRecall := beta * beta / (1 + float64(beta*beta))
	ofPrecision := 1 / (1 + float64(beta*beta))
	return func(c Outcome) (float64, float64) {
		return c.TP, c.TP + float64(ofRecall*c.FN) + float64(ofPrecision*c.FP)
	}
}

func init() {
	class := Option{
		Name:  "class",
		Max:   state.MaxScoreColumns - 1,
		Whole: true,
		Help:  "Report on this class alone, counted from 0. Among predicted classes that are all numbers, it is the number itself.",
	}
	average := Option{
		Name:    "average",
		Choices: []string{"macro", "micro", "weighted", "samples"},
		Help: "The plain mean over the classes; the rate of their pooled counts; the mean weighted by each class's rows; " +
			"or, for a multi-label target, the mean of each row's own rate.",
	}
	absent := Option{
		Name:    "absent",
		Choices: []string{"zero", "skip"},
		Help: "Whether a class that is neither a label nor a prediction scores 0 in a mean, or is left out. " +
			"The default is `zero`, but `skip` for predicted classes.",
	}
	beta := &Option{Name: "b", Min: 1e-100, Max: 1e100, Required: true, Help: "How many times as much recall matters as precision."}
	for _, d := range []Def{
		{Name: "precision", Summary: "Share of a class's predictions that are right.", Bind: rate(precision).bindShare},
		{Name: "recall", Summary: "Share of a class's rows that are predicted as it.", Bind: rate(recall).bindShare},
		{Name: "f1", Summary: "Harmonic mean of a class's precision and recall.", Bind: rate(f1).bindScore},
		{Name: "jaccard", Summary: "Of the rows that are of a class or predicted as it, the share that are both.", Bind: rate(jaccard).bindShare},
		{
			Name:    "fbeta",
			Summary: "Harmonic mean of a class's precision and recall, in which recall weighs b².",
			At:      beta,
			Bind:    func(s *Spec) error { return fbeta(s.Float("b")).bindScore(s) },
		},
	} {
		d.Family = ofClasses
		d.Help = "As in scikit-learn. The default is the class that `--positive` names, or class 1 for one label of two classes, and else the macro average. " +
			"A class whose denominator is 0 scores 0, with a notice."
		d.Better = Higher
		d.Range = unitRange
		d.Options = []Option{class, average, absent, thresholdOption}
		d.Needs = classNeeds
		register(d)
	}
	register(Def{
		Name:    "precision_recall",
		Family:  ofClasses,
		Summary: "Paddle's summary of precision, recall and F1.",
		Help: "A precision or recall of 0/0 is 1, and F1 is their harmonic mean, or 0 if both are 0. Details: `macro_precision`, `macro_recall`, " +
			"`macro_f1` (of those two; the value), `micro_precision`, `micro_recall` and `micro_f1`. With `class`: `precision`, `recall` and `f1` (the value).",
		Better:  Higher,
		Range:   unitRange,
		Options: []Option{class, thresholdOption},
		Needs:   classNeeds,
		Bind:    func(s *Spec) error { return bindClass(s, func(o *Outcomes) Value { return paddleSummary(o, s) }) },
	})
}

// bindShare is for a rate whose denominator counts rows, and bindScore for any other.
func (r rate) bindShare(s *Spec) error { return r.bind(s, true) }
func (r rate) bindScore(s *Spec) error { return r.bind(s, false) }

func (r rate) bind(s *Spec, plainShare bool) error {
	if s.Typed("class") && s.Typed("average") {
		return errors.New("class and average do not go together; keep one")
	}
	if s.Option("average") == "samples" {
		s.OnlyMultiLabel = true
		s.Read = r.overSamples(s.Def.Name+s.Option("b"), s.Float("threshold"))
		return nil
	}
	return bindClass(s, func(o *Outcomes) Value { return r.averaged(o, s, plainShare) })
}

func bindClass(s *Spec, value func(*Outcomes) Value) error {
	f := overOutcomes(Decision{Threshold: s.Float("threshold")}, value)
	if !s.PredictedClasses { // Those are not known yet.
		f.Class = s.Int("class")
	}
	s.Read = f
	return nil
}

// typedClass returns the outcome of the class that the option names, which is empty if there is none such.
func typedClass(o *Outcomes, s *Spec) []Outcome {
	i := s.Int("class")
	if o.Names != nil && !slices.ContainsFunc(o.Names, isWord) {
		i = slices.Index(o.Names, strconv.Itoa(i))
	}
	if i < 0 || i >= len(o.Class) {
		return []Outcome{{}}
	}
	return o.Class[i : i+1]
}

func isWord(name string) bool {
	_, isNumber := number.Parse(name)
	return !isNumber
}

func isAbsent(c Outcome) bool { return c.TP+c.FP+c.FN == 0 }

// positiveClass returns the one that was named, or else the second of two, or else -1.
func positiveClass(o *Outcomes) int {
	if o.Positive < 0 && len(o.Class) == 2 && !o.MultiLabel {
		return 1
	}
	return o.Positive
}

// chosenClasses returns those that a rate is the mean of, and notes in v any choice that was made for the user.
func chosenClasses(o *Outcomes, s *Spec, v *Value) []Outcome {
	average := s.Option("average")
	positive := positiveClass(o)
	switch {
	case s.Typed("class"):
		return typedClass(o, s)
	case average == "micro":
		return []Outcome{pooled(o.Class)}
	case average == "" && positive >= 0:
		notePositive(o, positive, v, ", or add :average=macro")
		return o.Class[positive : positive+1]
	case average == "":
		v.Details["average"] = "macro"
	}
	seen := slices.DeleteFunc(slices.Clone(o.Class), isAbsent)
	absent := s.Option("absent")
	skipByDefault := absent == "" && s.PredictedClasses
	if absent == "skip" || skipByDefault {
		return seen
	}
	if len(seen) < len(o.Class) && average != "weighted" && !s.Typed("absent") {
		v.Notices = append(v.Notices, fmt.Sprintf(
			"%d of %d classes are neither a label nor a prediction, and count as 0; to leave them out of the mean, add :absent=skip",
			len(o.Class)-len(seen), len(o.Class)))
	}
	return o.Class
}

func notePositive(o *Outcomes, positive int, v *Value, otherCure string) {
	if o.Names == nil {
		v.Details["class"] = int64(positive)
		return
	}
	name := o.Names[positive]
	v.Details["positive"] = name
	if o.Positive < 0 && name != "1" {
		v.Notices = append(v.Notices, fmt.Sprintf(
			"this is the value of %s, the second of two classes; name the one that is meant with --positive%s",
			suggest.Quote(name), otherCure))
	}
}

// averaged is the mean of the rate over the chosen classes. plainShare says that its denominator counts rows.
func (r rate) averaged(o *Outcomes, s *Spec, plainShare bool) Value {
	v := Value{Details: map[string]any{}}
	classes := chosenClasses(o, s, &v)
	average := s.Option("average")
	var sum, total float64
	zeros := 0
	for _, c := range classes {
		weight := 1.0
		if average == "weighted" {
			weight = c.TP + c.FN
		}
		numerator, denominator := r(c)
		if denominator > 0 {
			sum += float64(weight * (numerator / denominator))
		} else {
			zeros++
		}
		total += weight
	}
	if total > 0 {
		v.Number = sum / total
	}
	if zeros > 0 || total == 0 {
		v.Notices = append(v.Notices, fmt.Sprintf(
			"the denominator is 0 for %d of %d classes, never predicted or never present; that counts as 0",
			max(zeros, 1), max(len(classes), 1)))
	}
	pooledLabels := average == "micro" && o.MultiLabel // Those of one row are not independent.
	if plainShare && len(classes) == 1 && !pooledLabels {
		_, v.Trials = r(classes[0])
	}
	return v
}

func paddleSummary(o *Outcomes, s *Spec) Value {
	details := map[string]any{}
	// summarise records the plain means over some classes.
	summarise := func(prefix string, classes []Outcome) float64 {
		var p, r float64
		for _, c := range classes {
			p += oneIfEmpty(precision(c))
			r += oneIfEmpty(recall(c))
		}
		p /= float64(len(classes))
		r /= float64(len(classes))
		f := 0.0
		if p+r > 0 {
			f = 2 * p * r / (p + r)
		}
		details[prefix+"precision"] = p
		details[prefix+"recall"] = r
		details[prefix+"f1"] = f
		return f
	}
	if s.Typed("class") {
		classF1 := summarise("", typedClass(o, s))
		return Value{Number: classF1, Details: details}
	}
	classes := o.Class
	if s.PredictedClasses {
		classes = slices.DeleteFunc(slices.Clone(classes), isAbsent)
	}
	summarise("micro_", []Outcome{pooled(o.Class)})
	macroF1 := summarise("macro_", classes)
	return Value{Number: macroF1, Details: details}
}

func oneIfEmpty(a, b float64) float64 {
	if b == 0 {
		return 1
	}
	return a / b
}
