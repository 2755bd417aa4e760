package check_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	e "github.com/assay-eval/assay/internal/enginetest"
	"github.com/assay-eval/assay/internal/plan"
)

func TestTheFirstFaultWinsWhateverItsColumn(t *testing.T) {
	p := e.Plan(t, "logloss", plan.Config{})
	for want, rows := range map[string]e.Rows{
		"1 label 2 ":    {Label: e.Of(0., 2, 1), Score: e.Of(.1, .2, 7)},
		"0 score 7 ":    {Label: e.Of(0., 2, 1), Score: e.Of(7, .2, .1)},
		"1 weight -1 ":  {Label: e.Of(0., 1, 2), Score: e.Of(.1, .2, .3), Weight: e.Of(1., -1, 1)},
		"2 the score i": {Label: e.Of(0., 1, 1), Score: e.Of(.1, .2, math.NaN())},
	} {
		_, verdict := check.New(p, p.NewIndex(), nil).Check(rows.Chunk(), 0, 3)
		if got := fmt.Sprint(verdict.Fault.Row, " ", verdict.Fault.Problem); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDroppedRowsAreNotCheckedAndKeepTheirNumbers(t *testing.T) {
	p := e.Plan(t, "auc", plan.Config{SkipMissing: true, IgnoreLabel: "-100"})
	chunk := e.Rows{Label: e.Of("-100", "1", "9", "0", "1", "5"), Score: e.Of(.1, math.NaN(), .3, .4, .5, .6)}.Chunk()
	chunk.Keep = []bool{true, true, false, true, true, true}
	checker := check.New(p, p.NewIndex(), nil)

	rows, verdict := checker.Check(chunk, 0, 5)
	e.Expect(t, verdict.Fault == nil, true)
	e.Expect(t, []int{verdict.Rows, verdict.Dropped, rows.GivenLen}, []int{2, 1, 5})
	e.Expect(t, rows.Labels(p)[0].Bytes(), []byte{0, 1})
	e.Expect(t, column.As[float64](rows.Scores(p)[0]), []float64{.4, .5})

	_, verdict = checker.Check(chunk, 0, 6)
	e.Expect(t, verdict.Fault.Row, 5)
}

func TestTheNegativeClassIsNoted(t *testing.T) {
	p := e.Plan(t, "auc", plan.Config{Positive: "cat"})
	chunk := e.Rows{Label: e.Of("cat", "dog", "dog", "owl"), Score: e.Of(.1, .2, .3, .4)}.Chunk()
	rows, verdict := check.New(p, p.NewIndex(), nil).Check(chunk, 0, 4)
	e.Expect(t, rows.Labels(p)[0].Bytes(), []byte{1, 0, 0, 0})
	e.Expect(t, verdict.Negatives, "[{dog 1} {owl 3}]")
}
