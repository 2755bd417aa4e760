package metric

import "math"

func init() {
	register(Def{
		Name:    "ece",
		Family:  ofProbabilities,
		Summary: "Expected calibration error over bins of the scores.",
		Help:    "The weighted mean, over bins, of |mean label - mean score|.",
		Better:  Lower,
		Range:   unitRange,
		Biased:  true,
		Options: []Option{binsOption("10"), {
			Name:    "binning",
			Choices: []string{"width", "quantile"},
			Default: "width",
			Help: "`quantile` makes bins of equal weight, which is what a low click rate needs: a score falls in bin floor(N·b/W), " +
				"with b the weight below it and W all weight. It keeps every score.",
		}},
		Needs: Needs{Label: Binary, Score: Probability},
		Bind: func(s *Spec) error {
			s.Read = OverBins{Binning: Binning{Bins: s.Int("bins")}, ScoreSums: true, Value: ece}
			if s.Option("binning") == "quantile" {
				s.Read = OverQuantiles(s.Int("bins"), quantileECE)
			}
			return nil
		},
	})
}

func ece(bins *Bins) Value {
	gap := sumOver(bins.Up(), func(b Bin) float64 { return math.Abs(b.Pos - b.ScoreSum) })
	return ratio(gap, bins.Total.Total(), noWeight)
}

func quantileECE(bins []Cut, total Mass) Value {
	gap := 0.0
	for _, b := range bins {
		gap += math.Abs(b.At.Pos - float64(b.Score*b.At.Total()))
	}
	return Value{Number: gap / total.Total()}
}
