package metric

func init() {
	register(Def{
		Name:    "ap",
		Summary: "Average precision, as scikit-learn defines it.",
		Help:    "The sum, over distinct scores, of the gain in recall times the precision there. Needs both classes.",
		Better:  Higher,
		Needs:   Needs{Label: Soft, Score: Ordered},
		Read:    SumOverCuts(averagePrecision),
	})
}

func averagePrecision(cuts []Cut, total Mass) float64 {
	sum := 0.0
	for i := range cuts {
		at, above := cuts[i].At, cuts[i].Above
		sum += float64(at.Pos * ((above.Pos + at.Pos) / (above.Total() + at.Total())))
	}
	return sum / total.Pos
}
