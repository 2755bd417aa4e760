package report

import (
	"fmt"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/metric"
)

// combine returns the results alone, given the values of all slots.
func (r *Reporter) combine(values []metric.Value) []metric.Value {
	for _, c := range r.Combinations {
		values[c.Result] = r.joined(c, values[c.From:c.To])
	}
	return values[:r.Results]
}

func (r *Reporter) joined(c plan.Combination, parts []metric.Value) metric.Value {
	numbers := make([]float64, len(parts))
	for i, part := range parts {
		if part.Reason != "" && r.LabelColumns > 1 {
			return metric.Undefined(fmt.Sprintf("for label %d, %s", i, part.Reason))
		}
		if part.Reason != "" {
			return metric.Undefined(fmt.Sprintf("for class %d, %s", i, part.Reason))
		}
		numbers[i] = part.Number
	}
	if c.Combine != nil {
		return metric.Value{Number: c.Combine(numbers)}
	}
	return metric.Value{Number: exact.Total(numbers) / float64(len(numbers))}
}
