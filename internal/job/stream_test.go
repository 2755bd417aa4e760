package job

import (
	"slices"
	"strings"
	"testing"

	arrowgo "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/arrow"
	"github.com/assay-eval/assay/internal/column"
)

// largeFrame has an array of scores, and labels in Arrow chunks that take more than pieceBytes to convert.
func largeFrame() (f *Frame, scores []float32) {
	const chunkLen, chunks = 1 << 16, 24
	labels := array.NewStringBuilder(memory.DefaultAllocator)
	labels.AppendValues(slices.Repeat([]string{"0", "1", "1", "1"}, chunkLen/4), nil)
	schema := arrowgo.NewSchema([]arrowgo.Field{{Name: "label", Type: arrowgo.BinaryTypes.String}}, nil)
	chunk := array.NewRecordBatch(schema, []arrowgo.Array{labels.NewArray()}, chunkLen)
	scores = slices.Repeat([]float32{0, 1, 1, .5}, chunks*chunkLen/4)
	return &Frame{
		Fields:  []Field{{Name: "pred", Columns: []column.Column{column.Of(scores)}}},
		Records: []*arrow.Record{arrow.NewRecord(schema, slices.Repeat([]arrowgo.RecordBatch{chunk}, chunks)...)},
	}, scores
}

func TestALargeFrameGoesInPieces(t *testing.T) {
	f, scores := largeFrame()
	rows := f.Rows().InPieces()
	if rows.Whole {
		t.Fatal("the frame goes whole")
	}
	run := func() (*assay.Report, error) {
		j, err := New(&Request{Metrics: []string{"brier"}})
		if err != nil {
			t.Fatal(err)
		}
		return j.Run(t.Context(), rows)
	}
	report, err := run()
	if err != nil || report.Rows != int64(len(scores)) || report.Results[0].Value != 1./16 {
		t.Fatalf("got %+v, %v", report, err)
	}
	scores[1_500_000] = 2
	if _, err := run(); err == nil || !strings.Contains(err.Error(), "1500001") {
		t.Errorf("a bad score in row 1500001 gave %v", err)
	}
}
