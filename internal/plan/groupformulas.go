package plan

import (
	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/metric"
)

// GroupFormulas gives groups to a node's outputs. Their totals lie one after another.
type GroupFormulas struct {
	All      []metric.OverGroups // by output
	ByColumn [][]int             // the outputs that read each of Node.Columns
	Depth    []int               // the most ranks that they read of each
	// ClassesOnly says that none reads more than the scores of each class.
	ClassesOnly bool

	starts []int // of each output's totals, and their end
}

func newGroupFormulas(n *Node) *GroupFormulas {
	f := &GroupFormulas{ByColumn: make([][]int, len(n.Columns)), ClassesOnly: true, starts: []int{0}}
	for i, out := range n.Outputs {
		formula := out.Spec.Read.(metric.OverGroups)
		f.All = append(f.All, formula)
		f.ByColumn[out.Column] = append(f.ByColumn[out.Column], i)
		f.ClassesOnly = f.ClassesOnly && formula.ClassesOnly
		f.starts = append(f.starts, f.starts[i]+formula.Totals)
	}
	for _, c := range n.Columns {
		f.Depth = append(f.Depth, c.depth)
	}
	return f
}

// Totals returns how many the outputs have in all.
func (f *GroupFormulas) Totals() int { return f.starts[len(f.All)] }

// Bounds returns where one output's totals lie among all.
func (f *GroupFormulas) Bounds(output int) (from, to int) {
	return f.starts[output], f.starts[output+1]
}

// Of returns one output's part of the totals.
func (f *GroupFormulas) Of(output int, totals []exact.Sum) []exact.Sum {
	return totals[f.starts[output]:f.starts[output+1]]
}

// Fold adds a group to the totals of the outputs that read one score column.
func (f *GroupFormulas) Fold(score int, group *metric.Group, totals []exact.Sum) {
	for _, i := range f.ByColumn[score] {
		f.All[i].Fold(group, f.Of(i, totals))
	}
}
