package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
	"github.com/assay-eval/assay/internal/phrase"
)

func (p *page) addSteps(all []assay.Result) {
	models := phrase.Distinct(all, modelOf)
	for _, spec := range firstOf(phrase.Distinct(all, metricOf), p.most/16+1) {
		c := chart{Title: brief(spec, 80), X: "step", Y: brief(spec, 40)}
		notes := periodOf(all)
		for colour, model := range firstOf(models, maxSeries) {
			points := pointsOf(all, spec, model)
			if slices.ContainsFunc(points, isGap) {
				notes = append(notes, "undefined where it is shaded")
			}
			if most := 2*p.most + 2; len(points) > most {
				points = extremes(points, most)
				notes = append(notes, "the highest and the lowest of each stretch of steps")
			}
			if points != nil {
				c.Dots = len(points) < 40
				c.Series = append(c.Series, series{Name: p.name(model), Colour: colour, Points: points})
			}
		}
		if len(models) > maxSeries {
			notes = append(notes, "the first seven models")
		}
		slices.Sort(notes)
		c.Note = strings.Join(slices.Compact(notes), "; ")
		p.Steps = append(p.Steps, p.add(c))
	}
}

func pointsOf(all []assay.Result, spec, model string) (points [][]curve.Float) {
	for _, res := range all {
		if res.Metric != spec || modelOf(res) != model {
			continue
		}
		point := []curve.Float{curve.Float(*res.Step)}
		if res.Reason == "" {
			point = append(point, rounded(curve.Float(res.Value))...)
		}
		points = append(points, point)
	}
	return points
}

func isGap(point []curve.Float) bool { return len(point) == 1 }

// extremes keeps about so many points: of each stretch the lowest, the highest and any one gap, so that no spike is lost.
func extremes(points [][]curve.Float, most int) (kept [][]curve.Float) {
	byHeight := func(a, b []curve.Float) int { return cmp.Compare(a[1], b[1]) }
	kept = append(kept, points[0], points[len(points)-1])
	for stretch := range slices.Chunk(points, 2*len(points)/most+1) {
		if gap := slices.IndexFunc(stretch, isGap); gap >= 0 {
			kept = append(kept, stretch[gap])
		}
		if defined := slices.DeleteFunc(slices.Clone(stretch), isGap); len(defined) > 0 {
			kept = append(kept, slices.MinFunc(defined, byHeight), slices.MaxFunc(defined, byHeight))
		}
	}
	slices.SortFunc(kept, func(a, b []curve.Float) int { return cmp.Compare(a[0], b[0]) })
	return slices.CompactFunc(kept, slices.Equal)
}

// periodOf says when the steps of a clock were.
func periodOf(all []assay.Result) (notes []string) {
	first, last := all[0], all[len(all)-1]
	if first.End == nil {
		return nil
	}
	return []string{fmt.Sprintf("step %s ends at %s and step %s at %s, in UTC", phrase.Step(first), phrase.Time(first.End), phrase.Step(last), phrase.Time(last.End))}
}
