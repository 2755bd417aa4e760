// Package testrows makes seeded, awkward rows for tests.
package testrows

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// Rows is a table in its widest types.
type Rows struct {
	Label  []float64
	Scores [][]float64
	Weight []float64 // nil means 1
	Group  []string
	Shows  []float64   // nil means 1
	Labels [][]float64 // a multi-label target, in place of Label
	Upper  []float64   // the high end of each label, if it is a span of times
	Counts []float64   // of each row's item in training
	Items  []string
	Site   []string // a column to slice by
}

// Len returns the number of rows.
func (r Rows) Len() int { return len(r.Label) }

// Config returns a config for these rows.
func (r Rows) Config(specs ...string) assay.Config {
	cfg := assay.Config{
		Metrics:      specs,
		Models:       []assay.Model{{Name: "pred", Columns: len(r.Scores)}},
		LabelColumns: len(r.Labels),
	}
	if r.Site != nil {
		cfg.By = []string{"site"}
	}
	if r.Upper != nil {
		cfg.LabelUpper = "upper"
	}
	if r.Counts != nil {
		cfg.Popularity = "count"
	}
	if r.Items != nil {
		cfg.Item = "item"
	}
	return cfg
}

// Pick returns one of choices.
func Pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// Awkward returns n rows that a metric with these needs accepts. Each call picks
// its own mix of ties, signed zeros, narrow ranges, weights and group shapes.
func Awkward(rng *rand.Rand, needs metric.Needs, n, columns int) Rows {
	if needs.OnlyMultiLabel {
		columns = max(columns, 2)
	}
	r := Rows{Label: fill(n, within(needs.LabelFloor, labels(rng, needs.Label, columns))), Group: fill(n, groups(rng, n))}
	for range columns {
		r.Scores = append(r.Scores, fill(n, within(needs.ScoreFloor, scores(rng, needs.Score))))
	}
	for i, y := range r.Label {
		r.Label[i] = min(y, cmp.Or(needs.HighestLabel, y))
	}
	if needs.Popularity {
		r.Counts = fill(n, func() float64 { return float64(rng.IntN(1000)) })
	}
	if needs.Items {
		r.Items = fill(n, func() string { return confusingID(rng.IntN(40)) })
	}
	if needs.Bounded {
		r.Upper = make([]float64, n)
		for i, y := range r.Label {
			r.Upper[i] = max(y+Pick(rng, 0, 0.5, math.Inf(1)), 0.125)
		}
	}
	if needs.Label == metric.Clicks && rng.IntN(2) == 0 {
		for i, y := range r.Label {
			r.Label[i] = y * float64(rng.IntN(3))
			r.Shows = append(r.Shows, r.Label[i]+float64(rng.IntN(4)))
		}
	}
	if needs.OnlyMultiLabel || needs.MultiLabel && columns > 1 && rng.IntN(2) == 0 {
		r.Labels = fill(columns, func() []float64 { return fill(n, labels(rng, metric.Binary, 1)) })
	}
	if rng.IntN(2) == 0 {
		r.Weight = fill(n, within(metric.Floor{Above: needs.Exposure}, Pick(rng,
			func() float64 { return Pick[float64](rng, 0, 1, 1, 1, 2, 0.1) },
			func() float64 { return math.Pow(10, 18*rng.Float64()-6) })))
	}
	return r
}

// within moves the values that a floor refuses.
func within(floor metric.Floor, next func() float64) func() float64 {
	return func() float64 {
		v := next()
		if floor == (metric.Floor{}) || v >= floor.Least() {
			return v
		}
		return 0.25 - v
	}
}

func fill[T any](n int, next func() T) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = next()
	}
	return x
}

func labels(rng *rand.Rand, kind metric.LabelKind, columns int) func() float64 {
	rate := Pick(rng, 0.05, 0.5, 0.9)
	binary := func() float64 { return math.Floor(rng.Float64() + rate) }
	switch kind {
	case metric.Soft:
		return Pick(rng, binary, binary, func() float64 { return Pick(rng, 0, 1, rng.Float64()) })
	case metric.Class:
		return func() float64 { return float64(rng.IntN(max(columns, 2))) }
	case metric.Grade:
		return Pick(rng, binary, func() float64 { return binary() * float64(rng.IntN(5)) },
			func() float64 { return binary() * Pick(rng, 1, 2, 3*rng.Float64()) })
	case metric.Real:
		return Pick(rng, rng.NormFloat64, func() float64 { return float64(rng.IntN(9) - 3) })
	default:
		return binary
	}
}

func scores(rng *rand.Rand, kind metric.ScoreKind) func() float64 {
	unit := Pick(rng,
		rng.Float64,
		func() float64 { return float64(float32(rng.Float64())) },
		func() float64 { return float64(rng.IntN(9)) / 8 },
		func() float64 { return 0.5 + float64(rng.IntN(2000))*0x1p-24 },
		func() float64 { return 0.5 + float64(rng.IntN(2000)-1000)*0x1p-53 },
		func() float64 { return Pick(rng, 0, math.Copysign(0, -1), 1, 5e-324, 0.25, rng.Float64()) })
	if kind == metric.Probability {
		return unit
	}
	if kind == metric.Ratio {
		return func() float64 { return max(unit(), 5e-324) * Pick(rng, 1, 1, 1, 1e308) }
	}
	signed := func() float64 { return unit() * Pick[float64](rng, -4, 1) }
	if kind == metric.Ordered {
		extreme := func() float64 { return Pick(rng, math.Inf(1), math.Inf(-1), 1e300, -1e300, signed(), signed()) }
		return Pick(rng, unit, signed, extreme)
	}
	return Pick(rng, unit, signed)
}

