package fill_test

import (
	"bytes"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	e "github.com/assay-eval/assay/internal/enginetest"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/wire"
)

func clicks(labels ...float64) e.Rows {
	slices := make([]string, len(labels))
	for i := range slices {
		slices[i] = string(rune('a' + i))
	}
	return e.Rows{Label: column.Of(labels), Score: column.Of(make([]float64, len(labels))), By: []column.Column{column.Of(slices)}}
}

func TestMergeAddsSlicesAndLeavesTheOther(t *testing.T) {
	p := e.Plan(t, "mae", plan.Config{}, "c")
	a := clicks(1, 0).Set(t, p)
	b := clicks(0, 0, 1).Set(t, p)
	fill.New(p).Merge(a, b, 1)
	e.Expect(t, e.Report(t, report.New(p, nil), a), "5 rows: 0.4; a 2 rows: 0.5; b 2 rows: 0; c 1 rows: 1")
	e.Expect(t, e.Report(t, report.New(p, nil), b), "3 rows: 0.3333333333; a 1 rows: 0; b 1 rows: 0; c 1 rows: 1")
}

func TestAWindowForgetsRowsAndSlices(t *testing.T) {
	p := e.Plan(t, "mae", plan.Config{}, "c")
	w := fill.NewWindow(p, 2)
	for _, step := range []struct {
		rows e.Rows
		want string
	}{
		{clicks(1, 1), "2 rows: 1; a 1 rows: 1; b 1 rows: 1"},
		{clicks(0, 0), "4 rows: 0.5; a 2 rows: 0.5; b 2 rows: 0.5"},
		{clicks(1), "3 rows: 0.3333333333; a 2 rows: 0.5; b 1 rows: 0"},
		{clicks(1), "2 rows: 1; a 2 rows: 1"},
		{clicks(0), "2 rows: 0.5; a 2 rows: 0.5"},
	} {
		w.Extend(step.rows.Set(t, p))
		w.End()
		e.Expect(t, e.Report(t, report.New(p, nil), w.Total()), step.want)
	}
}

func TestASavedSetLoads(t *testing.T) {
	p := e.Plan(t, "mae,auc", plan.Config{}, "c")
	var saved bytes.Buffer
	w := wire.NewWriter(&saved, wire.Evaluator)
	clicks(1, 0).Set(t, p).Save(p, w)
	_, err := w.Close()
	e.Must(t, err)

	r := wire.NewReader(&saved, wire.Evaluator)
	merged := fill.NewSet(p)
	fill.New(p).Merge(merged, fill.New(p).Load(r), 0)
	e.Must(t, r.Close())
	e.Expect(t, e.Report(t, report.New(p, nil), merged), "2 rows: 0.5 0.5; a 1 rows: 1 NaN; b 1 rows: 0 NaN")
}
