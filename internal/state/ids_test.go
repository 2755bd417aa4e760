package state

import (
	"slices"
	"testing"
)

func TestTextIDsWithOneHashStayApart(t *testing.T) {
	ids := IDs{Keys: []uint64{7, 7, 7, 7}, ends: []uint32{0, 2, 4, 6}, tags: []byte("sasbsa")}
	var table idTable
	table.reset(0)
	got := make([]uint32, 4)
	table.find(got, &ids, 0)
	if !slices.Equal(got, []uint32{0, 1, 2, 1}) || table.text(0) != "7" || table.text(2) != "b" {
		t.Errorf("ids are numbered %v", got)
	}
}
