package groupfile

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay/internal/pergroup"
)

// twoBlocks has a metric of the same name as the ids.
var twoBlocks = Rows{ID: "m", Columns: []pergroup.Column{{Metric: "m"}}, Read: func(visit func(pergroup.Block) error) error {
	return errors.Join(
		visit(pergroup.Block{IDs: []string{"7", "=a"}, Values: [][]float64{{0.25, math.NaN()}}}),
		visit(pergroup.Block{IDs: []string{"b"}, Values: [][]float64{{1}}}))
}}

func TestCSV(t *testing.T) {
	var out bytes.Buffer
	err := twoBlocks.WriteCSV(&out)
	if want := "m,m_\n7,0.25\n'=a,\nb,1\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestParquet(t *testing.T) {
	type row struct {
		ID    string   `parquet:"m"`
		Value *float64 `parquet:"m_"`
	}
	var out bytes.Buffer
	if err := twoBlocks.WriteParquet(&out); err != nil {
		t.Fatal(err)
	}
	got, err := parquet.Read[row](bytes.NewReader(out.Bytes()), int64(out.Len()))
	if want := []row{{"7", new(0.25)}, {"=a", nil}, {"b", new(1.0)}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
