package metric

import (
	"errors"
	"math"
)

func init() {
	register(Def{
		Name:    "aucpr",
		Family:  ofOrder,
		Summary: "Area under the precision-recall curve, interpolated as XGBoost does.",
		Help: "Between neighbouring distinct scores, false positives grow in step with true positives, and precision is integrated " +
			"in closed form (Keilwagen, Grosse and Grau 2014). Needs both classes.",
		Better: Higher,
		Range:  unitRange,
		Needs:  Needs{Label: Soft, Score: Ordered},
		Options: []Option{{
			Name:    "per",
			Choices: []string{"all", "group"},
			Default: "all",
			Help:    "`group` takes the plain mean over the groups that have both classes, with the details of `uauc`.",
		}, eachClassOption, classAverageOption},
		Read: SumOverCuts(aucpr),
		Bind: func(s *Spec) error {
			if s.Option("per") != "group" {
				return bindEachClass(s)
			}
			if readsEachClass(s) {
				return errors.New("per=group does not go with multi or average; keep one")
			}
			s.Group = true
			s.Read = meanOverMixedGroups(groupAUCPR, plainMean)
			return nil
		},
	})
}

func groupAUCPR(g *Group) (area float64) {
	g.Cuts(func(cuts []Cut) { area += aucpr(cuts, g.Mass()) })
	return area
}

// aucpr returns the area over some cuts. Across a cut, precision moves from p,
// that of the rows above, towards q, that of the rows at it. With t the ratio of
// the weight at the cut to the weight above, its mean is q + (p-q)·ln(1+t)/t.
func aucpr(cuts []Cut, total Mass) float64 {
	area := 0.0
	for i := range cuts {
		at, above := cuts[i].At, cuts[i].Above
		precision := at.Pos / at.Total()
		if t := at.Total() / above.Total(); !math.IsInf(t, 1) {
			precision += float64((above.Pos/above.Total() - precision) * log1pOver(t))
		}
		area += float64(at.Pos * precision)
	}
	return area / total.Pos
}

// log1pOver returns ln(1+t)/t for t >= 0.
func log1pOver(t float64) float64 {
	if t < 1e-4 { // nearly every cut of a large input; the next term is below rounding
		return 1 - float64(t*(0.5-float64(t*(1./3-t/4))))
	}
	return math.Log1p(t) / t
}
