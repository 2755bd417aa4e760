package metric

import (
	"math"
	"sort"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	register(Def{
		Name:    "bucket_error",
		Family:  ofProbabilities,
		Summary: "Paddle's relative calibration error over spans of bins.",
		Help: "Walks the bins upward, gathering them into a span. A span is dropped once it is wider than 0.01, and closed once the " +
			"relative standard error of its expected click rate is below 0.05. A closed span scores |actual / expected clicks - 1|, " +
			"where a row is expected to click at its bin's lower edge. The value is the weighted mean over closed spans, " +
			"or 0 with a notice if none closed.",
		Better:  Lower,
		Range:   notNegative,
		Biased:  true,
		Options: []Option{binsOption("1000000")},
		Needs:   Needs{Label: Binary, Score: Probability},
		Bind: func(s *Spec) error {
			n := s.Int("bins")
			s.Read = OverBins{Binning: Binning{Bins: n}, Value: func(bins *Bins) Value { return bucketError(bins, n) }}
			return nil
		},
	})
}

const (
	spanWidth     = 0.01
	spanPrecision = 0.05
)

func bucketError(bins *Bins, n int) Value {
	if bins.Total.Total() == 0 {
		return Undefined(noWeight)
	}
	rate := func(bin int) float64 { return float64(bin) / float64(n) }
	var (
		anchor                  int // the open span's first bin
		shows, clicks, expected kernel.Sum
		errorSum, closedShows   kernel.Sum
	)
	open := func(at int) {
		anchor = at
		shows = kernel.Sum{}
		clicks = kernel.Sum{}
		expected = kernel.Sum{}
	}
	for bin := range bins.Up() {
		// Empty bins cannot close a span, but they do drop it and anchor the next.
		for rate(bin.Index)-rate(anchor) > spanWidth {
			firstBeyond := sort.Search(bin.Index, func(i int) bool { return rate(i)-rate(anchor) > spanWidth })
			open(firstBeyond)
		}
		shows.Add(bin.Total())
		clicks.Add(bin.Pos)
		expected.Add(float64(rate(bin.Index) * bin.Total()))
		w := shows.Value()
		e := expected.Value() / w
		if e > 0 && math.Sqrt((1-e)/(e*w)) < spanPrecision {
			errorSum.Add(float64(math.Abs(clicks.Value()/w/e-1) * w))
			closedShows.Add(w)
			open(bin.Index + 1)
		}
	}
	if closedShows.Value() == 0 {
		return Value{Notices: []string{"no span of scores holds enough rows to be measured, " +
			"so the 0 says nothing about calibration; use more rows, or ece"}}
	}
	return Value{Number: errorSum.Value() / closedShows.Value()}
}
