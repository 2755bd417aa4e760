package metric

import "errors"

func init() {
	register(Def{
		Name:    "ap",
		Family:  ofOrder,
		Summary: "Average precision, as scikit-learn defines it.",
		Help:    "The sum, over distinct scores, of the gain in recall times the precision there. Needs both classes.",
		Better:  Higher,
		Range:   unitRange,
		Needs:   Needs{Label: Soft, Score: Ordered},
		Options: []Option{eachClassOption, classAverageOption},
		Read:    SumOverCuts(averagePrecision),
		Bind:    bindEachClass,
	})
}

var eachClassOption = Option{
	Name:    "multi",
	Choices: []string{"ovr"},
	Help:    "With a score per class, or a multi-label target: the plain mean of each class's value against the rest. Needs weight in every class.",
}

var classAverageOption = Option{
	Name:    "average",
	Choices: []string{"macro", "weighted", "micro"},
	Help: "With `multi`, which it makes `ovr` if that is not set: the plain mean; the mean weighted by each class's rows; " +
		"or, for `ovr`, the value of one curve that pools the scores of all classes.",
}

func readsEachClass(s *Spec) bool { return s.Typed("multi") || s.Typed("average") }

func bindEachClass(s *Spec) error {
	if !readsEachClass(s) {
		return nil
	}
	if s.Typed("column") {
		return errors.New("multi reads every score column; remove column")
	}
	s.Label = Binary
	s.EachClass = true
	s.EachLabel = true
	switch s.Option("average") {
	case "micro":
		s.Pooled = true
	case "weighted":
		s.Beside = OverRows{Terms: []Term{labelTerm}, ByOrder: true, Value: func(_ float64, totals []float64) Value { return Value{Number: totals[0]} }}
		s.Combine = func(values []float64) float64 { return weightedMean(values[:len(values)/2], values[len(values)/2:]) }
	}
	return nil
}

func averagePrecision(cuts []Cut, total Mass) float64 {
	sum := 0.0
	for i := range cuts {
		at, above := cuts[i].At, cuts[i].Above
		sum += float64(at.Pos * ((above.Pos + at.Pos) / (above.Total() + at.Total())))
	}
	return sum / total.Pos
}
