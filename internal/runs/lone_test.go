package runs

import (
	"testing"

	"github.com/assay-eval/assay/internal/column"
)

func TestALoneColumnHasTheRowsAskedFor(t *testing.T) {
	for _, n := range []int{0, 5, hugePage/2 - 1, hugePage / 2, hugePage + 3} {
		if got := Lone(column.Uint32, n).Len(); got != n {
			t.Errorf("got %d rows, want %d", got, n)
		}
	}
}
