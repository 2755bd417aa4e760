package render

import (
	"encoding/csv"
	"io"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/phrase"
)

// CurveCSV writes a row for each point of a report of one kind of curve, with its model and slice.
func CurveCSV(w io.Writer, r *assay.Report) error {
	out := csv.NewWriter(w)
	titled := false
	for _, res := range r.Results {
		points, err := curve.Of(res.Details)
		if err != nil {
			return err
		}
		if !titled && points.Columns != nil {
			titled = true
			_ = out.Write(append([]string{"model", "slice"}, points.Columns...)) // The writer keeps its error.
		}
		for _, point := range points.Rows {
			record := []string{escape.CSV(res.Model), escape.CSV(phrase.Pairs(res.Slice))}
			for _, v := range point {
				record = append(record, v.String())
			}
			_ = out.Write(record)
		}
	}
	out.Flush()
	return out.Error()
}
