package metric

import "math"

func init() {
	register(Def{
		Name:    "ks",
		Family:  ofOrder,
		Summary: "Largest gap between the score distributions of the two classes.",
		Help:    "The Kolmogorov-Smirnov statistic: the largest |TPR - FPR| over all thresholds. Needs both classes.",
		Better:  Higher,
		Range:   unitRange,
		Biased:  true,
		Needs:   Needs{Label: Binary, Score: Ordered},
		Read:    MaxOverCuts(ks),
	})
}

// ks looks on both sides of each cut: TPR - FPR only falls between cuts, so it
// is least just before one and greatest just after.
func ks(cuts []Cut, total Mass) float64 {
	gap := 0.0
	for i := range cuts {
		at, above := cuts[i].At, cuts[i].Above
		before := above.Pos/total.Pos - above.Neg/total.Neg
		after := (above.Pos+at.Pos)/total.Pos - (above.Neg+at.Neg)/total.Neg
		gap = max(gap, math.Abs(before), math.Abs(after))
	}
	return gap
}
