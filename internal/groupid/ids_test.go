package groupid

import (
	"slices"
	"testing"
)

func TestTextIDsWithOneHashStayApart(t *testing.T) {
	ids := IDs{Keys: []uint64{7, 7, 7, 7}, Ends: []uint32{0, 2, 4, 6}, Tags: []byte("sasbsa")}
	var table Table
	table.Reset(0)
	got := make([]uint32, 4)
	table.Find(got, &ids, 0)
	if !slices.Equal(got, []uint32{0, 1, 2, 1}) || table.Text(0) != "7" || table.Text(2) != "b" {
		t.Errorf("ids are numbered %v", got)
	}
}
