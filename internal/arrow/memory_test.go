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

// largeBatches returns two batches of 20 MiB in the file or the stream format. Their column x is small.
func largeBatches(t *testing.T, asFile bool, options ...ipc.Option) []byte {
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: arrow.PrimitiveTypes.Int8}, {Name: "y", Type: arrow.BinaryTypes.String}}, nil)
	b := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	b.Field(0).(*array.Int8Builder).Append(5)
	b.Field(1).(*array.StringBuilder).Append(strings.Repeat("y", 20<<20))
	batch := b.NewRecordBatch()
	var buf bytes.Buffer
	options = append(options, ipc.WithSchema(schema))
	var w interface {
		Write(arrow.RecordBatch) error
		Close() error
	} = ipc.NewWriter(&buf, options...)
	if asFile {
		var err error
		w, err = ipc.NewFileWriter(&buf, options...)
		must(t, err)
	}
	must(t, w.Write(batch))
	must(t, w.Write(batch))
	must(t, w.Close())
	return buf.Bytes()
}

func TestALargeBatchIsRefusedWithASizeThatWorks(t *testing.T) {
	for _, asFile := range []bool{true, false} {
		for _, options := range [][]ipc.Option{nil, {ipc.WithLZ4()}} {
			data := largeBatches(t, asFile, options...)
			read := func(mebibytes int64) string {
				req := tabletest.Request(table.Wants(table.Number, "", "x"))
				req.Allowance = table.NewAllowance(mebibytes<<20, 1)
				if asFile {
					return tabletest.Read(OpenFile(req, bytes.NewReader(data), int64(len(data))))
				}
				return tabletest.Read(OpenStream(req, bytes.NewReader(data)))
			}
			got := read(1)
			if !strings.Contains(got, "a record batch, with all its columns and dictionaries, takes ") {
				t.Fatalf("file %v, %d options: got %s", asFile, len(options), got)
			}
			_, advice, _ := strings.Cut(got, "give --memory ")
			var mebibytes int64
			_, err := fmt.Sscanf(advice, "%dMiB", &mebibytes)
			must(t, err)
			tabletest.Check(t, read(mebibytes), "1: 5 | 2: 5")
		}
	}
}
