package capi

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/job"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func question(t *testing.T, text string) *Question {
	q, err := Parse[Question](text)
	must(t, err)
	return q
}

func open(t *testing.T, text string) Accumulator {
	o, err := Open(question(t, text))
	must(t, err)
	return o.(Accumulator)
}

// positiveRow has the label 1, and one score in both of the columns pred and other.
func positiveRow(score float64) func(*job.Request) job.Rows {
	field := func(name string, v float64) job.Field {
		return job.Field{Name: name, Columns: []column.Column{column.Of([]float64{v})}}
	}
	frame := &job.Frame{Fields: []job.Field{field("label", 1), field("pred", score), field("other", score)}}
	return func(*job.Request) job.Rows { return frame.Rows() }
}

func wantMisuse(t *testing.T, err error, want string) {
	t.Helper()
	if !errors.As(err, &job.Misuse{}) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a misuse with %q", err, want)
	}
}

func TestEvaluatorAddsSavesAndMerges(t *testing.T) {
	first := open(t, `{"metrics": ["mae"]}`)
	must(t, first.Add(t.Context(), "", positiveRow(.25)))
	var file bytes.Buffer
	_, err := first.WriteTo(&file)
	must(t, err)
	loaded, err := Load(t.Context(), new(Question), file.Bytes(), first.Local())
	must(t, err)

	second := open(t, `{"metrics": ["mae"]}`)
	must(t, second.Add(t.Context(), "", positiveRow(.75)))
	must(t, second.Merge(loaded))
	report, err := second.Report(t.Context(), new(Question))
	must(t, err)
	if mae, _ := report.Value("mae"); mae != .5 || report.Rows != 2 {
		t.Errorf("mae is %v over %d rows, want 0.5 over 2", mae, report.Rows)
	}
}

func TestFirstRowsFixTheShape(t *testing.T) {
	const twoModels = `{"pred": [{"name": "a", "columns": ["pred"]}, {"name": "b", "columns": ["other"]}]}`
	e := open(t, `{"metrics": ["mae"]}`)
	must(t, e.Add(t.Context(), twoModels, positiveRow(.25)))
	wantMisuse(t, e.Add(t.Context(), "", positiveRow(.25)), "give all rows the same")
	report, err := e.Report(t.Context(), new(Question))
	must(t, err)
	if len(report.Results) != 2 || report.Results[1].Model != "b" || report.Rows != 1 {
		t.Errorf("got %+v, want one row of models a and b", report)
	}
}

func TestMonitorsTakeRowsInTheirPhase(t *testing.T) {
	m := open(t, `{"kind": "monitors"}`)
	ask := func(text string) {
		_, err := Ask(t.Context(), m, question(t, text), nil)
		must(t, err)
	}
	ask(`{"ask": "register", "monitors": [{"name": "m", "method": "AucCalculator", "label": "label", "target": "pred"}]}`)
	must(t, m.Add(t.Context(), "", positiveRow(.25)))
	ask(`{"ask": "flip_phase"}`)
	must(t, m.Add(t.Context(), "", positiveRow(.75)))
	report, err := m.Report(t.Context(), &Question{Name: "m"})
	must(t, err)
	if mae, _ := report.Value("mae"); mae != .25 {
		t.Errorf("mae = %v, want 0.25, of the row that came in the update phase", mae)
	}
	wantMisuse(t, m.Merge(open(t, `{"metrics": ["mae"]}`)), "merge each with its own kind")
}

func TestMisuse(t *testing.T) {
	_, err := Parse[Question](`{"metric": "auc"}`)
	wantMisuse(t, err, `unknown field "metric"`)
	_, err = Parse[job.Request](`{"threads": "two"}`)
	wantMisuse(t, err, "Means.threads cannot be a string")
	_, err = Open(question(t, `{"compare": true}`))
	wantMisuse(t, err, "ask assay_report")
	_, err = Ask(t.Context(), nil, &Question{Ask: "describe"}, nil)
	wantMisuse(t, err, `cannot be asked "describe"`)
}
