package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/metric"
)

// combine gives the results that join several slots their values.
func (r *Reporter) combine(part *Part) {
	for _, c := range r.Combinations {
		part.Values[c.Result] = r.joined(c, part.Values[c.From:c.To])
		if part.knives != nil && part.Values[c.Result].Reason == "" {
			joinKnives(c, part)
		}
	}
}

// joinKnives joins the slots' values without each block, as their whole values were.
func joinKnives(c plan.Combination, part *Part) {
	slots := part.knives[c.From:c.To]
	joined := &part.knives[c.Result]
	joined.Units = slots[0].Units
	for _, j := range slots {
		joined.Filled.Merge(j.Filled)
		joined.Units = min(joined.Units, j.Units)
		joined.Why = cmp.Or(joined.Why, j.Why)
	}
	if slices.ContainsFunc(slots, func(j blocks.Jackknife) bool { return len(j.Shifts) == 0 }) {
		return
	}
	numbers := make([]float64, len(slots))
	for b := range slots[0].Shifts {
		for i := range slots {
			numbers[i] = part.Values[c.From+i].Number + slots[i].Shifts[b]
		}
		joined.Shifts = append(joined.Shifts, joinNumbers(c, numbers)-part.Values[c.Result].Number)
	}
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
	return metric.Value{Number: joinNumbers(c, numbers)}
}

func joinNumbers(c plan.Combination, numbers []float64) float64 {
	if c.Combine != nil {
		return c.Combine(numbers)
	}
	return exact.Total(numbers) / float64(len(numbers))
}
