package metric

import "math"

func init() {
	registerRanking(Def{
		Name:    "err",
		Family:  ofLists,
		Summary: "Expected reciprocal rank at which a reader is satisfied.",
		Help:    "A row satisfies with the chance (2^label - 1)/2^`max_grade`, if none above it has.",
		Options: []Option{{Name: "max_grade", Min: 1e-3, Max: 1000, Default: "4", Help: "The highest grade that there can be."}, oneOrderOption},
		Bind: func(s *Spec) error {
			s.HighestLabel = s.Float("max_grade")
			return nil
		},
	}, optionalK, "zero", func(s *Spec) ranked { return expectedReciprocalRank(math.Exp2(-s.Float("max_grade"))) })
	registerRanking(Def{
		Name:    "rbp",
		Family:  ofLists,
		Summary: "Rank-biased precision.",
		Help:    "A group scores 1-p times the sum, over its relevant positions, of p^(position-1).",
		Options: []Option{relevantFrom, {Name: "p", Min: 1e-9, Max: 1 - 1e-9, Default: "0.8", Help: "The chance that a reader goes on to the next row."}},
	}, optionalK, "zero", func(s *Spec) ranked { return rankBiasedPrecision(s.Float("p")) })
}

func expectedReciprocalRank(unit float64) ranked {
	return func(l list) float64 {
		sum, unsatisfied := 0.0, 1.0
		for position, y := range l.labels {
			if y > 0 {
				here := float64(unsatisfied * (math.Exp2(y) - 1) * unit)
				sum += here / float64(position+1)
				unsatisfied -= here
			}
		}
		return sum
	}
}

func rankBiasedPrecision(goesOn float64) ranked {
	return func(l list) float64 {
		sum := 0.0
		for t := range l.tiers(l.k) {
			if t.relevant > 0 {
				stopsWithin := math.Pow(goesOn, float64(t.start)) * -math.Expm1(float64(t.shown)*math.Log(goesOn))
				sum += float64(stopsWithin * (float64(t.relevant) / float64(t.size)))
			}
		}
		return sum
	}
}
