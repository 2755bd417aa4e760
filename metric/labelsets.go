package metric

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	const rank = "A class's rank counts the classes that score at least as high. "
	for _, m := range []struct {
		Def
		ofRow func(ranks []trueRank, falseClasses int) float64
	}{
		{Def{
			Name:    "coverage_error",
			Summary: "Mean number of top classes that it takes to cover a row's true ones.",
			Help:    rank + "A row counts the worst rank of a true class, or 0 if it has none.",
			Better:  Lower,
			Range:   notNegative,
		}, coverage},
		{Def{
			Name:    "lrap",
			Summary: "Label ranking average precision.",
			Help:    rank + "A row counts the mean, over its true classes, of the rank among those over the rank among all. With none it counts 1.",
			Better:  Higher,
			Range:   unitRange,
		}, labelPrecision},
		{Def{
			Name:    "ranking_loss",
			Summary: "Mean share of a row's pairs of a true and a false class that are out of order.",
			Help:    "A tie is out of order. A row with no such pair counts 0.",
			Better:  Lower,
			Range:   unitRange,
		}, misorderedShare},
	} {
		f := meanOf(overTrueRanks(m.Name, m.ofRow))
		f.ByOrder = true
		m.Family = ofLabelSets
		m.Needs = classNeeds
		m.OnlyMultiLabel = true
		m.Read = f
		register(m.Def)
	}
}

// A trueRank counts the true and the false classes that score at least as high as a true one.
type trueRank struct{ trues, falses int }

// overTrueRanks gives ofRow the ranks of a row's true classes, from the lowest score up. Labels that a row lacks are left out.
func overTrueRanks(name string, ofRow func(ranks []trueRank, falseClasses int) float64) Term {
	return Term{Name: name, Of: func(r *Rows, out []float64) []float64 {
		var trues, falses []float64
		var ranks []trueRank
		for i := range out {
			trues = scoresLabelled(trues, r, i, 1)
			falses = scoresLabelled(falses, r, i, 0)
			ranks = rankTrues(ranks, trues, falses)
			out[i] = ofRow(ranks, len(falses))
		}
		return out
	}}
}

func scoresLabelled(dst []float64, r *Rows, row int, label float64) []float64 {
	dst = slices.Grow(dst[:0], len(r.Labels))[:len(r.Labels)]
	n := 0
	for class, labels := range r.Labels {
		dst[n] = r.Scores[class][row]
		n += kernel.Bit(labels[row] == label)
	}
	return dst[:n]
}

func rankTrues(ranks []trueRank, trues, falses []float64) []trueRank {
	ranks = ranks[:0]
	if len(trues) == 0 {
		return ranks
	}
	slices.Sort(trues)
	for i, score := range trues {
		rank := trueRank{trues: len(trues) - i}
		if i > 0 && score == trues[i-1] {
			rank = ranks[i-1]
		}
		ranks = append(ranks, rank)
	}
	// A false class is first counted for the highest true one that it reaches, and then for all below that.
	for _, score := range falses {
		reached := kernel.Reached(score, trues)
		ranks[max(reached-1, 0)].falses += kernel.Bit(reached > 0)
	}
	for i := len(ranks) - 2; i >= 0; i-- {
		ranks[i].falses += ranks[i+1].falses
	}
	return ranks
}

func coverage(ranks []trueRank, _ int) float64 {
	if len(ranks) == 0 {
		return 0
	}
	return float64(ranks[0].trues + ranks[0].falses)
}

func labelPrecision(ranks []trueRank, _ int) float64 {
	if len(ranks) == 0 {
		return 1
	}
	sum := 0.0
	for _, rank := range ranks {
		sum += float64(rank.trues) / float64(rank.trues+rank.falses)
	}
	return sum / float64(len(ranks))
}

func misorderedShare(ranks []trueRank, falseClasses int) float64 {
	misordered := 0
	for _, rank := range ranks {
		misordered += rank.falses
	}
	return float64(misordered) / float64(max(len(ranks)*falseClasses, 1))
}

// overSamples is the mean of the rate among each row's own labels. name tells it from other rates.
func (r rate) overSamples(name string, threshold float64) OverRows {
	ofRow := func(numerator, denominator float64) float64 {
		return numerator / (denominator + oneIfZero(denominator))
	}
	isEmpty := func(_, denominator float64) float64 { return oneIfZero(denominator) }
	terms := []Term{r.ofEachRow("row's "+name, threshold, ofRow), r.ofEachRow("row without "+name, threshold, isEmpty)}
	return OverRows{Terms: terms, Value: func(weight float64, totals []float64) Value {
		v := mean(totals[0], weight)
		if totals[1] > 0 {
			v.Notices = []string{"the denominator is 0 for some rows, which have no label or no prediction; that counts as 0"}
		}
		return v
	}}
}

func (r rate) ofEachRow(name string, threshold float64, value func(numerator, denominator float64) float64) Term {
	return Term{Name: fmt.Sprint(name, " at ", threshold), Of: func(rows *Rows, out []float64) []float64 {
		for i := range out {
			var hits, alarms, misses int
			for class, labels := range rows.Labels {
				predicted := kernel.Bit(rows.Scores[class][i] >= threshold)
				hits += predicted & kernel.Bit(labels[i] == 1)
				alarms += predicted & kernel.Bit(labels[i] == 0)
				misses += (1 - predicted) & kernel.Bit(labels[i] == 1)
			}
			out[i] = value(r(Outcome{TP: float64(hits), FP: float64(alarms), FN: float64(misses)}))
		}
		return out
	}}
}
