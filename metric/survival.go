package metric

import (
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	const labels = "The label is a time; 0 or a negative one means censored at its absolute value, unless `--event` names a column that says so. " +
		"Weights are ignored, with a notice. "
	register(Def{
		Name:    "cox-nloglik",
		Family:  ofSurvival,
		Summary: "Negative partial log-likelihood of hazard ratios, per event.",
		Help:    labels + "The mean over events of ln(the sum of the scores whose time is at least the event's) - ln(its score); ties follow Breslow.",
		Better:  Lower,
		Range:   notNegative,
		Needs:   Needs{Label: Real, Score: Ratio, Survival: true},
		Read:    survival(cox, true, "no row is an event"),
	})
	register(Def{
		Name:    "cindex",
		Family:  ofSurvival,
		Summary: "Harrell's concordance of risk scores with survival times.",
		Help: labels + "An event pairs with every later row, and with every row censored at its own time. " +
			"The value is the share of pairs in which the event scores higher, a tie counting half.",
		Better: Higher,
		Range:  unitRange,
		Chance: 0.5,
		Needs:  Needs{Label: Real, Score: Ordered, Survival: true},
		Read:   survival(concordance, false, "no event has a later row to be compared with"),
	})
}

// survival is the ratio of two totals over all rows.
func survival(fold func(g *Group, sum, count *Total), streams bool, whyNone string) OverGroups {
	return OverGroups{
		Totals:  3,
		Whole:   true,
		Streams: streams,
		Fold: func(g *Group, t []Total) {
			fold(g, &t[0], &t[1])
			t[2].Add(float64(kernel.Bit(g.Weighted())))
		},
		Value: func(t []float64) Value {
			v := ratio(t[0], t[1], whyNone)
			if t[2] > 0 {
				v.Notices = []string{"the weights are ignored"}
			}
			return v
		},
	}
}

func timeKey(label float64) uint64 { return math.Float64bits(math.Abs(label)) }

// cox adds to the risk from the latest time down, since taking from a total would lose digits.
func cox(g *Group, sum, events *Total) {
	const (
		large  = 0x1p900
		shrink = 0x1p-200
	)
	var risk kernel.Sum
	scale := 1.0
	tied := 0.0 // the events at this time
	latestFirst := func(y float64) uint64 { return ^timeKey(y) }
	g.InOrder(latestFirst, func(label, score float64, last bool) {
		if scale == 1 && score > large { // The total could overflow.
			sofar := risk.Value()
			scale = shrink
			risk = kernel.Sum{}
			risk.Add(sofar * shrink)
		}
		risk.Add(float64(score * scale))
		if label > 0 {
			sum.Add(-logOf(score))
			tied++
		}
		if last && tied > 0 {
			sum.Add(tied * (logOf(risk.Value()) - math.Log(scale)))
			events.Add(tied)
			tied = 0
		}
	})
}

func concordance(g *Group, right, pairs *Total) {
	// A row censored at some time comes just after the events of that time.
	key := func(y float64) uint64 { return timeKey(y)<<1 | uint64(kernel.Bit(y <= 0)) }
	g.Compare(key, func(row int, _, later Standing) {
		if g.Label[row] > 0 {
			right.Add(float64(later.Below) + float64(later.Tied)/2)
			pairs.Add(float64(later.Below + later.Tied + later.Above))
		}
	})
}
