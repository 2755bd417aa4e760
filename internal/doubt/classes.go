package doubt

import (
	"fmt"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/suggest"
)

// classNotices points out labels and predictions that seem to name the classes differently.
func classNotices(p *plan.Plan, seen []plan.Class) (notices []string) {
	var neverPredicted, neverLabelled []string
	positiveSeen := false
	for _, c := range seen {
		positiveSeen = positiveSeen || c.Name == plan.Canonical(p.Positive)
		if !c.Predicted {
			neverPredicted = append(neverPredicted, c.Name)
		}
		if !c.Labelled {
			neverLabelled = append(neverLabelled, c.Name)
		}
	}
	if neverPredicted != nil && neverLabelled != nil {
		notices = append(notices, fmt.Sprintf("the labels %s are never predicted, and the predictions %s are never labels; if they are the same classes, write them the same way in both columns",
			suggest.List(neverPredicted), suggest.List(neverLabelled)))
	}
	if p.Positive != "" && len(seen) > 0 && !positiveSeen {
		notices = append(notices, fmt.Sprintf("no label or prediction is %s; check --positive", suggest.Quote(p.Positive)))
	}
	return notices
}
