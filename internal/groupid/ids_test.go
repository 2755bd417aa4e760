package groupid

import (
	"math"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/column"
)

func TestTextIDsWithOneHashStayApart(t *testing.T) {
	ids := IDs{Keys: []uint64{7, 7, 7, 7}, Ends: []uint32{0, 2, 4, 6}, Tags: []byte("sasbsa")}
	var table Table
	table.Reset(0)
	got := make([]uint32, 4)
	table.Find(got, &ids, 0)
	found := table.IDs()
	if !slices.Equal(got, []uint32{0, 1, 2, 1}) || string(found.AppendText(found.AppendText(nil, 0), 2)) != "7b" {
		t.Errorf("ids are numbered %v", got)
	}
}

// numbered returns the number of each id of some lists, from one table.
func numbered(lists ...IDs) (numbers []uint32) {
	var table Table
	table.Reset(0)
	for _, ids := range lists {
		own := make([]uint32, len(ids.Keys))
		table.Find(own, &ids, 0)
		numbers = append(numbers, own...)
	}
	return numbers
}

func TestAnIDIsTheSameInEveryType(t *testing.T) {
	s := new(column.Scratch)
	got := numbered(
		New(column.Of([]int8{7, -1}), s),
		New(column.Of([]uint64{7, math.MaxUint64}), s),
		New(column.Of([]string{"7", "-1", "18446744073709551615", "007", ""}), s),
	)
	if !slices.Equal(got, []uint32{0, 1, 0, 2, 0, 1, 2, 3, 4}) {
		t.Errorf("ids are numbered %v", got)
	}
}

func TestMovedIDsStayTheSame(t *testing.T) {
	s := new(column.Scratch)
	ids := New(column.Of([]string{"a", "5", "bcd"}), s)
	picked := ids.Pick([]uint32{2, 1, 0, 2}, s.Column)
	var appended IDs
	appended.Append(New(column.Of([]int64{5}), s), 1)
	appended.Append(ids, 3)
	if got := numbered(ids, picked, appended); !slices.Equal(got, []uint32{0, 1, 2, 2, 1, 0, 2, 1, 0, 1, 2}) {
		t.Errorf("ids are numbered %v", got)
	}
}

func TestStretches(t *testing.T) {
	s := new(column.Scratch)
	ids := New(column.Of(append(make([]int64, 20), 1, 1, 0)), s)
	if got := ids.Stretches(23, s); !slices.Equal(got, []uint32{0, 20, 22}) {
		t.Errorf("stretches start at %v", got)
	}
	if got := ids.StretchesUpTo(23, 2, s); got != nil {
		t.Errorf("three stretches pass for two: %v", got)
	}
}
