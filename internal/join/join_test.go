package join

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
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

func (f fakeFiles) Scan(_ context.Context, read Read, deliver func(int, *table.Block) error) error {
	b := &table.Block{Row: 1}
	for _, want := range read.Wants {
		values, ok := f[read.Files[0].Path][want.Name]
		if !ok {
			return &table.Absent{Want: want}
		}
		c := column.Of(strings.Fields(values))
		b.Columns = append(b.Columns, c)
		b.Len = c.Len()
	}
	return deliver(0, b)
}

func (f fakeFiles) data(names batch.Names, add func(assay.Batch) error) *Data {
	return &Data{Opener: f, Files: []paths.File{{Path: "data"}}, Names: names, Notice: func(string) {}, Sink: &batch.Sink{Add: add}}
}

func (f fakeFiles) keyed(path string, preds ...string) KeyedFile {
	read := func(ctx context.Context, _ bool, _ func(_, _ []int), add func(assay.Batch) error) error {
		wants := batch.Names{Pred: preds, Columns: []string{"id"}}.Wants()
		return f.Scan(ctx, Read{Files: []paths.File{{Path: path}}, Wants: wants}, func(_ int, block *table.Block) error {
			b, _, err := batch.FromBlock(wants, block, path, 0)
			if err != nil {
				return err
			}
			return add(b)
		})
	}
	return KeyedFile{Path: path, Read: read, Preds: len(preds)}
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

	data.Sink.Add = func(b assay.Batch) error { return refuse(b.Label, 1) }
	err = ByDocument(t.Context(), data, Run{Qrels: "qrels"})
	tabletest.Check(t, fmt.Sprint(err), `qrels:2: column "label": bad`)
}

func TestByKey(t *testing.T) {
	for ids, want := range map[string]string{
		"a b c": `side:2: column "p": bad`,
		"a b":   `side:1: column "id": key "c" is not in data…`,
		"a x":   `data:2: column "id": key "x" is not in side…`,
		"a a":   `data:2: column "id": key "a" comes twice…`,
	} {
		files := fakeFiles{"data": {"id": ids}, "side": {"id": "c a b", "p": "7 8 9"}}
		err := ByKey(t.Context(), "id", files.keyed("data"), []KeyedFile{files.keyed("side", "p")}, nil, func(b assay.Batch) error {
			if b.Len() < 3 {
				return nil
			}
			tabletest.Check(t, show(b.Pred...), "[[8 9 7]]")
			return refuse(b.Pred[0], 1)
		})
		tabletest.Check(t, fmt.Sprint(err), want)
	}
}
