package metric

import "math"

func init() {
	register(Def{
		Name:    "ece",
		Summary: "Expected calibration error over bins of equal width.",
		Help:    "The weighted mean, over bins, of |mean label - mean score|.",
		Better:  Lower,
		Options: []Option{binsOption("10")},
		Needs:   Needs{Label: Binary, Score: Probability},
		Bind: func(s *Spec) error {
			s.Read = OverBins{Binning: Binning{Bins: s.Int("bins")}, ScoreSums: true, Value: ece}
			return nil
		},
	})
}

func ece(bins *Bins) Value {
	gap := sumOver(bins.Up(), func(b Bin) float64 { return math.Abs(b.Pos - b.ScoreSum) })
	return ratio(gap, bins.Total.Total(), noWeight)
}
