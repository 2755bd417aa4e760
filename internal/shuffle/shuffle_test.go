package shuffle_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	e "github.com/assay-eval/assay/internal/enginetest"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/shuffle"
	"github.com/assay-eval/assay/internal/wire"
)

func TestGatheredPartsGiveTheValuesOfTheWhole(t *testing.T) {
	p := e.Plan(t, "auc,ap,gauc,logloss", plan.Config{}, "c")
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(values int) column.Column {
		drawn := make([]float64, 500)
		for i := range drawn {
			drawn[i] = float64(rng.IntN(values))
		}
		return column.Of(drawn)
	}
	rows := e.Rows{Label: draw(2), Score: draw(50), Group: draw(20), By: []column.Column{draw(3)}}
	for i, scores := 0, column.As[float64](rows.Score); i < len(scores); i++ {
		scores[i] /= 50
	}
	want := e.Report(t, report.New(p, nil), rows.Set(t, p))

	set := rows.Set(t, p)
	var parts [3]bytes.Buffer
	var writers []*wire.Writer
	for i := range parts {
		writers = append(writers, wire.NewWriter(&parts[i], wire.Evaluator))
	}
	e.Must(t, shuffle.Scatter(t.Context(), p, set, []float64{.3, .6}, writers))
	gatherer := shuffle.NewGatherer(p)
	for i, w := range writers {
		_, err := w.Close()
		e.Must(t, err)
		r := wire.NewReader(&parts[i], wire.Evaluator)
		gatherer.Load(r)
		e.Must(t, r.Close())
		e.Must(t, gatherer.Fold(t.Context(), 1))
	}

	reporter := report.New(p, nil)
	if e.Report(t, reporter, set) == want {
		t.Error("the rows are still in the set")
	}
	reporter.Partials = gatherer.Partials(set)
	e.Expect(t, e.Report(t, reporter, set), want)
}
