package join

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
)

// fakeFiles holds the columns of each file by name, with spaces between the values.
type fakeFiles map[string]map[string]string

func (f fakeFiles) Quiet() Opener    { return f }
func (f fakeFiles) Probe(Read) error { return nil }

func (f fakeFiles) Expand(_ context.Context, name string) ([]paths.File, error) {
	return []paths.File{{Path: name}}, nil
}

// Scan cuts a file into blocks of a few rows, and gives all but the first in no order.
func (f fakeFiles) Scan(_ context.Context, read Read, deliver func(int, *table.Block) error) error {
	var columns []column.Column
	for _, want := range read.Wants {
		values, ok := f[read.Files[0].Path][want.Name]
		if !ok {
			return &table.Absent{Want: want}
		}
		columns = append(columns, column.Of(strings.Fields(values)))
	}
	rows := columns[0].Len()
	size := max(rows/7, 3)
	blocks := (rows + size - 1) / size
	var first error
	for i := range blocks {
		from := (blocks - i) % blocks * size
		b := &table.Block{Row: int64(from) + 1, Len: min(size, rows-from)}
		for _, c := range columns {
			b.Columns = append(b.Columns, c.Slice(from, from+b.Len))
		}
		err := deliver(0, b)
		if i == 0 && err != nil {
			return err
		}
		first = cmp.Or(err, first)
	}
	return first
}

func (f fakeFiles) data(names batch.Names, add func(assay.Batch) error) *Data {
	return &Data{Opener: f, Files: []paths.File{{Path: "data"}}, Names: names, Notice: func(string) {},
		Sink: &batch.Sink{Add: add}, Pool: exchange.NewPool(nil), Threads: 3}
}

// byKey joins the column p of the file side on the column id.
func (f fakeFiles) byKey(ctx context.Context, data *Data) error {
	data.Names.Columns = []string{"id"}
	return ByKey(ctx, data, "data", []KeyedFile{{Opener: f, Path: "side", Pred: []string{"p"}}}, Stream)
}

func show(columns ...assay.Column) string {
	var all [][]string
	for _, c := range columns {
		var values []string
		for i := range c.Len() {
			values = append(values, column.Unwrap(c).Text(i))
		}
		all = append(all, values)
	}
	return fmt.Sprint(all)
}

func refuse(c assay.Column, row int64) error {
	return &assay.InputError{File: "data", Row: row, Column: column.Unwrap(c).Name, Problem: "bad"}
}

func TestByPosition(t *testing.T) {
	files := fakeFiles{"data": {"y": "1 0 1"}, "preds": {"p": "7 8 9"}, "groups": {"size": "2 1"}, "weights": {"weight": "4 5"}}
	data := files.data(batch.Names{Label: []string{"y"}, Pred: []string{"p"}}, func(b assay.Batch) error {
		tabletest.Check(t, show(b.Label, b.Pred[0], b.Group, b.Weight), "[[1 0 1] [7 8 9] [0 0 1] [4 4 5]]")
		return refuse(b.Weight, 3)
	})
	err := ByPosition(t.Context(), data, SideFiles{Preds: []string{"preds"}, Groups: "groups", Weights: "weights"})
	tabletest.Check(t, fmt.Sprint(err), `weights:2: column "weight": bad`)
}

func TestByDocument(t *testing.T) {
	files := fakeFiles{
		"data":  {"query": "q q", "doc": "b a", "p": "7 8"},
		"qrels": {"query": "q q", "doc": "c b", "label": "3 2"},
	}
	var got []string
	data := files.data(batch.Names{Pred: []string{"p"}}, func(b assay.Batch) error {
		got = append(got, fmt.Sprint(show(b.Label), b.DocOrder))
		return nil
	})
	err := ByDocument(t.Context(), data, Run{Qrels: "qrels"})
	tabletest.Check(t, fmt.Sprint(got, err), "[[[2 0]][1 0] [[3]][0]] <nil>")

	data.Sink = &batch.Sink{Add: func(b assay.Batch) error { return refuse(b.Label, 1) }}
	err = ByDocument(t.Context(), data, Run{Qrels: "qrels"})
	tabletest.Check(t, fmt.Sprint(err), `qrels:2: column "label": bad`)
}

func TestByKey(t *testing.T) {
	for _, tc := range []struct{ ids, sideIDs, scores, labels, want string }{
		{"a b c", "c a b", "7 8 9", "0 1 1.0", `side:2: column "p": bad`},
		{"a b c", "a b c", "8 9 7", "1 1 0", `side:1: column "p": bad`},
		{"a b", "c a b", "7 8 9", "0 1 1", `side:1: column "id": key "c" is not in data…`},
		{"a x", "c a b", "7 8 9", "0 1 1", `data:2: column "id": key "x" is not in side…`},
		{"a a", "c a b", "7 8 9", "0 1 1", `data:2: column "id": key "a" comes twice…`},
		{"7 -1", "07 -1", "8 9", "1 1", `data:1: column "id": key "7" is not in side…`},
		{"a b a", "a b a", "7 8 9", "1 1 0", `side:3: column "id": key "a" comes twice…`},
		{"1 2 3 3", "1 2 3 3", "7 8 9 9", "1 1 0 0", `side:4: column "id": key "3" comes twice…`},
		{"a b c", "a a b", "7 x 9", "1 1 0", `side:2: column "id": key "a" comes twice…`},
		{"a b c", "a b a", "7 x 9", "1 1 0", `side:2: column "p": score "x" is not a number…`},
		{"a b c", "c a b", "7 8 9", "0 1 yes", `data:2: column "y": key "b" has the label 1 here and yes in side…`},
	} {
		labels := strings.Fields("1 1 0 0")[:len(strings.Fields(tc.ids))]
		files := fakeFiles{"data": {"id": tc.ids, "y": strings.Join(labels, " ")}, "side": {"id": tc.sideIDs, "p": tc.scores, "y": tc.labels}}
		data := files.data(batch.Names{Label: []string{"y"}}, func(b assay.Batch) error {
			if b.Len() < 3 {
				return nil
			}
			tabletest.Check(t, show(b.Pred...), "[[8 9 7]]")
			return refuse(b.Pred[0], 1)
		})
		tabletest.Check(t, fmt.Sprint(files.byKey(t.Context(), data)), tc.want)
	}
}
