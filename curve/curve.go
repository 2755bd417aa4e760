// Package curve defines curves as metrics for assay.Config.Custom. A result's value
// is how many points it has, and its detail "points" is a [Points].
package curve

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/assay-eval/assay/metric"
)

// Points is a curve, from the highest score down.
type Points struct {
	Columns []string  `json:"columns"`
	Rows    [][]Float `json:"rows"`
}

// A Float is written to JSON as the text "inf" or "-inf" if it is infinite, as a threshold may be.
type Float float64

// MarshalJSON implements json.Marshaler.
func (f Float) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(f), 0) {
		return json.Marshal(f.String())
	}
	return []byte(f.String()), nil
}

func (f Float) String() string {
	switch {
	case math.IsInf(float64(f), 1):
		return "inf"
	case math.IsInf(float64(f), -1):
		return "-inf"
	}
	return strconv.FormatFloat(float64(f), 'g', -1, 64)
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Float) UnmarshalJSON(data []byte) error {
	if text, err := strconv.Unquote(string(data)); err == nil {
		data = []byte(text)
	}
	v, err := strconv.ParseFloat(string(data), 64)
	*f = Float(v)
	return err
}

// Of returns the points among a result's details, also if those were read from JSON.
func Of(details map[string]any) (p Points, err error) {
	if p, ok := details["points"].(Points); ok {
		return p, nil
	}
	text, err := json.Marshal(details["points"])
	if err != nil {
		return p, err
	}
	err = json.Unmarshal(text, &p)
	return p, err
}

// Defs returns the curves. Each point of an exact roc, pr, lift or threshold is within the option "error",
// in every rate, of one that is kept; for lift that is as a share of the greatest lift there can be.
// calibration and distribution have a point for each of "bins" of equal weight.
// isotonic has the highest and the lowest score of each step.
func Defs() []metric.Def {
	return []metric.Def{
		trace{columns: []string{"threshold", "fpr", "tpr"}, at: rocPlace, fromOrigin: true}.def("roc"),
		trace{columns: []string{"threshold", "recall", "precision"}, at: prPlace}.def("pr"),
		trace{columns: []string{"threshold", "share", "lift"}, at: liftPlace, row: liftRow}.def("lift"),
		binned("calibration", metric.Probability, []string{"weight", "predicted", "actual"}, calibrationPoint),
		binned("distribution", metric.Finite, []string{"score", "negatives", "positives"}, distributionPoint),
		trace{columns: thresholdColumns, at: thresholdPlace, row: thresholdRow}.def("threshold"),
		{Name: "isotonic", Needs: metric.Needs{Label: metric.Soft, Score: metric.Ordered}, Read: metric.OverIsotonic(isotonic)},
	}
}

// A place is two or three rates, each from 0 to 1, by which a curve is thinned.
type place [3]float64

func (p place) distance(o place) float64 {
	return max(math.Abs(p[0]-o[0]), math.Abs(p[1]-o[1]), math.Abs(p[2]-o[2]))
}

func rocPlace(taken, total metric.Mass) place {
	return place{taken.Neg / total.Neg, taken.Pos / total.Pos}
}

func prPlace(taken, total metric.Mass) place {
	return place{taken.Pos / total.Pos, taken.Pos / taken.Total()}
}

func liftPlace(taken, total metric.Mass) place {
	return place{taken.Total() / total.Total(), taken.Pos / taken.Total()}
}

func liftRow(at place, _, total metric.Mass) []float64 {
	return []float64{min(at[0], 1), at[1] * (total.Total() / total.Pos)}
}

var thresholdColumns = []string{"threshold", "tp", "fp", "fn", "tn", "precision", "recall", "f1", "share"}

func thresholdPlace(taken, total metric.Mass) place {
	return place{taken.Pos / taken.Total(), min(taken.Pos/total.Pos, 1), min(taken.Total()/total.Total(), 1)}
}

func thresholdRow(at place, taken, total metric.Mass) []float64 {
	o := metric.OutcomeOf(taken, total)
	return []float64{o.TP, o.FP, o.FN, o.TN, at[0], at[1], 2 * o.TP / (2*o.TP + o.FP + o.FN), at[2]}
}

func isotonic(steps []metric.Step, _ metric.Mass) metric.Value {
	p := Points{Columns: []string{"score", "rate"}}
	for _, step := range steps {
		p.Rows = append(p.Rows, []Float{Float(step.High), Float(step.Rate())})
		if step.Low != step.High {
			p.Rows = append(p.Rows, []Float{Float(step.Low), Float(step.Rate())})
		}
	}
	return value(p)
}

