package testrows

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
)

// Close reports whether two values agree within 1e-12, or are both undefined.
func Close(a, b float64) bool {
	if math.IsNaN(a) && math.IsNaN(b) {
		return true
	}
	return math.Abs(a-b) <= 1e-12*max(1, math.Abs(b))
}

// SameDetail is Close for a detail, which may also be a count, a text or a matrix.
func SameDetail(a, b any) bool {
	x := reflect.ValueOf(a)
	y := reflect.ValueOf(b)
	switch {
	case x.Kind() != y.Kind():
		return false
	case x.Kind() == reflect.Float64:
		return Close(x.Float(), y.Float())
	case x.Kind() != reflect.Slice:
		return a == b
	}
	for i := range min(x.Len(), y.Len()) {
		if !SameDetail(x.Index(i).Interface(), y.Index(i).Interface()) {
			return false
		}
	}
	return x.Len() == y.Len()
}

// builtFromCounts reports whether the value must have the same bits at any split.
func builtFromCounts(spec *metric.Spec, rows Rows) bool {
	if rows.Weight != nil {
		return false
	}
	hasFraction := func(y float64) bool { return y != math.Trunc(y) }
	if spec.Label == metric.Soft && slices.ContainsFunc(rows.Label, hasFraction) {
		return false
	}
	switch f := spec.Read.(type) {
	case metric.OverRows:
		return spec.Score == metric.NoScore && spec.Label != metric.Real
	case metric.CollectCuts:
		return false
	case metric.OverBins:
		return !f.ScoreSums
	}
	return true
}

// exactNotices leaves out those that rest on a sample of the rows, which depends on the batches.
func exactNotices(r *assay.Report) []string {
	return slices.DeleteFunc(slices.Clone(r.Notices), func(notice string) bool {
		return strings.HasPrefix(notice, "the group ids") || strings.Contains(notice, "as ranks do")
	})
}

// CompareReports holds got to want, by the promise on numbers.
func CompareReports(t *testing.T, what string, got, want *assay.Report, rows Rows) {
	t.Helper()
	if got.Rows != want.Rows || len(got.Results) != len(want.Results) || !slices.Equal(exactNotices(got), exactNotices(want)) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
	for i, w := range want.Results {
		g := got.Results[i]
		same := Close(g.Value, w.Value) && g.Reason == w.Reason && g.Rows == w.Rows &&
			maps.Equal(g.Slice, w.Slice) && maps.EqualFunc(g.Details, w.Details, SameDetail)
		specs, err := metric.Parse(w.Metric)
		if err != nil || builtFromCounts(specs[0], rows) {
			same = same && math.Float64bits(g.Value) == math.Float64bits(w.Value)
		}
		if !same {
			t.Errorf("%s: got %+v, want %+v", what, g, w)
		}
	}
}
