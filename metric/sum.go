package metric

import (
	"errors"
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	of := []Option{{Name: "of", Choices: []string{"score", "label"}, Default: "score", Help: "What to add up."}}
	register(Def{
		Name:    "sum",
		Family:  ofScores,
		Summary: "Weighted mean of each row's total over all score columns.",
		Help:    "Details: `total`, the weighted sum before dividing.",
		Options: of,
		Needs:   Needs{Score: Finite, AllScores: true},
		Bind:    bindSum(rowTotal),
	})
	register(Def{
		Name:    "last-column-sum",
		Family:  ofScores,
		Summary: "Weighted mean of one score column, by default the last.",
		Help:    "Details: `total`, the weighted sum before dividing.",
		Options: of,
		Needs:   Needs{Score: Finite},
		Bind:    func(s *Spec) error { return errors.Join(bindLastColumn(s), bindSum(scoreTerm)(s)) },
	})
}

var rowTotal = Term{Name: "row total", Of: func(r *Rows, out []float64) []float64 {
	return addColumns(r.Scores, r.Score, out)
}}

// addColumns returns the total of each row over the columns. Unless there are several, that is the column only.
func addColumns(columns [][]float64, only, out []float64) []float64 {
	if len(columns) <= 1 {
		return only
	}
	for i := range out {
		var total kernel.Sum
		for _, column := range columns {
			if !math.IsNaN(column[i]) { // a label that the row lacks
				total.Add(column[i])
			}
		}
		out[i] = total.Value()
	}
	return out
}

var labelTotal = Term{Name: "label total", Of: func(r *Rows, out []float64) []float64 {
	return addColumns(r.Labels, r.Label, out)
}}

func bindSum(ofScores Term) func(*Spec) error {
	return func(s *Spec) error {
		term := ofScores
		if s.Option("of") == "label" {
			term = labelTotal
			s.Needs = Needs{Label: Real, MultiLabel: s.AllScores, PartlyLabelled: true}
		}
		s.Read = OverRows{Terms: []Term{term}, Value: func(weight float64, totals []float64) Value {
			v := mean(totals[0], weight)
			v.Details = map[string]any{"total": totals[0]}
			return v
		}}
		return nil
	}
}
