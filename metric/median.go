package metric

import "slices"

func init() {
	largestError := absoluteError
	largestError.Name = "largest error"
	largestError.Keep = KeepLargest
	register(Def{
		Name:    "max_error",
		Family:  ofAmounts,
		Summary: "Largest absolute error of a row with weight.",
		Help:    "With several targets, the largest of all.",
		Better:  Lower,
		Range:   notNegative,
		Biased:  true,
		Needs:   amountNeeds,
		Read: OverRows{Terms: []Term{largestError}, Value: func(weight float64, largest []float64) Value {
			if weight == 0 {
				return Undefined(noWeight)
			}
			return Value{Number: largest[0]}
		}},
		Bind: func(s *Spec) error {
			s.Combine = slices.Max
			return nil
		},
	})
	register(Def{
		Name:    "median_ae",
		Family:  ofAmounts,
		Summary: "Weighted median absolute error.",
		Help:    "Midway between two errors if half the weight lies on each side. It is exact, and so keeps every error. " + severalTargets,
		Better:  Lower,
		Range:   notNegative,
		Needs:   amountNeeds,
		Read:    CollectCuts{Score: absoluteError, Only: touchesMiddle, Collect: collectMiddle, Value: median},
	})
}

// touchesMiddle reports whether half of all weight is reached within some rows, or just before them.
func touchesMiddle(above, upTo, total Mass) bool {
	const slack = 1e-13 // for rounding in sums of weights
	return above.Pos/total.Pos <= 0.5+slack && upTo.Pos/total.Pos >= 0.5-slack
}

func collectMiddle(dst, cuts []Cut, total Mass) []Cut {
	for i := range cuts {
		c := &cuts[i]
		if c.At.Pos > 0 && touchesMiddle(c.Above, c.Taken(), total) {
			dst = append(dst, *c)
		}
	}
	return dst
}

func median(middle []Cut, _ Mass) Value {
	if len(middle) == 0 {
		return Undefined(noWeight)
	}
	high := middle[(len(middle)-1)/2].Score
	low := middle[len(middle)/2].Score
	return Value{Number: low + (high-low)/2}
}
