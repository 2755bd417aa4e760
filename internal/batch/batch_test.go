package batch

import (
	"fmt"
	"slices"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
)

func numbered(n int) (columns []column.Column) {
	for i := range n {
		columns = append(columns, column.Of([]int64{int64(i), int64(i)}))
	}
	return columns
}

func TestRoles(t *testing.T) {
	names := Names{Label: []string{"y"}, Pred: []string{"p"}, Group: "g", Numbers: []string{"n"}}
	own := column.Column{Name: "own"}.With(column.Of([]int64{9, 9}))
	block := &table.Block{Len: 2, Row: 1, Columns: numbered(5), Widths: []int{1, 2, 1, 1}, Weight: own}
	b, shape, err := FromBlock(names.Wants(), block, "f", 0)
	got := fmt.Sprint(shape, err)
	for _, c := range slices.Concat([]assay.Column{b.Label}, b.Pred, []assay.Column{b.Weight, b.Group}, b.Columns) {
		got += " " + column.Unwrap(c).Name + "=" + column.Unwrap(c).Text(0)
	}
	tabletest.Check(t, got, "{[1] [2]} <nil> y=0 p[0]=1 p[1]=2 own=9 g=3 n=4")

	block.Widths = []int{1, 1, 2, 1}
	_, _, err = FromBlock(names.Wants(), block, "f", 0)
	tabletest.Check(t, fmt.Sprint(err), `f: column "g" holds lists…`)
}

func TestSink(t *testing.T) {
	sink := Sink{Add: func(assay.Batch) error { return &assay.InputError{File: "f", Row: 3, Problem: "bad"} }}
	block := &table.Block{Len: 2, Row: 2, Rows: []int64{2, 7}}
	b := assay.Batch{Position: assay.Position{File: "f"}}
	err := sink.Deliver(b, Shape{Preds: []int{2}}, block, nil)
	tabletest.Check(t, fmt.Sprint(err), "f:7: bad")
	err = sink.Deliver(b, Shape{Preds: []int{3}}, block, nil)
	tabletest.Check(t, fmt.Sprint(err), "f:2: the labels and scores have [[] [3]] elements from this row on, and [[] [2]] before…")
}
