// Package mix splits the change in a weighted mean into what the slices' shares did, and what their values did.
package mix

import "github.com/assay-eval/assay/internal/kernel"

// A Mean is a slice's value and its weight. Without weight it has no value.
type Mean struct{ Value, Weight float64 }

// A Part is what one slice adds to the change.
type Part struct {
	Mix, Within          float64
	Share, BaselineShare float64
}

// Split returns the part of each slice. Each kind of change counts at the middle of the other, so swapping
// the two periods only turns the signs. A slice that has rows in just one period has only a share that moved.
func Split(now, before []Mean) []Part {
	totalNow, totalBefore := totalWeight(now), totalWeight(before)
	parts := make([]Part, len(now))
	for i := range parts {
		a, b := now[i], before[i]
		if a.Weight == 0 {
			a.Value = b.Value
		}
		if b.Weight == 0 {
			b.Value = a.Value
		}
		p := &parts[i]
		p.Share = a.Weight / totalNow
		p.BaselineShare = b.Weight / totalBefore
		p.Mix = (p.Share - p.BaselineShare) * (a.Value + b.Value) / 2
		p.Within = (p.Share + p.BaselineShare) / 2 * (a.Value - b.Value)
	}
	return parts
}

func totalWeight(all []Mean) float64 {
	var total kernel.Sum
	for _, m := range all {
		total.Add(m.Weight)
	}
	return total.Value()
}
