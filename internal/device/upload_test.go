package device

import (
	"errors"
	"fmt"
	"testing"

	"github.com/assay-eval/assay/internal/column"
)

// A recorder is a table that notes the transfers to it.
type recorder struct {
	Table
	rows []int
	last []column.Column
	err  error
}

func (r *recorder) Append(columns []column.Column) error {
	r.rows = append(r.rows, columns[0].Len())
	r.last = columns
	return r.err
}

func TestAStageTransfersRowsInTheLayoutsTypes(t *testing.T) {
	var table recorder
	stage := NewStage(&table, Layout{SmallLabels: true, NarrowScores: true, Grouped: true})
	stage.Add(nil, 0, make([]float64, stagedRows), nil, 1)
	stage.Add([]float64{3, 0}, 0, []float64{0.5, 0.25}, nil, 7)
	err := stage.Close()
	got := fmt.Sprintf("%v %v %v %v %v", table.rows, table.last[Uploaded.Label].Bytes(), column.As[float32](table.last[Uploaded.Score]),
		table.last[Uploaded.Weight].Len(), column.As[uint32](table.last[Uploaded.Group]))
	if want := "[65536 2] [3 0] [0.5 0.25] 0 [7 7]"; got != want || err != nil {
		t.Errorf("got %s, want %s; error %v", got, want, err)
	}
}

func TestAStageStopsAtItsFirstError(t *testing.T) {
	table := recorder{err: errors.New("full")}
	stage := NewStage(&table, Layout{})
	stage.Add(nil, 0, make([]float64, 3*stagedRows), nil, 0)
	err := stage.Close()
	if !errors.Is(err, table.err) || len(table.rows) != 1 {
		t.Errorf("%d transfers, and error %v", len(table.rows), err)
	}
}
