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
	fewest := slices.MinFunc(slots, func(a, b blocks.Jackknife) int { return len(a.Shifts) - len(b.Shifts) })
	parts := len(fewest.Shifts)
	if parts == 0 || joined.Why != "" {
		return
	}
	joined.Filled = joined.Filled.InParts(parts)
	joined.Units = min(joined.Units, parts)
	numbers := make([]float64, len(slots))
	for left := range parts {
		for i := range slots {
			numbers[i] = part.Values[c.From+i].Number + slots[i].ShiftOfPart(left, parts)
		}
		joined.Shifts = append(joined.Shifts, joinNumbers(c, numbers)-part.Values[c.Result].Number)
	}
}

func (r *Reporter) joined(c plan.Combination, parts []metric.Value) metric.Value {
	numbers := make([]float64, len(parts))
	for i, part := range parts {
		switch {
		case part.Reason == "":
			numbers[i] = part.Number
		case c.Targets == 1:
			return part
		case r.LabelColumns > 1:
			return metric.Undefined(fmt.Sprintf("for label %d, %s", i%c.Targets, part.Reason))
		default:
			return metric.Undefined(fmt.Sprintf("for class %d, %s", i%c.Targets, part.Reason))
		}
	}
	v := metric.Value{Number: joinNumbers(c, numbers)}
	if c.Targets == 1 {
		v.Notices = parts[0].Notices
	}
	return v
}

func joinNumbers(c plan.Combination, numbers []float64) float64 {
	if c.Combine != nil {
		return c.Combine(numbers)
	}
	return exact.Total(numbers) / float64(len(numbers))
}
