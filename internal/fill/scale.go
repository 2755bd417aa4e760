package fill

import (
	"cmp"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
)

// rescale returns the scores as given, followed by those on the other scales that are read.
func (f *Filler) rescale(given []column.Column) []column.Column {
	p := f.plan
	if !p.Rescales() {
		return given
	}
	f.scaled = column.Zeroed(f.scaled, int(plan.ScaleCount)*len(given))
	copy(f.scaled, given)
	for _, m := range p.Placed {
		on := func(s plan.Scale) []column.Column { return f.scaled[int(s)*len(given)+m.From:][:m.Columns] }
		if p.Scales[plan.Reversed] {
			f.negate(on(plan.Reversed), on(plan.Raw))
		}
		if p.Scales[plan.Probability] || p.Scales[plan.LogOdds] {
			f.toProbabilities(m, on(plan.Probability), on(plan.LogOdds), on(plan.Raw))
		}
	}
	return f.scaled
}

// negate keeps the scores' width, since float32 takes less to keep and to order.
func (f *Filler) negate(negated, given []column.Column) {
	for i, c := range given {
		negated[i] = f.work.Scratch.Column(c.Kind, c.Len())
		if c.Kind == column.Float32 {
			negateAll(column.As[float32](negated[i]), column.As[float32](c))
		} else {
			negateAll(column.As[float64](negated[i]), column.As[float64](c))
		}
	}
}

func negateAll[T float32 | float64](dst, x []T) {
	for i, v := range x {
		dst[i] = -v
	}
}

func (f *Filler) toProbabilities(m plan.PlacedModel, chances, odds, given []column.Column) {
	p := f.plan
	for i, c := range given {
		odds[i] = f.work.Scratch.Column(column.Float64, c.Len())
		chances[i] = f.work.Scratch.Column(column.Float64, c.Len())
		c.Widen(column.As[float64](odds[i]))
	}
	if p.Logits && p.Exclusive(m.Columns) {
		f.oddsAgainstRest(odds)
	}
	positive := m.Columns - 1
	if m.Positive >= 0 {
		positive = m.Positive
	}
	for i := range given {
		undoSampling(p, column.As[float64](chances[i]), column.As[float64](odds[i]), i == positive)
	}
}

// undoSampling sets chances from one class's scores, which if they are logits it corrects too.
func undoSampling(p *plan.Plan, chances, scores []float64, positive bool) {
	rate := cmp.Or(p.ScoreRate(), 1)
	if !positive {
		rate = 1 / rate
	}
	if !p.Logits {
		for i, v := range scores {
			chances[i] = v / (v + (1-v)/rate)
		}
		return
	}
	shift := math.Log(rate)
	for i := range scores {
		scores[i] += shift
	}
	if !p.Scales[plan.Probability] {
		return
	}
	for i, z := range scores {
		chances[i] = 1 / (1 + math.Exp(-z))
	}
}

// gap is a - b, except that equal infinite logits are equally likely.
func gap(a, b float64) float64 {
	if a == b {
		return 0
	}
	return a - b
}

// oddsAgainstRest replaces each class's logit by its log-odds, whose sigmoid is the softmax.
func (f *Filler) oddsAgainstRest(classes []column.Column) {
	if len(classes) == 2 {
		first := column.As[float64](classes[0])
		second := column.As[float64](classes[1])
		for i := range first {
			second[i] = gap(second[i], first[i])
			first[i] = -second[i]
		}
		return
	}
	z := column.Take[float64](&f.work.Scratch, len(classes))
	shares := column.Take[float64](&f.work.Scratch, len(classes))
	for row := range classes[0].Len() {
		for k, c := range classes {
			z[k] = column.As[float64](c)[row]
		}
		toLogOdds(z, shares)
		for k, c := range classes {
			column.As[float64](c)[row] = z[k]
		}
	}
}

// toLogOdds does so for one row. shares is scratch memory.
func toLogOdds(z, shares []float64) {
	top, second := 0, math.Inf(-1)
	for k := 1; k < len(z); k++ {
		if z[k] > z[top] {
			top, second = k, z[top]
		} else {
			second = max(second, z[k])
		}
	}
	// With compensation, rows that have the same logits in another order get the same total, and so still tie.
	var total kernel.Sum
	for k, v := range z {
		if k != top {
			shares[k] = math.Exp(gap(v, second))
			total.Add(shares[k])
		}
	}
	rest := total.Value() // of all but the top class, in units of the second's
	best := z[top]
	scale := math.Exp(gap(second, z[top]))
	for k, v := range z {
		if v == best {
			z[k] = gap(best, second) - math.Log(rest)
		} else {
			z[k] = v - best - math.Log1p(float64((rest-shares[k])*scale))
		}
	}
}
