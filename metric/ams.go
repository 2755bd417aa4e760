package metric

import (
	"math"
	"math/big"
)

func init() {
	register(Def{
		Name:    "ams",
		Family:  ofOrder,
		Summary: "Approximate median significance of the top share of rows.",
		Help: "With s and b the weight of positives and negatives among the top floor(r·n) rows, sqrt(2·((s+b+10)·ln(1+s/(b+10)) - s)). " +
			"A cut inside tied scores takes the same share of each. If that is no rows or all, the value is the best over all cuts " +
			"between two distinct scores, with the details `best_ratio` (the share of rows taken) and `threshold` (the lowest score taken).",
		Better: Higher,
		Range:  notNegative,
		Biased: true,
		At:     &Option{Name: "r", Max: 1, Required: true, Help: "The share of rows to take, as the decimal typed."},
		Needs:  Needs{Label: Binary, Score: Ordered},
		Bind: func(s *Spec) error {
			a := ams{share: new(big.Rat)}
			_, ok := a.share.SetString(s.Option("r"))
			if !ok { // an exponent too small to write out
				a.share.SetInt64(0)
			}
			s.Read = AtBestCut{Every: true, For: a.forRows}
			return nil
		},
	})
}

type ams struct{ share *big.Rat }

func (a ams) forRows(total Mass, rows int64) (Merit, func(*Cut) Value) {
	take := new(big.Int).Mul(a.share.Num(), big.NewInt(rows))
	take.Quo(take, a.share.Denom())
	n := take.Int64()
	switch {
	case total.Total() == 0:
		return undefinedAtAnyCut(noWeight)
	case n == 0 || n >= rows:
		return bestSignificance(rows)
	}
	holdsLastRow := func(c *Cut) (float64, bool) { return 0, c.RowsAbove < n && n <= c.RowsAbove+c.Rows }
	value := func(c *Cut) Value {
		shareOfTie := float64(n-c.RowsAbove) / float64(c.Rows)
		return Value{Number: significance(c, shareOfTie)}
	}
	return holdsLastRow, value
}

func bestSignificance(rows int64) (Merit, func(*Cut) Value) {
	merit := func(c *Cut) (float64, bool) {
		if c.RowsAbove+c.Rows == rows {
			return 0, false
		}
		// Without a positive, a cut cannot beat the one above, though rounding might say so.
		if c.At.Pos == 0 && c.RowsAbove > 0 {
			return 0, false
		}
		return significance(c, 1), true
	}
	return merit, func(c *Cut) Value {
		if c == nil {
			return Undefined("all scores are equal, so there is no cut between two of them")
		}
		taken := float64(c.RowsAbove+c.Rows) / float64(rows)
		return Value{Number: significance(c, 1), Details: map[string]any{"best_ratio": taken, "threshold": c.Score}}
	}
}

// significance takes the rows above a cut, and a share of those at it.
func significance(c *Cut, share float64) float64 {
	s := c.Above.Pos + float64(share*c.At.Pos)
	b := c.Above.Neg + float64(share*c.At.Neg) + 10
	x := s / b
	if x > 0.05 {
		return math.Sqrt(2 * (float64((s+b)*math.Log1p(x)) - s))
	}
	// The two terms nearly cancel, so use the series x²/2 - x³/6 + x⁴/12 - … for (1+x)·ln(1+x) - x.
	series := 0.0
	for k := 13.0; k >= 2; k-- {
		series = 1/(k*(k-1)) - float64(x*series)
	}
	return x * math.Sqrt(2*b*series)
}
