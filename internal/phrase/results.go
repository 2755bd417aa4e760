package phrase

import (
	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
)

// DefOf looks a spec up among assay's names and then each tool's, since a report holds only its text.
func DefOf(spec string) *metric.Def {
	for _, tool := range append([]string{""}, metric.Tools()...) {
		specs, err := metric.Dialect{Like: tool}.Parse(spec)
		if err == nil {
			return specs[0].Def
		}
	}
	return new(metric.Def)
}

// Distinct returns the results' values of something, in the order first seen.
func Distinct(all []assay.Result, of func(assay.Result) string) (values []string) {
	seen := map[string]bool{}
	for _, res := range all {
		if v := of(res); !seen[v] {
			seen[v] = true
			values = append(values, v)
		}
	}
	return values
}
