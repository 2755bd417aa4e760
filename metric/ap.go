package metric

import "errors"

func init() {
	register(Def{
		Name:    "ap",
		Summary: "Average precision, as scikit-learn defines it.",
		Help:    "The sum, over distinct scores, of the gain in recall times the precision there. Needs both classes.",
		Better:  Higher,
		Range:   unitRange,
		Needs:   Needs{Label: Soft, Score: Ordered},
		Options: []Option{eachClassOption},
		Read:    SumOverCuts(averagePrecision),
		Bind:    bindEachClass,
	})
}

var eachClassOption = Option{
	Name:    "multi",
	Choices: []string{"ovr"},
	Help:    "With a score per class, or a multi-label target: the plain mean of each class's value against the rest. Needs weight in every class.",
}

func bindEachClass(s *Spec) error {
	if !s.Typed("multi") {
		return nil
	}
	if s.Typed("column") {
		return errors.New("multi reads every score column; remove column")
	}
	s.Label = Binary
	s.EachClass = true
	s.EachLabel = true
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