func calibrationPoint(bin metric.Cut, _ metric.Mass) []Float {
	return []Float{Float(bin.At.Total()), Float(bin.Score), Float(bin.At.Pos / bin.At.Total())}
}

func distributionPoint(bin metric.Cut, total metric.Mass) []Float {
	const least = math.SmallestNonzeroFloat64
	return []Float{Float(bin.Score), Float(bin.At.Neg / max(total.Neg, least)), Float(bin.At.Pos / max(total.Pos, least))}
}

// A trace is a curve with a point for each threshold.
type trace struct {
	columns []string
	// at gives a point's place from the mass that a threshold takes.
	at func(taken, total metric.Mass) place
	// row gives the columns after the threshold, if they are not the place's two rates.
	row func(at place, taken, total metric.Mass) []float64
	// fromOrigin starts it at (0, 0), for a threshold that takes nothing.
	fromOrigin bool
}

func (t trace) def(name string) metric.Def {
	return metric.Def{
		Name:    name,
		Needs:   metric.Needs{Label: metric.Soft, Score: metric.Ordered},
		Options: []metric.Option{{Name: "error", Min: 0, Max: 1, Default: "0.001"}},
		Bind: func(s *metric.Spec) error {
			step := s.Float("error") / 2 // Each of the two passes may use half.
			s.Read = metric.CollectCuts{
				Collect: func(dst, cuts []metric.Cut, total metric.Mass) []metric.Cut { return coarse(dst, cuts, total, step) },
				Value:   func(cuts []metric.Cut, total metric.Mass) metric.Value { return t.thin(cuts, total, step) },
			}
			return nil
		},
	}
}

// thin keeps each point that is at least step from the one kept before it, and the last.
func (t trace) thin(cuts []metric.Cut, total metric.Mass, step float64) metric.Value {
	if reason := metric.NeedBothClasses(total); reason != "" {
		return metric.Undefined(reason)
	}
	p := Points{Columns: t.columns}
	if t.fromOrigin {
		p.Rows = [][]Float{{Float(math.Inf(1)), 0, 0}}
	}
	last := place{math.Inf(1)}
	for i := range cuts {
		at := t.at(cuts[i].Taken(), total)
		if at.distance(last) >= step || i == len(cuts)-1 {
			p.Rows = append(p.Rows, t.point(&cuts[i], at, total))
			last = at
		}
	}
	return value(p)
}

func (t trace) point(c *metric.Cut, at place, total metric.Mass) []Float {
	values := []float64{min(at[0], 1), at[1]}
	if t.row != nil {
		values = t.row(at, c.Taken(), total)
	}
	point := []Float{Float(c.Score)}
	for _, v := range values {
		point = append(point, Float(v))
	}
	return point
}

// coarse keeps the cuts at which either rate, or the logarithm of the weight taken, crosses a multiple of step.
// Until the next such cut, no coordinate of any curve moves by more. It needs nothing of other blocks.
func coarse(dst, cuts []metric.Cut, total metric.Mass, step float64) []metric.Cut {
	cell := func(m metric.Mass) [3]float64 {
		return [3]float64{
			math.Floor(m.Pos / total.Pos / step),
			math.Floor(m.Neg / total.Neg / step),
			math.Floor(math.Log(m.Total()) / step),
		}
	}
	if len(cuts) == 0 || !total.Both() {
		return dst
	}
	isEnd := func(c *metric.Cut) bool { return c.Taken().Total() >= total.Total()*(1-1e-12) }
	last := &cuts[len(cuts)-1]
	if step > 0 && cell(cuts[0].Above) == cell(last.Taken()) && !isEnd(last) {
		return dst
	}
	for i := range cuts {
		c := &cuts[i]
		if c.At.Total() > 0 && (step == 0 || cell(c.Above) != cell(c.Taken()) || isEnd(c)) {
			dst = append(dst, *c)
		}
	}
	return dst
}

func binned(name string, score metric.ScoreKind, columns []string, row func(bin metric.Cut, total metric.Mass) []Float) metric.Def {
	return metric.Def{
		Name:    name,
		Needs:   metric.Needs{Label: metric.Soft, Score: score},
		Options: []metric.Option{{Name: "bins", Min: 1, Max: 1e6, Whole: true, Default: "10"}},
		Bind: func(s *metric.Spec) error {
			s.Read = metric.OverQuantiles(s.Int("bins"), func(bins []metric.Cut, total metric.Mass) metric.Value {
				p := Points{Columns: columns}
				for _, bin := range bins {
					p.Rows = append(p.Rows, row(bin, total))
				}
				return value(p)
			})
			return nil
		},
	}
}

func value(p Points) metric.Value {
	return metric.Value{Number: float64(len(p.Rows)), Details: map[string]any{"points": p}}
}
