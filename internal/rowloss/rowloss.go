// Package rowloss turns a metric into a signal: a number for each row, whose totals show roughly where a model does badly.
// It only guides a search. Whatever is reported comes from the metric itself.
package rowloss

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A Recipe makes the signal of one result of a plan.
type Recipe struct {
	// Ordered says that the metric only compares scores. The one term is then the score.
	Ordered bool

	node    plan.Node // as which to read the rows
	columns []int
	terms   []metric.Term
	// loss gives the metric from the terms' means, turned so that higher is worse if it has a direction.
	loss func(means []float64) float64
}

// For returns nil if the metric has no signal, or no sound test on a part of the rows.
func For(p *plan.Plan, result int) *Recipe {
	r := &Recipe{loss: func(means []float64) float64 { return means[0] }}
	var out plan.Output
	for _, n := range p.Nodes {
		for _, o := range n.Outputs {
			if o.Result == result && n.Parts == 0 && (out.Spec == nil || o.Slot < out.Slot) {
				out = o
				r.readFrom(n, o)
			}
		}
	}
	if out.Spec == nil || out.Spec.Def.Biased || out.Spec.Survival {
		return nil
	}
	if r.node.Pooled || out.Slot != out.Result && r.node.Target > 0 { // Each label or class has a value of its own.
		r.node.Target = 0
		r.terms = []metric.Term{missedLabels}
		return r
	}
	if !r.useFormula(out.Spec, p) {
		return nil
	}
	return r
}

func (r *Recipe) readFrom(n *plan.Node, out plan.Output) {
	r.node = *n
	r.node.Kind = plan.SumsState // so that no ids are read
	r.node.Derived = metric.Term{}
	span := n.Scores
	if n.Kind == plan.GroupsState {
		span = n.Columns[out.Column].Scores
	}
	r.node.Scores = span
	r.columns = append(r.columns, span.Columns()...)
}

func (r *Recipe) useFormula(spec *metric.Spec, p *plan.Plan) bool {
	switch f := spec.Read.(type) {
	case metric.OverRows:
		r.useTotals(spec, f)
		return len(f.Terms) > 0
	case metric.OverOutcomes:
		r.useOutcomes(spec, f, p)
		return true
	case metric.MaxOverCuts, metric.AtBestCut, metric.CollectCuts:
		return false
	}
	if len(r.columns) > 1 {
		r.terms = []metric.Term{missedLabels}
		return true
	}
	r.Ordered = true
	r.terms = []metric.Term{score}
	return len(r.columns) == 1 && spec.Label != metric.NoLabel
}

func (r *Recipe) useTotals(spec *metric.Spec, f metric.OverRows) {
	r.terms = slices.Clone(f.Terms)
	for i, term := range r.terms {
		if term.Keep == metric.KeepSpread {
			r.terms[i] = squared(term)
		}
	}
	r.loss = func(means []float64) float64 {
		if f.LabelSpread { // It is the same for all models.
			means = append(slices.Clip(means), 1)
		}
		v := f.Value(1, means).Number
		if spec.Beside != nil { // So is this.
			v = spec.Combine([]float64{v, 1})
		} else if inner.Of(spec).Negated {
			v = -v
		}
		if spec.Def.Better == metric.Higher {
			return -v
		}
		return v
	}
}

// useOutcomes weighs each kind of error as the metric does if there are two classes, and else all alike.
func (r *Recipe) useOutcomes(spec *metric.Spec, f metric.OverOutcomes, p *plan.Plan) {
	switch {
	case p.LabelsAs == plan.AsCodes:
		r.terms = []metric.Term{wrongClass}
	case len(r.columns) > 2 || p.LabelColumns > 1 || f.Matrix || f.Class > 1:
		r.terms = []metric.Term{{Of: f.Wrong}}
	default:
		terms := []metric.Term{outcome(f, 1, 0), outcome(f, 0, 1), outcome(f, 1, 1)}
		r.useTotals(spec, metric.OverRows{Terms: terms, Value: func(_ float64, shares []float64) metric.Value {
			tp, fp, fn := shares[0], shares[1], shares[2]
			tn := 1 - tp - fp - fn
			classes := []metric.Outcome{{TP: tn, FP: fn, FN: fp, TN: tp}, {TP: tp, FP: fp, FN: fn, TN: tn}}
			return f.Value(&metric.Outcomes{Weight: 1, Class: classes, Positive: -1})
		}})
	}
}

// Terms is what some rows add to a signal. It lasts until the next use of the filler or the work.
type Terms struct {
	Rows          []uint32 // of the chunk as given
	Weight, Label []float64
	Values        [][]float64 // by term and row
}

// Read returns the terms of checked rows.
func (r *Recipe) Read(rows *check.Rows, filler *fill.Filler, w *state.Work) Terms {
	given := rows.Offsets
	if given == nil {
		given = column.Take[uint32](&w.Scratch, rows.Len)
		for i := range given {
			given[i] = uint32(i)
		}
	}
	numbered := *rows
	numbered.Slices = [][]uint32{given} // They follow each row through whatever drops some.
	in, _ := filler.Input(&r.node, &numbered)
	t := Terms{Rows: in.Slices[0], Weight: in.Weight, Label: w.Scratch.Widen(in.Label)}
	for _, term := range r.terms {
		t.Values = append(t.Values, column.As[float64](state.Derive(term, r.columns, in, w)))
	}
	return t
}

// Len returns how many terms there are.
func (r *Recipe) Len() int { return len(r.terms) }

// Slopes returns how the loss moves with the mean of each term, on a scale on which the terms add up to about 1.
func (r *Recipe) Slopes(means []float64) []float64 {
	slopes := make([]float64, len(means))
	size := 0.0
	for i, mean := range means {
		step := 1e-6 * cmp.Or(math.Abs(mean), 1)
		moved := slices.Clone(means)
		moved[i] += step
		slopes[i] = (r.loss(moved) - r.loss(means)) / step
		size += math.Abs(slopes[i] * mean)
	}
	for i := range slopes {
		slopes[i] /= cmp.Or(size, 1)
	}
	return slopes
}
