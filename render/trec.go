package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/phrase"
)

var dottedCutoff = regexp.MustCompile(`^(P|recall|map_cut|ndcg_cut|success|set_F|iprec_at_recall)\.`)

// TrecEval writes trec_eval's three columns: the measure, the query or "all", and the value. Each query's lines come
// first, if the report has them. Each of several models starts with a line "runid". A slice stands in the place of "all".
func TrecEval(w io.Writer, r *assay.Report) error {
	out := bufio.NewWriter(w)
	models := phrase.Distinct(r.Results, sourceOf)
	for _, model := range models {
		if len(models) > 1 {
			writeTrecLine(out, "runid", "all", escape.Terminal(model))
		}
		if r.PerGroup != nil {
			writeQueries(out, r.PerGroup, model)
		}
		if r.Tag != "" {
			writeTrecLine(out, "runid", "all", escape.Terminal(r.Tag))
		}
		for _, res := range r.Results {
			if sourceOf(res) == model {
				writeTrecLine(out, res.Metric, cmp.Or(strings.Join(strings.Fields(phrase.Pairs(res.Slice)), ","), "all"), trecValue(res.Metric, res.Value))
			}
		}
	}
	return out.Flush()
}

func sourceOf(res assay.Result) string { return cmp.Or(res.Name, res.Model) }

// writeQueries orders them by their bytes, and leaves out two measures, as trec_eval does.
func writeQueries(out *bufio.Writer, groups *assay.ListedGroups, model string) {
	order := make([]int, len(groups.IDs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(groups.IDs[a], groups.IDs[b]) })
	for _, row := range order {
		for _, c := range groups.Columns {
			if c.Model == model && c.Metric != "num_q" && c.Metric != "gm_map" && row < len(c.Values) && !math.IsNaN(c.Values[row]) {
				writeTrecLine(out, c.Metric, groups.IDs[row], trecValue(c.Metric, c.Values[row]))
			}
		}
	}
}

func trecValue(measure string, v float64) string {
	isCount := strings.HasPrefix(measure, "num_") || strings.HasPrefix(measure, "Num")
	switch {
	case math.IsNaN(v):
		return "nan"
	case isCount:
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%6.4f", v)
}

func writeTrecLine(out *bufio.Writer, measure, query, value string) {
	measure = dottedCutoff.ReplaceAllString(measure, "${1}_")
	_, _ = fmt.Fprintf(out, "%-22s\t%s\t%s\n", escape.Terminal(measure), escape.Terminal(query), value) // The writer keeps its error.
}
