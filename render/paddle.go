package render

import (
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/phrase"
)

// Paddle writes a line for each monitor, as Paddle logs it. A slice's line has
// its values in brackets after the name.
func Paddle(w io.Writer, r *assay.Report) error {
	var out strings.Builder
	for _, results := range splitByLine(r.Results) {
		first := results[0]
		set := map[string]assay.Result{}
		for _, res := range results {
			name, _, _ := strings.Cut(res.Metric, ":")
			set[name] = res
		}
		name := first.Name
		if name == "" {
			name = first.Model
		}
		if len(first.Slice) > 0 {
			name += "[" + phrase.Pairs(first.Slice) + "]"
		}
		line, ok := paddleLine(set)
		if !ok {
			return fmt.Errorf("%q has neither the metrics of ctr nor uauc and wuauc; choose another format", name)
		}
		out.WriteString(escape.Terminal(name) + ": " + line + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// splitByLine cuts results wherever the monitor, the slice or the step changes.
func splitByLine(results []assay.Result) (lines [][]assay.Result) {
	start := 0
	for i := range results {
		if i+1 == len(results) || !sameLine(results[i], results[i+1]) {
			lines = append(lines, results[start:i+1])
			start = i + 1
		}
	}
	return lines
}

func sameLine(a, b assay.Result) bool {
	return a.Name == b.Name && maps.Equal(a.Slice, b.Slice) && phrase.Step(a) == phrase.Step(b)
}

// paddleLine keeps Paddle's stand-ins for undefined values, which log scrapers expect.
func paddleLine(set map[string]assay.Result) (line string, ok bool) {
	ok = true
	value := func(metric, undefined string) string {
		res, found := set[metric]
		ok = ok && found
		if res.Reason != "" {
			return undefined
		}
		return fmt.Sprintf("%.6f", res.Value)
	}
	const zero = "0.000000"
	if users, found := set["uauc"]; found {
		line = fmt.Sprintf("User Count=%v INS Count=%v UAUC=%s WUAUC=%s ",
			users.Details["groups"], users.Details["rows"], value("uauc", zero), value("wuauc", zero))
		return line, ok
	}
	line = fmt.Sprintf("AUC=%s BUCKET_ERROR=%s MAE=%s RMSE=%s Actual CTR=%s Predicted CTR=%s COPC=%s INS Count=%.0f",
		value("auc", "-0.500000"), value("bucket_error", zero), value("mae", "nan"), value("rmse", "nan"),
		value("actual_ctr", "nan"), value("predicted_ctr", "nan"), value("copc", "nan"), set["count"].Value)
	return line, ok
}
