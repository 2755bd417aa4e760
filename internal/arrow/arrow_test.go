package arrow

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
)

// threeRows has a field in a struct, and lists of which the last is too long.
func threeRows(t *testing.T) arrow.RecordBatch {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "s", Type: arrow.StructOf(arrow.Field{Name: "id", Type: arrow.BinaryTypes.String}), Nullable: true},
		{Name: "p", Type: arrow.ListOf(arrow.PrimitiveTypes.Float64)},
	}, nil)
	const rows = `[{"s":{"id":"a"},"p":[1,2]}, {"s":null,"p":[3,4]}, {"s":{"id":"c"},"p":[5,6,7]}]`
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	must(t, err)
	return batch
}

func TestStream(t *testing.T) {
	batch := threeRows(t)
	var stream bytes.Buffer
	w := ipc.NewWriter(&stream, ipc.WithSchema(batch.Schema()))
	must(t, w.Write(batch))
	must(t, w.Close())
	req := tabletest.Request(table.Wants(table.Text, "", "s.id", "p"))
	whole := bytes.NewReader(stream.Bytes())
	tabletest.Check(t, tabletest.Read(OpenStream(req, whole)), `1: a 1 2 | 2: - 3 4 | f:3: column "p": the list has 3 elements…`)
	cut := bytes.NewReader(stream.Bytes()[:stream.Len()-20])
	tabletest.Check(t, tabletest.Read(OpenStream(req, cut)), "f:1: from this row on, the Arrow data cannot be read…")
}

func TestRecordJoinsChunks(t *testing.T) {
	batch := threeRows(t)
	r := NewRecord(batch.Schema(), batch.NewSlice(2, 3), batch.NewSlice(0, 2))
	defer r.Release()
	columns, err := r.Columns(0, table.Text, 1)
	must(t, err)
	rows := tabletest.Rows(&table.Block{Len: r.Len, Row: 1, Columns: columns})
	tabletest.Check(t, fmt.Sprint(r.Names, rows), "[s.id p] [1: c 2: a 3: -]")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// randomDictionary returns a batch whose column has nulls among its indexes and its entries, and each row as tabletest writes it.
func randomDictionary(rng *rand.Rand, index arrow.DataType, entries arrow.Array) (arrow.RecordBatch, []string) {
	var codes, rows []string
	for range rng.IntN(12) {
		code := rng.IntN(entries.Len() + 1)
		switch {
		case code == entries.Len():
			codes, rows = append(codes, "null"), append(rows, "-")
		case entries.IsNull(code):
			codes, rows = append(codes, strconv.Itoa(code)), append(rows, "-")
		default:
			codes, rows = append(codes, strconv.Itoa(code)), append(rows, entries.ValueStr(code))
		}
	}
	return dictionaryBatch(fromJSON(index, codes), entries), rows
}

func dictionaryBatch(indexes, entries arrow.Array) arrow.RecordBatch {
	typ := &arrow.DictionaryType{IndexType: indexes.DataType(), ValueType: entries.DataType()}
	schema := arrow.NewSchema([]arrow.Field{{Name: "d", Type: typ, Nullable: true}}, nil)
	return array.NewRecordBatch(schema, []arrow.Array{array.NewDictionaryArray(typ, indexes, entries)}, int64(indexes.Len()))
}

func fromJSON(typ arrow.DataType, values []string) arrow.Array {
	a, _, err := array.FromJSON(memory.DefaultAllocator, typ, strings.NewReader("["+strings.Join(values, ",")+"]"))
	if err != nil {
		panic(err)
	}
	return a
}

func randomEntries(rng *rand.Rand, typ arrow.DataType) arrow.Array {
	values := make([]string, rng.IntN(2)*rng.IntN(100)+rng.IntN(4))
	for i := range values {
		values[i] = strconv.Itoa(rng.IntN(50))
		switch {
		case rng.IntN(9) == 0:
			values[i] = "null"
		case typ.ID() != arrow.INT64:
			values[i] = `"v` + values[i] + `"`
		}
	}
	return fromJSON(typ, values)
}

func TestDictionariesGiveTheirEntries(t *testing.T) {
	p := arrow.PrimitiveTypes
	indexTypes := []arrow.DataType{p.Int8, p.Uint8, p.Int16, p.Uint16, p.Int32, p.Uint32, p.Int64, p.Uint64}
	valueTypes := []arrow.DataType{arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, p.Int64}
	for trial := range 300 {
		rng := rand.New(rand.NewPCG(uint64(trial), 0))
		var batches []arrow.RecordBatch
		var want []string
		entries := randomEntries(rng, valueTypes[trial%3])
		for range 1 + rng.IntN(4) {
			if entries.DataType().ID() != arrow.INT64 && rng.IntN(2) == 0 {
				entries = randomEntries(rng, entries.DataType())
			}
			batch, rows := randomDictionary(rng, indexTypes[trial%8], entries)
			batches = append(batches, batch)
			for _, row := range rows {
				want = append(want, fmt.Sprintf("%d: %s", len(want)+1, row))
			}
		}
		if len(want) == 0 {
			continue
		}
		var stream bytes.Buffer
		w := ipc.NewWriter(&stream, ipc.WithSchema(batches[0].Schema()))
		for _, batch := range batches {
			must(t, w.Write(batch))
		}
		must(t, w.Close())
		req := tabletest.Request(table.Wants(table.Text, "", "d"))
		tabletest.Check(t, tabletest.Read(OpenStream(req, &stream)), strings.Join(want, " | "))

		r := NewRecord(batches[0].Schema(), batches...)
		columns, err := r.Columns(0, table.Text, 1)
		must(t, err)
		tabletest.Check(t, fmt.Sprint(tabletest.Rows(&table.Block{Len: r.Len, Row: 1, Columns: columns})), fmt.Sprint(want))
	}
}

func TestRecordsShareADictionary(t *testing.T) {
	entries := fromJSON(arrow.BinaryTypes.String, []string{`"a"`, `"b"`})
	var shared Dictionaries
	defer shared.Release()
	read := func(codes ...string) (*column.Dictionary, error) {
		batch := dictionaryBatch(fromJSON(arrow.PrimitiveTypes.Int32, codes), entries)
		r := NewRecord(batch.Schema(), batch)
		r.Dictionaries = &shared
		columns, err := r.Columns(0, table.Text, 1)
		if err != nil {
			return nil, err
		}
		return columns[0].Dictionary(), nil
	}
	first, _ := read("1", "0")
	second, _ := read("0")
	if first == nil || first != second {
		t.Errorf("the dictionaries are %p and %p, want one", first, second)
	}
	for _, code := range []string{"2", "-1"} {
		_, err := read("0", code)
		if !errors.Is(err, errIndex) {
			t.Errorf("index %s gave %v", code, err)
		}
	}
}
