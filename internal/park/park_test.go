package park

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/spill"
)

func TestStoredColumnsComeBack(t *testing.T) {
	missing := column.Of([]float32{1, 2, 3, 4})
	missing.Missing = []bool{false, false, true, false}
	for _, c := range []column.Column{
		missing,
		column.Of([]string{"a", "", strings.Repeat("long", 20_000), "d"}),
		column.OfCodes([]uint32{2, 2, 0, 3}, column.NewDictionary([]string{"w", "x", "y", "z"})),
		column.OfCodes([]uint32{20, 2, 0, 3}, column.NewDictionary(strings.Split("abcdefghijklmnopqrstuvwxyz", ""))),
		column.OfTimes([]int64{1, 2, 3, 4}, column.Day),
		column.OfDecimals([]int64{1, 2, 3, 4}, 2),
	} {
		c.Name = "name"
		var s column.Scratch
		tape := exchange.NewPool(spill.New(1<<10, t.TempDir())).NewTape()
		kept := store(tape, c, &s)
		if err := tape.Close(); err != nil {
			t.Fatal(err)
		}
		got, err := kept.load(tape, 1, 4, &s)
		want := c.Slice(1, 4)
		if err != nil || got.Name != c.Name || !slices.Equal(got.Missing, want.Missing) || !slices.Equal(texts(got), texts(want)) {
			t.Errorf("kind %d comes back as %+v, %v", c.Kind, got, err)
		}
	}
}

func texts(c column.Column) (all []string) {
	for i := range c.Len() {
		all = append(all, c.Text(i))
	}
	return all
}

func TestPickedRowsComeBack(t *testing.T) {
	var s column.Scratch
	b := assay.Batch{
		Pred:     []assay.Column{assay.Col([]float32{1, 2, 3})},
		Columns:  []assay.Column{assay.Col([]string{"a", "b", "c"}).Named("site")},
		Keep:     []bool{true, true, false},
		Position: assay.Position{File: "f", Row: 7},
	}
	p, err := New(exchange.NewPool(nil), Picked(b, []uint32{2, 0}, &s), 2, &s)
	if err != nil {
		t.Fatal(err)
	}
	got, err := p.Load(&s)
	if err != nil {
		t.Fatal(err)
	}
	seen := fmt.Sprint(texts(column.Unwrap(got.Pred[0])), texts(column.Unwrap(got.Columns[0])), got.Keep, got.Position, got.Judgements == nil)
	if want := "[3 1] [c a] [false true] {f 0 7} true"; seen != want {
		t.Errorf("got %s, want %s", seen, want)
	}
}
