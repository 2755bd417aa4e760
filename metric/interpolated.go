package metric

import (
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	rounding := Option{
		Name:    "rounding",
		Choices: []string{"up", "trec9", "nearest"},
		Default: "up",
		Help:    "With R relevant rows, a recall of r takes ceil(r·R) of them, or as in trec_eval 9 floor(r·R + 0.9), or as in trec_eval 10 the nearest count.",
	}
	options := []Option{relevantFrom, rounding, oneOrderOption}
	registerRanking(Def{
		Name:    "iprec",
		Family:  ofLists,
		Summary: "Interpolated precision at a recall of r.",
		Help:    "A group scores the highest precision at any position that has reached that recall, or 0.",
		At:      &Option{Name: "r", Max: 1, Required: true, Help: "The recall."},
		Options: options,
	}, noK, "zero", func(s *Spec) ranked { return interpolated(s, s.Float("r")) })
	registerRanking(Def{
		Name:    "11pt_avg",
		Family:  ofLists,
		Summary: "Mean of iprec at the recalls 0, 0.1 and so on to 1.",
		Options: options,
	}, noK, "zero", func(s *Spec) ranked { return interpolated(s, 0, .1, .2, .3, .4, .5, .6, .7, .8, .9, 1) })
}

// interpolated is the mean over some recalls.
func interpolated(s *Spec, recalls ...float64) ranked {
	needed := func(rows float64) float64 { return math.Ceil(rows * (1 - 1e-15)) } // 0.7·10 is just over 7
	switch s.Option("rounding") {
	case "trec9":
		needed = func(rows float64) float64 { return math.Floor(rows + 0.9) }
	case "nearest":
		needed = math.Round
	}
	return func(l list) float64 {
		highest := make([]float64, len(recalls))
		found := 0.0
		for position, y := range l.labels {
			if y < l.least {
				continue
			}
			found++
			for i, recall := range recalls {
				if found >= needed(float64(recall*float64(l.relevant))) {
					highest[i] = max(highest[i], found/float64(position+1))
				}
			}
		}
		return kernel.Total(highest, nil).Value() / float64(len(recalls))
	}
}
