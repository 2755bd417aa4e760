package metric

import "math"

// OverQuantiles reads up to n bins of equal weight, from the highest down. Each is
// a Cut whose Score is the mean of its rows'. A score falls in bin floor(n·b/W), where
// b is the weight below it and W all weight, so tied rows stay together. Bins with no
// weight are left out, and the metric is undefined if all are.
func OverQuantiles(n int, value func(bins []Cut, total Mass) Value) CollectCuts {
	return CollectCuts{
		Collect: func(dst, cuts []Cut, total Mass) []Cut {
			first := len(dst)
			for _, c := range cuts {
				c.Rows = binOfShare(total.Total()-c.Above.Total()-c.At.Total(), total.Total(), n)
				if c.At.Total() > 0 {
					dst = joinQuantile(dst, first, c)
				}
			}
			return dst
		},
		Value: func(parts []Cut, total Mass) Value {
			var bins []Cut
			for _, part := range parts {
				bins = joinQuantile(bins, 0, part)
			}
			if len(bins) == 0 {
				return Undefined(noWeight)
			}
			return value(bins, total)
		},
	}
}

// binOfShare returns which of n bins a score falls in, given the weight below it.
func binOfShare(below, total float64, n int) int64 {
	// The slack keeps rounding in a sum of weights from moving a row that starts a bin.
	return int64(math.Min((max(below, 0)/total+1e-13)*float64(n), float64(n-1)))
}

// joinQuantile adds a part of a bin to the last of bins[first:], or starts the next bin with it.
// While they are gathered, a part has its bin's number as its Rows.
func joinQuantile(bins []Cut, first int, part Cut) []Cut {
	if len(bins) == first || bins[len(bins)-1].Rows != part.Rows {
		return append(bins, part)
	}
	bin := &bins[len(bins)-1]
	bin.At = Mass{Pos: bin.At.Pos + part.At.Pos, Neg: bin.At.Neg + part.At.Neg}
	share := part.At.Total() / bin.At.Total()
	bin.Score = math.Min(bin.Score, bin.Score+(float64(share*part.Score)-float64(share*bin.Score)))
	return bins
}
