package render

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
)

// trackedDetails are the details that go to a tracker beside the value.
var trackedDetails = []string{"ci_low", "ci_high", "baseline_value", "delta", "delta_ci_low", "delta_ci_high", "p_value"}

// A series is what tells one result from the others.
type series struct{ task, metric, model, slice string }

func seriesOf(res assay.Result) series {
	var pairs []string
	for _, column := range slices.Sorted(maps.Keys(res.Slice)) {
		pairs = append(pairs, unmistakable(column)+"="+unmistakable(res.Slice[column]))
	}
	return series{res.Name, res.Metric, res.Model, strings.Join(pairs, ",")}
}

// unmistakable quotes a text that would blur the pairs of a slice.
func unmistakable(text string) string {
	if strings.ContainsAny(text, `,="`) || escape.Terminal(text) != text {
		return strconv.Quote(text)
	}
	return text
}

// latest returns the results of the last step, each series once.
func latest(r *assay.Report) (results []assay.Result) {
	seen := map[series]bool{}
	for _, res := range r.Results {
		last := r.Results[len(r.Results)-1].Step
		isEarlier := res.Step != nil && last != nil && *res.Step != *last
		if key := seriesOf(res); !isEarlier && !seen[key] {
			seen[key] = true
			results = append(results, res)
		}
	}
	return results
}
