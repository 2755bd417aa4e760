package render

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
)

var labelMarks = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Prometheus writes gauges in the text format that a textfile collector reads. An undefined value is NaN.
func Prometheus(w io.Writer, r *assay.Report) error {
	out := bufio.NewWriter(w)
	results := latest(r)
	writeGauge(out, "value", results, func(res assay.Result) (float64, bool) { return res.Value, true })
	writeGauge(out, "rows", results, func(res assay.Result) (float64, bool) { return float64(res.Rows), true })
	for _, key := range trackedDetails {
		writeGauge(out, key, results, func(res assay.Result) (float64, bool) {
			value, ok := res.Details[key].(float64)
			return value, ok
		})
	}
	return out.Flush()
}

// writeGauge writes nothing if no result has the figure. The writer keeps any error.
func writeGauge(out *bufio.Writer, figure string, results []assay.Result, valueOf func(assay.Result) (float64, bool)) {
	head := fmt.Sprintf("# HELP assay_%[1]s The %[1]s of each result.\n# TYPE assay_%[1]s gauge\n", figure)
	for _, res := range results {
		value, ok := valueOf(res)
		if !ok {
			continue
		}
		_, _ = fmt.Fprintf(out, "%sassay_%s{%s} %s\n", head, figure, seriesOf(res).labels(), strconv.FormatFloat(value, 'g', -1, 64))
		head = ""
	}
}

func (s series) labels() string {
	var labels []string
	for _, pair := range [][2]string{{"task", s.task}, {"metric", s.metric}, {"model", s.model}, {"slice", s.slice}} {
		if pair[1] != "" {
			labels = append(labels, pair[0]+`="`+labelMarks.Replace(escape.Terminal(pair[1]))+`"`)
		}
	}
	return strings.Join(labels, ",")
}
