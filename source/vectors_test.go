package source_test

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/source"
)

type sparkVector struct {
	Type    int32     `parquet:"type" json:"type"`
	Size    *int32    `parquet:"size" json:"size,omitzero"`
	Indices []int32   `parquet:"indices,list" json:"indices,omitzero"`
	Values  []float64 `parquet:"values,list" json:"values"`
}

type vectorRow struct {
	Pred *sparkVector `parquet:"pred" json:"pred,omitzero"`
}

func dense(values ...float64) vectorRow { return vectorRow{&sparkVector{Type: 1, Values: values}} }

func sparse(size int32, indices []int32, values ...float64) vectorRow {
	return vectorRow{&sparkVector{Size: &size, Indices: append([]int32{}, indices...), Values: append([]float64{}, values...)}}
}

// vectorFiles returns the rows in each format, by a file's name.
func vectorFiles(rows ...vectorRow) map[string]string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, string(must(json.Marshal(row))))
	}
	vector := arrow.StructOf(field("type", arrow.PrimitiveTypes.Int8), field("size", arrow.PrimitiveTypes.Int32),
		field("indices", arrow.ListOf(arrow.PrimitiveTypes.Int32)), field("values", arrow.ListOf(arrow.PrimitiveTypes.Float64)))
	return map[string]string{
		"a.jsonl":   strings.Join(lines, "\n"),
		"a.arrow":   arrowOf(false, "["+strings.Join(lines, ",")+"]", field("pred", vector)),
		"a.parquet": written(func(w io.Writer) error { return parquet.Write(w, rows, parquet.MaxRowsPerRowGroup(3)) }),
	}
}

var someVectors = []vectorRow{{}, sparse(3, []int32{2}, 1), dense(.5, .25, .25), sparse(3, nil), sparse(3, []int32{0, 2}, .75, .25)}

func TestSparkVectors(t *testing.T) {
	for name, content := range vectorFiles(someVectors...) {
		read := func(pred string) string { return dump(t, source.Options{Pred: []string{pred}}, save(t, name, content)) }
		for _, pred := range []string{"pred", "pred.values"} {
			if got := read(pred); got != "NaN NaN NaN|0 0 1|0.5 0.25 0.25|0 0 0|0.75 0 0.25" {
				t.Errorf("%s, %s: got %s", name, pred, got)
			}
		}
		for pred, cure := range map[string]string{"pred.type": "give --pred pred", "pred.typ": `did you mean "pred"?`, "score": `choose from "pred"`} {
			if got := read(pred); !strings.HasSuffix(got, cure) {
				t.Errorf("%s, %s: got %s", name, pred, got)
			}
		}
	}
}

func TestUnsoundVectors(t *testing.T) {
	for want, row := range map[string]vectorRow{
		"the vector's size is 2e+09":       sparse(2e9, nil),
		"the vector's size is -1":          sparse(-1, nil),
		"the vector's index 2":             sparse(2, []int32{2}, 1),
		"the vector's index 0":             sparse(2, []int32{0, 0}, 1, 1),
		"the vector has 2 indices and 1":   sparse(2, []int32{0, 1}, 1),
		"the list has 3 elements and the ": sparse(3, nil),
	} {
		for name, content := range vectorFiles(dense(1, 2), row) {
			got := dump(t, scores, save(t, name, content))
			if !strings.HasPrefix(got, "1 2|"+name+`:2: column "pred": `+want) {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

// parquet.thrift makes a key's value optional, and parquet-go cannot write it so.
func TestParquetKeyWithNoValue(t *testing.T) {
	type key struct {
		Key string `thrift:"1,required"`
	}
	var footer struct {
		Version   int32                              `thrift:"1,required"`
		Schema    thrift.Slice[format.SchemaElement] `thrift:"2,required"`
		NumRows   int64                              `thrift:"3,required"`
		RowGroups thrift.Slice[format.RowGroup]      `thrift:"4,required"`
		Keys      []key                              `thrift:"5,optional"`
	}
	file := []byte(asParquet(t, []row{{1, .5, 7}}))
	start := len(file) - 8 - int(binary.LittleEndian.Uint32(file[len(file)-8:]))
	must(0, thrift.Unmarshal(new(thrift.CompactProtocol), file[start:len(file)-8], &footer))
	footer.Keys = []key{{"alone"}}
	changed := must(thrift.Marshal(new(thrift.CompactProtocol), &footer))
	changed = binary.LittleEndian.AppendUint32(changed, uint32(len(changed)))
	got := dump(t, columns, save(t, "a.parquet", string(file[:start])+string(changed)+"PAR1"))
	if got != "7 1 0.5" {
		t.Errorf("got %s", got)
	}
}
