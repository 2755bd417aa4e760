package render

import (
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
)

// Paddle writes a line for each monitor, as Paddle logs it. A slice's line has
// its values in brackets after the name.
func Paddle(w io.Writer, r *assay.Report) error {
	var out strings.Builder
	for rest := r.Results; len(rest) > 0; {
		first, set := rest[0], map[string]assay.Result{}
		for ; len(rest) > 0 && rest[0].Name == first.Name && maps.Equal(rest[0].Slice, first.Slice) && stepText(rest[0]) == stepText(first); rest = rest[1:] {
			name, _, _ := strings.Cut(rest[0].Metric, ":")
			set[name] = rest[0]
		}
		name := first.Name
		if name == "" {
			name = first.Model
		}
		if len(first.Slice) > 0 {
			name += "[" + pairs(first.Slice) + "]"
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
		line = fmt.Sprintf("User Count=%v INS Count=%v UAUC=%s WUAUC=%s ", users.Details["groups"], users.Details["rows"], value("uauc", zero), value("wuauc", zero))
		return line, ok
	}
	line = fmt.Sprintf("AUC=%s BUCKET_ERROR=%s MAE=%s RMSE=%s Actual CTR=%s Predicted CTR=%s COPC=%s INS Count=%.0f",
		value("auc", "-0.500000"), value("bucket_error", zero), value("mae", "nan"), value("rmse", "nan"),
		value("actual_ctr", "nan"), value("predicted_ctr", "nan"), value("copc", "nan"), set["count"].Value)
	return line, ok
}
