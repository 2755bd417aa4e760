package arrow

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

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
