package job

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/render"
)

var formats = map[string]func(io.Writer, *assay.Report) error{
	"table":      render.Table,
	"json":       render.JSON,
	"jsonl":      render.JSONLines,
	"csv":        render.CSV,
	"markdown":   render.Markdown,
	"paddle":     render.Paddle,
	"trec_eval":  render.TrecEval,
	"paper":      render.Paper,
	"latex":      render.LaTeX,
	"flat":       render.Flat,
	"prometheus": render.Prometheus,
	"html":       render.HTML,
	"points":     render.CurveCSV,
}

// Render writes a report in a format that --format names.
func Render(w io.Writer, format string, r *assay.Report) error {
	if formats[format] == nil {
		return fmt.Errorf("there is no format %s; %s", suggest.Quote(format), suggest.Cure(format, slices.Sorted(maps.Keys(formats))))
	}
	return formats[format](w, r)
}
