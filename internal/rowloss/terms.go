package rowloss

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/metric"
)

var score = metric.Term{Of: func(r *metric.Rows, _ []float64) []float64 { return r.Score }}

var wrongClass = metric.Term{Of: func(r *metric.Rows, out []float64) []float64 {
	for i, y := range r.Label {
		out[i] = float64(kernel.Bit(r.Score[i] != y))
	}
	return out
}}

// missedLabels is minus the score of the true class, or of several labels the squared distance from their scores.
var missedLabels = metric.Term{Of: func(r *metric.Rows, out []float64) []float64 {
	if len(r.Labels) == 0 {
		for i, y := range r.Label {
			out[i] = -r.Scores[min(int(y), len(r.Scores)-1)][i]
		}
		return out
	}
	clear(out)
	for k, labels := range r.Labels {
		for i, y := range labels {
			if miss := y - r.Scores[k][i]; !math.IsNaN(miss) {
				out[i] += miss * miss
			}
		}
	}
	return out
}}

// outcome is 1 for the rows of one label that are predicted wrongly, or rightly if wrong is 0.
func outcome(f metric.OverOutcomes, label, wrong float64) metric.Term {
	return metric.Term{Of: func(r *metric.Rows, out []float64) []float64 {
		for i, own := range f.Wrong(r, out) {
			out[i] = float64(kernel.Bit(own == wrong && r.Label[i] == label))
		}
		return out
	}}
}

// ToRanks replaces each score by about the share of rows that lie below it. Only rows with weight count.
func ToRanks(scores, weights []float32) {
	const probes, steps = 1 << 14, 256
	var probed []float64
	for row := 0; row < len(scores); row += len(scores)/probes + 1 {
		if weights[row] > 0 {
			probed = append(probed, float64(scores[row]))
		}
	}
	if probed == nil {
		return
	}
	slices.Sort(probed)
	cuts := make([]float64, steps)
	for i := range cuts {
		cuts[i] = probed[i*len(probed)/steps]
	}
	ranks := make([]float32, steps+1)
	for i, cut := range cuts {
		first, _ := slices.BinarySearch(cuts, cut)
		ranks[i+1] = float32(first+i+1) / 2 / steps // Tied rows stand in the middle of their tie.
	}
	for row, v := range scores {
		scores[row] = ranks[kernel.Reached(float64(v), cuts)]
	}
}

// squared stands for a term's spread.
func squared(term metric.Term) metric.Term {
	return metric.Term{Of: func(r *metric.Rows, out []float64) []float64 {
		for i, v := range term.Of(r, out) {
			out[i] = v * v
		}
		return out
	}}
}
