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

// Defs returns the curves. Each point of an exact roc, pr or lift is within the option "error",
// in both coordinates, of one that is kept; for lift that is as a share of the greatest lift there can be.
// calibration and distribution have a point for each of "bins" of equal weight.
func Defs() []metric.Def {
	return []metric.Def{
		trace{columns: []string{"threshold", "fpr", "tpr"}, at: rocPoint, fromOrigin: true}.def("roc"),
		trace{columns: []string{"threshold", "recall", "precision"}, at: prPoint}.def("pr"),
		trace{columns: []string{"threshold", "share", "lift"}, at: liftPoint}.def("lift"),
		binned("calibration", metric.Probability, []string{"weight", "predicted", "actual"}, calibrationPoint),
		binned("distribution", metric.Finite, []string{"score", "negatives", "positives"}, distributionPoint),
	}
}

func rocPoint(taken, total metric.Mass) (x, y, scale float64) {
	return taken.Neg / total.Neg, taken.Pos / total.Pos, 1
}

func prPoint(taken, total metric.Mass) (x, y, scale float64) {
	return taken.Pos / total.Pos, taken.Pos / taken.Total(), 1
}

func liftPoint(taken, total metric.Mass) (x, y, scale float64) {
	return taken.Total() / total.Total(), taken.Pos / taken.Total(), total.Total() / total.Pos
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
	// at gives a point from the mass that a threshold takes. Both coordinates are from 0 to 1, before y is scaled.
	at func(taken, total metric.Mass) (x, y, scale float64)
	// fromOrigin starts it at (0, 0), for a threshold that takes nothing.
	fromOrigin bool
}

func taken(c *metric.Cut) metric.Mass {
	return metric.Mass{Pos: c.Above.Pos + c.At.Pos, Neg: c.Above.Neg + c.At.Neg}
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
	lastX, lastY := math.Inf(1), 0.0
	for i := range cuts {
		x, y, scale := t.at(taken(&cuts[i]), total)
		moved := math.Abs(x-lastX) >= step || math.Abs(y-lastY) >= step
		if moved || i == len(cuts)-1 {
			p.Rows = append(p.Rows, []Float{Float(cuts[i].Score), Float(min(x, 1)), Float(y * scale)})
			lastX, lastY = x, y
		}
	}
	return value(p)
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
	isEnd := func(c *metric.Cut) bool { return taken(c).Total() >= total.Total()*(1-1e-12) }
	last := &cuts[len(cuts)-1]
	if step > 0 && cell(cuts[0].Above) == cell(taken(last)) && !isEnd(last) {
		return dst
	}
	for i := range cuts {
		c := &cuts[i]
		if c.At.Total() > 0 && (step == 0 || cell(c.Above) != cell(taken(c)) || isEnd(c)) {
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
