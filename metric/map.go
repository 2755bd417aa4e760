package metric

import (
	"math"

	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	registerRanking(Def{
		Name:    "map",
		Family:  ofLists,
		Summary: "Mean average precision of ranked lists.",
		Help:    "A group scores the sum of the precision at each relevant position, over a denominator.",
		Options: []Option{relevantFrom, {
			Name:    "denominator",
			Choices: []string{"relevant", "min"},
			Default: "relevant",
			Help:    "All the group's relevant rows, as in XGBoost 1 and trec_eval, or at most k of them, as in later XGBoost.",
		}},
	}, optionalK, "one", func(s *Spec) ranked {
		capped := s.Option("denominator") == "min"
		return func(l list) float64 {
			if capped {
				return precisionSum(l) / float64(min(l.k, l.relevant))
			}
			return precisionSum(l) / float64(l.relevant)
		}
	})
	registerRanking(Def{
		Name:    "gm_map",
		Family:  ofLists,
		Summary: "Geometric mean of average precision, which stresses the worst queries.",
		Help:    "A group scores ln max(AP, 1e-5), and the exponential is taken last.",
		Options: []Option{relevantFrom, oneOrderOption},
		Bind:    bindGeometric,
	}, noK, "zero", func(*Spec) ranked { return scaledLogPrecision })
	registerRanking(Def{
		Name:    "infap",
		Family:  ofLists,
		Summary: "Average precision inferred from a sampled pool.",
		Help: "A negative grade marks a document of the pool that was not judged. A relevant row scores (1 + q·(a+ε)/(a+b+2ε)) over its position, " +
			"where a rows above it are relevant, b judged not relevant, q in the pool, and ε is 1e-5. A group scores their sum over its relevant rows.",
		Options: []Option{relevantFrom, oneOrderOption},
	}, noK, "zero", func(*Spec) ranked { return inferredPrecision })
}

const leastPrecision = 1e-5

// scaledLogPrecision is from 0 to 1, as the scores of empty groups and of missing queries are.
func scaledLogPrecision(l list) float64 {
	return 1 - math.Log(max(precisionSum(l)/float64(l.relevant), leastPrecision))/math.Log(leastPrecision)
}

func bindGeometric(s *Spec) error {
	f := s.Read.(OverGroups)
	scaledMean := f.Value
	f.Mean = nil
	f.Value = func(totals []float64) Value {
		v := scaledMean(totals)
		v.Number = math.Pow(leastPrecision, 1-v.Number)
		v.Notices = nil // Their figures are on the other scale.
		return v
	}
	s.Read = f
	return nil
}

func inferredPrecision(l list) float64 {
	const smoothing = 1e-5
	if !l.judgedOnly {
		l.Group = groups.WithPool(l.Group)
	}
	var sum, relevant, judged, pooled float64
	for position, y := range l.labels {
		if y >= l.least {
			sum += (1 + float64(pooled*((relevant+smoothing)/(judged+2*smoothing)))) / float64(position+1)
			relevant++
		}
		judged += float64(kernel.Bit(y >= 0))
		pooled += float64(kernel.Bit(y >= groups.PoolLabel))
	}
	return sum / float64(l.relevant)
}

// precisionSum returns the expected sum of precision at the relevant positions.
// A position in a tier of n rows, r of them relevant, is relevant with chance
// r/n; given that, each earlier one in the tier is with chance (r-1)/(n-1).
func precisionSum(l list) float64 {
	sum, before := 0.0, 0
	for t := range l.tiers(l.k) {
		if t.size == 1 {
			before += t.relevant
			sum += float64(t.relevant*before) / float64(t.start+1)
			continue
		}
		chance := float64(t.relevant) / float64(t.size)
		others := float64(t.relevant-1) / float64(t.size-1)
		for i := range t.shown {
			sum += chance * (float64(before+1) + float64(float64(i)*others)) / float64(t.start+i+1)
		}
		before += t.relevant
	}
	return sum
}
