package report

import (
	"maps"
	"slices"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/metric"
)

// A classOrder numbers the predicted classes, alike for all slices of a report.
type classOrder struct {
	names    []string
	numbers  map[float64]int // by code
	positive int
}

func newClassOrder(p *plan.Plan, seen []plan.Class) classOrder {
	order := classOrder{names: classNames(p, seen), numbers: map[float64]int{}}
	for i, name := range order.names {
		order.numbers[plan.Class{Name: name}.Code()] = i
	}
	order.positive = slices.Index(order.names, plan.Canonical(p.Positive))
	return order
}

func classNames(p *plan.Plan, classes []plan.Class) (names []string) {
	for _, name := range p.NamedClasses {
		names = append(names, plan.Canonical(name))
	}
	if names != nil {
		return names
	}
	all := map[string]bool{}
	for _, c := range classes {
		all[c.Name] = true
	}
	if p.Positive != "" {
		all[plan.Canonical(p.Positive)] = true
	}
	if len(all) == 0 || len(all) == 1 && (all["0"] || all["1"]) { // Rows of one kind are still binary.
		return []string{"0", "1"}
	}
	return slicing.InOrder(maps.Keys(all))
}

func (r *Reporter) readPredicted(n *plan.Node, st *totals.PredictedClasses, values []metric.Value) {
	classes := len(r.classes.names)
	if n.Matrix && classes > totals.MaxMatrixClasses {
		for _, out := range n.Outputs {
			values[out.Slot] = metric.Undefined(plan.TooManyForMatrix(classes))
		}
		return
	}
	outcomes := st.Read(r.classes.numbers)
	outcomes.Names = r.classes.names
	outcomes.Positive = r.classes.positive
	readOutcomes(n, outcomes, values)
}