func groups(rng *rand.Rand, n int) func() string {
	size := Pick(rng, 2, 12, 150, n+1)
	current := 0
	number := Pick(rng,
		func() int { return int(float64(n/size+1) * rng.Float64() * rng.Float64()) },
		func() int { // adjacent rows
			if rng.IntN(size) == 0 {
				current++
			}
			return current
		})
	spell := Pick(rng, strconv.Itoa, confusingID)
	return func() string { return spell(number()) }
}

// confusingID spells ids that a careless reading would confuse: 7, 07, -1 and 2^64-1.
func confusingID(i int) string {
	n := i / 4
	switch i % 4 {
	case 0:
		return strconv.Itoa(n)
	case 1:
		return fmt.Sprintf("0%d", n)
	case 2:
		return strconv.Itoa(-1 - n)
	}
	return strconv.FormatUint(math.MaxUint64-uint64(n), 10)
}

// Batch returns rows [from, to). With rng, each column takes at random any
// narrower type that holds it; without, the widest.
func (r Rows) Batch(rng *rand.Rand, from, to int) assay.Batch {
	b := assay.Batch{Label: narrow(rng, r.Label[from:to])}
	for _, scores := range r.Scores {
		b.Pred = append(b.Pred, narrow(rng, scores[from:to]))
	}
	if r.Weight != nil {
		b.Weight = narrow(rng, r.Weight[from:to])
	}
	for i := from; i < to; i++ {
		b.DocOrder = append(b.DocOrder, uint32(i)*2654435761)
	}
	if r.Shows != nil {
		b.Shows = narrow(rng, r.Shows[from:to])
	}
	if r.Site != nil {
		b.Columns = []assay.Column{assay.Col(r.Site[from:to]).Named("site")}
	}
	if r.Upper != nil {
		b.Columns = append(b.Columns, narrow(rng, r.Upper[from:to]).Named("upper"))
	}
	if r.Counts != nil {
		b.Columns = append(b.Columns, narrow(rng, r.Counts[from:to]).Named("count"))
	}
	if r.Items != nil {
		b.Columns = append(b.Columns, narrowIDs(rng, r.Items[from:to]).Named("item"))
	}
	for _, labels := range r.Labels {
		b.Label = assay.Column{}
		b.Labels = append(b.Labels, narrow(rng, labels[from:to]))
	}
	if r.Group != nil {
		b.Group = narrowIDs(rng, r.Group[from:to])
	}
	return b
}

// narrowIDs returns the ids as text, or with rng mostly as integers, if that is what they all spell.
func narrowIDs(rng *rand.Rand, texts []string) assay.Column {
	ids := make([]int64, len(texts))
	for i, text := range texts {
		ids[i], _ = strconv.ParseInt(text, 10, 64)
		if strconv.FormatInt(ids[i], 10) != text {
			return assay.Col(texts)
		}
	}
	if rng != nil && rng.IntN(4) > 0 {
		return assay.Col(ids)
	}
	return assay.Col(texts)
}

func narrow(rng *rand.Rand, x []float64) assay.Column {
	if rng == nil {
		return assay.Col(x)
	}
	for _, try := range []func([]float64) (assay.Column, bool){as[int8], as[int64], as[float32]} {
		c, ok := try(x)
		if ok && rng.IntN(8) > 0 {
			return c
		}
	}
	return assay.Col(x)
}

func as[T int8 | int64 | float32](x []float64) (assay.Column, bool) {
	out := make([]T, len(x))
	for i, v := range x {
		out[i] = T(v)
		if float64(out[i]) != v {
			return assay.Column{}, false
		}
	}
	return assay.Col(out), true
}

// Specs returns specs of d that between them try each value of each option.
func Specs(d metric.Def) []string {
	heads := []string{d.Name}
	if d.At != nil {
		if d.At.Required {
			heads = nil
		}
		for _, v := range values(*d.At) {
			heads = append(heads, d.Name+"@"+v)
		}
	}
	specs := heads
	for _, o := range d.Options {
		for _, v := range values(o) {
			specs = append(specs, heads[len(heads)-1]+":"+o.Name+"="+v)
		}
	}
	return specs
}

func values(o metric.Option) []string {
	switch {
	case o.Choices != nil:
		return o.Choices
	case o.Name == "items":
		return []string{"40", "1000"}
	case o.Name == "max_grade":
		return []string{"1", "6"}
	case o.Whole && o.Name == "class":
		return []string{"0", "1"}
	case o.Whole && o.Max == state.MaxScoreColumns: // of classes, of which there are few
		return []string{"2", "1"}
	case o.Default == "1.5" && o.Max > 2: // a Tweedie power
		return []string{"0", "1", "2", "3", "1.25"}
	case o.Default == "1.5":
		return []string{"1.25"}
	case o.Whole:
		return []string{"100", "1", "7"}
	}
	return []string{"0.01", "0.3"}
}
