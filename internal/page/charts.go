package page

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
	"github.com/assay-eval/assay/internal/phrase"
)

// A chart is the data that page.js draws.
type chart struct {
	Number     int
	Title      string
	Note       string `json:"-"`
	X, Y       string
	Third      string // what a point's third number is
	Unit       bool   // an axis that is not logarithmic is from 0 to 1
	LogX, LogY bool
	Diagonal   bool
	Dots       bool
	Series     []series
}

type series struct {
	Name   string
	Colour int // the model's number
	Dashed bool
	Points [][]curve.Float // one with only an x is a gap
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
	// logX and logY say that an axis may be logarithmic.
	logX, logY bool
	// series draws the points of one model, with at most most in a series that can be thinned.
	series func(points curve.Points, model string, colour, most int) []series
	chart
}{
	{"roc", false, false, traced, chart{
		Title:    "ROC",
		X:        "false positive rate",
		Y:        "true positive rate",
		Third:    "threshold",
		Unit:     true,
		Diagonal: true,
	}},
	{"pr", false, true, traced, chart{Title: "Precision and recall", X: "recall", Y: "precision", Third: "threshold", Unit: true}},
	{"calibration", true, true, traced, chart{
		Title:    "Calibration",
		Note:     "20 bins of equal weight",
		X:        "predicted rate",
		Y:        "actual rate",
		Third:    "weight",
		Diagonal: true,
		Dots:     true,
	}},
	{"distribution", true, false, cumulative, chart{
		Title: "Score distributions",
		Note:  "cumulative; negatives are dashed",
		X:     "score",
		Y:     "share of the class at or below",
	}},
}

// addCurvesByTask gives each task charts of its own, since their rates are unlike.
func (p *page) addCurvesByTask(all []assay.Result) error {
	for _, task := range firstOf(phrase.Distinct(all, taskOf), p.most/32+1) {
		var own []assay.Result
		for _, res := range all {
			if res.Name == task {
				res.Name = ""
				own = append(own, res)
			}
		}
		if err := p.addCurves(own, task); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) addCurves(all []assay.Result, task string) error {
	models := phrase.Distinct(all, modelOf)
	for _, kind := range curveCharts {
		c := kind.chart
		if task != "" {
			c.Title = brief(task, 40) + taskMark + c.Title
		}
		for _, res := range all {
			colour := slices.Index(models, modelOf(res))
			if !strings.HasPrefix(res.Metric, kind.name+":") || res.Reason != "" || colour >= maxSeries {
				continue
			}
			points, err := curve.Of(res.Details)
			if err != nil {
				return err
			}
			c.Series = append(c.Series, kind.series(points, p.name(modelOf(res)), colour, 8*p.most+2)...)
		}
		if len(models) > maxSeries {
			c.Note = "the first seven models"
		}
		if c.Series != nil {
			c.fitAxes(kind.logX, kind.logY)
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

// fitAxes makes an axis logarithmic if most points would lie squeezed against its start.
func (c *chart) fitAxes(mayX, mayY bool) {
	c.LogX = mayX && c.isSqueezed(0)
	c.LogY = mayY && c.isSqueezed(1)
	if c.Diagonal { // It must stay one.
		c.LogY = c.LogX
	}
	if c.LogX || c.LogY {
		c.Note = strings.TrimPrefix(c.Note+"; on a log scale, with 0 drawn at the edge", "; ")
	}
}

func (c *chart) isSqueezed(axis int) bool {
	var all []curve.Float
	for _, s := range c.Series {
		for _, point := range s.Points {
			all = append(all, point[axis])
		}
	}
	if all == nil {
		return false
	}
	slices.Sort(all)
	median, top := all[len(all)/2], all[len(all)-1]
	if c.Unit {
		top = 1
	}
	return all[0] >= 0 && median > 0 && median < top/5 && !math.IsInf(float64(top), 0)
}
