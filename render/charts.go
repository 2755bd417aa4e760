package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
)

// A chart is the data that page.js draws.
type chart struct {
	Number   int
	Title    string
	Note     string `json:"-"`
	Kind     string // line, or forest for values with intervals
	X, Y     string
	Third    string // what a point's third number is
	Unit     bool   // both axes are from 0 to 1
	Diagonal bool
	Dots     bool
	Series   []series
	Labels   []string // of a forest
	Zero     bool
}

type series struct {
	Name   string
	Colour int // the model's number
	Dashed bool
	Points [][]curve.Float
}

// maxSeries is how many colours can be told apart.
const maxSeries = 7

func (p *page) add(c chart) chart {
	c.Number = len(p.Charts)
	p.Charts = append(p.Charts, c)
	return c
}

// rounded keeps six digits, which is more than a chart shows.
func rounded(values ...curve.Float) []curve.Float {
	for i, v := range values {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', 6, 64), 64)
		values[i] = curve.Float(short)
	}
	return values
}

// thin keeps at most most points, evenly spread, and the last.
func thin(points [][]curve.Float, most int) (kept [][]curve.Float) {
	if len(points) <= most {
		return points
	}
	for i := range most {
		kept = append(kept, points[i*(len(points)-1)/(most-1)])
	}
	return kept
}

var curveCharts = []struct {
	name string
	// series draws the points of one model, with at most most in a series that can be thinned.
	series func(points curve.Points, model string, colour, most int) []series
	chart
}{
	{"roc", traced, chart{
		Title:    "ROC",
		X:        "false positive rate",
		Y:        "true positive rate",
		Third:    "threshold",
		Unit:     true,
		Diagonal: true,
	}},
	{"pr", traced, chart{Title: "Precision and recall", X: "recall", Y: "precision", Third: "threshold", Unit: true}},
	{"calibration", traced, chart{
		Title:    "Calibration",
		Note:     "20 bins of equal weight",
		X:        "predicted rate",
		Y:        "actual rate",
		Third:    "weight",
		Diagonal: true,
		Dots:     true,
	}},
	{"distribution", cumulative, chart{
		Title: "Score distributions",
		Note:  "cumulative; negatives are dashed",
		X:     "score",
		Y:     "share of the class at or below",
	}},
}

func (p *page) addCurves(all []assay.Result) error {
	models := distinct(all, modelOf)
	for _, kind := range curveCharts {
		c := kind.chart
		for _, res := range all {
			colour := slices.Index(models, modelOf(res))
			if !strings.HasPrefix(res.Metric, kind.name+":") || res.Reason != "" || colour >= maxSeries {
				continue
			}
			points, err := curve.Of(res.Details)
			if err != nil {
				return err
			}
			c.Series = append(c.Series, kind.series(points, modelOf(res), colour, 8*p.most+2)...)
		}
		if len(models) > maxSeries {
			c.Note = "the first seven models"
		}
		if c.Series != nil {
			p.Curves = append(p.Curves, p.add(c))
		}
	}
	return nil
}

// traced joins points whose columns are the chart's third number, x and y.
func traced(points curve.Points, model string, colour, most int) []series {
	s := series{Name: model, Colour: colour}
	for _, row := range thin(points.Rows, most) {
		s.Points = append(s.Points, rounded(row[1], row[2], row[0]))
	}
	return []series{s}
}

// cumulative counts half of a bin at its mean score.
func cumulative(points curve.Points, model string, colour, _ int) (both []series) {
	for class, name := range []string{" negatives", " positives"} {
		s := series{Name: model + name, Colour: colour, Dashed: class == 0}
		below := curve.Float(0)
		for _, row := range slices.Backward(points.Rows) {
			s.Points = append(s.Points, rounded(row[0], below+row[1+class]/2))
			below += row[1+class]
		}
		both = append(both, s)
	}
	return both
}

func (p *page) addSteps(all []assay.Result) {
	metrics := distinct(all, metricOf)
	models := distinct(all, modelOf)
	for _, spec := range metrics[:min(len(metrics), p.most/16+1)] {
		c := chart{Title: brief(spec, 80), X: "step", Y: brief(spec, 80)}
		for colour, model := range models[:min(len(models), maxSeries)] {
			s := series{Name: model, Colour: colour}
			for _, res := range all {
				if res.Metric == spec && res.Reason == "" && modelOf(res) == model {
					value := rounded(curve.Float(res.Value))[0]
					s.Points = append(s.Points, []curve.Float{curve.Float(*res.Step), value})
				}
			}
			if most := 2*p.most + 2; len(s.Points) > most {
				s.Points = thin(s.Points, most)
				c.Note = strconv.Itoa(most) + " of the steps, evenly spread"
			}
			c.Dots = len(s.Points) < 40
			if len(s.Points) > 0 {
				c.Series = append(c.Series, s)
			}
		}
		p.Steps = append(p.Steps, p.add(c))
	}
}

// forest shows each result's value or delta, with its interval.
func (p *page) forest(spec string, all []assay.Result) *chart {
	if len(all) == 0 {
		return nil
	}
	c := chart{Title: brief(spec, 80), Kind: "forest", X: brief(spec, 80), Zero: p.Overall.Compare, Series: []series{{}}}
	key := "ci"
	if c.Zero {
		c.X = "change in " + c.X
		key = "delta_ci"
	}
	several := len(distinct(all, modelOf)) > 1
	for _, res := range all {
		v := res.Value
		label := brief(sliceOf(res), 36)
		if c.Zero {
			v, _ = detail(res, "delta")
		}
		point := []curve.Float{curve.Float(v)}
		if low, ok := detail(res, key+"_low"); ok {
			high, _ := detail(res, key+"_high")
			point = append(point, curve.Float(low), curve.Float(high))
		}
		if several {
			label += " · " + brief(modelOf(res), 20)
		}
		c.Labels = append(c.Labels, label)
		c.Series[0].Points = append(c.Series[0].Points, rounded(point...))
	}
	return new(p.add(c))
}
