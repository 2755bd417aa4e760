package render

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/assay-eval/assay"
)

// JSON writes the report with every digit of each value.
func JSON(w io.Writer, r *assay.Report) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(r)
}

// JSONLines writes each result as one line of JSON.
func JSONLines(w io.Writer, r *assay.Report) error {
	var lines bytes.Buffer
	enc := json.NewEncoder(&lines)
	for _, res := range r.Results {
		if err := enc.Encode(res); err != nil {
			return err
		}
	}
	_, err := lines.WriteTo(w)
	return err
}
