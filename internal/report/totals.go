package report

import (
	"fmt"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/metric"
)

func readSums(n *plan.Node, s *totals.Sums, values []metric.Value) {
	for _, out := range n.Outputs {
		sums := make([]float64, len(out.Terms))
		for i, term := range out.Terms {
			sums[i] = s.Total(term)
		}
		f := out.Spec.Read.(metric.OverRows)
		if f.LabelSpread {
			sums = append(sums, s.LabelSpread())
		}
		if finite(s.Weight()) && finite(sums...) {
			values[out.Slot] = f.Value(s.Weight(), sums)
		}
	}
}

func readBins(n *plan.Node, h *totals.Histogram, values []metric.Value) {
	bins := h.Read()
	for _, out := range n.Outputs {
		if finite(bins.Total.Total()) {
			values[out.Slot] = out.Spec.Read.(metric.OverBins).Value(bins)
		}
	}
}

func readOutcomes(n *plan.Node, outcomes *totals.Outcomes, values []metric.Value) {
	for _, out := range n.Outputs {
		f := out.Spec.Read.(metric.OverOutcomes)
		switch {
		case f.Class >= len(outcomes.Class):
			values[out.Slot] = metric.Undefined(fmt.Sprintf("it reads class %d, and there are only %d", f.Class, len(outcomes.Class)))
		case finite(outcomes.Weight * float64(2*len(outcomes.Class))):
			values[out.Slot] = f.Value(outcomes)
		}
	}
}
