package table_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
)

func TestFind(t *testing.T) {
	names := []string{"a", "A", " Bb ", "v", "v.type", "v.values"}
	for name, want := range map[string]string{
		"A":      "1 <nil>",
		"bb":     "2 <nil>",
		" a":     `0 columns 1 and 2 could both be " a"; rename one`, //nolint:gocritic // The space is the point.
		"z":      `0 there is no column "z" for --pred…`,
		"v.type": `4 that field only says how Spark stores the vector "v"; give --pred v`,
	} {
		i, err := table.Find(names, table.Want{Name: name, Flag: "--pred"})
		tabletest.Check(t, fmt.Sprint(i, err), want)
	}
}

func TestFindBare(t *testing.T) {
	wants := append(table.Wants(table.Number, "--pred", "pred", "", "2"), table.Want{Bare: table.All})
	indexes, widths, _, err := table.FindBare(3, wants)
	tabletest.Check(t, fmt.Sprint(indexes, widths, err), "[1 2 0 1 2] [1 1 3] <nil>")
}

func TestConversions(t *testing.T) {
	s := new(column.Scratch)
	b := &table.Block{Len: 2, Row: 1, Columns: []column.Column{
		table.Decimals(column.Of([]int64{-5, 1234}), 2, s),
		table.Decimals(column.Of([]string{"\xff", "\x01\x00"}), 0, s),
		table.Times(column.Of([]int32{0, 31}), column.Day, table.Text, s),
		table.Times(column.Of([]int64{1500, -500}), time.Millisecond, table.Number, s),
	}}
	tabletest.Check(t, strings.Join(tabletest.Rows(b), " | "), "1: -0.05 -1 1970-01-01 1.5 | 2: 12.34 256 1970-02-01 -0.5")
	values, bad := table.Floats(column.Of([]string{"0.5", "", "x", "true"}))
	tabletest.Check(t, fmt.Sprint(values, bad), "[0.5 NaN NaN 1] 2")
}

func TestLists(t *testing.T) {
	s := new(column.Scratch)
	lists := table.NewLists(2, 3, s)
	lists.Add([]float64{1, 2})
	lists.AddVector(table.Vector{Type: table.Sparse, Size: 2, Indices: []float64{1}, Values: []float64{4}})
	lists.Add([]float64{5})
	b := &table.Block{Len: 3, Row: 1, Columns: lists.Append(nil, column.Float64, s)}
	req := tabletest.Request()
	err := req.CutAtUneven(b, lists, "p")
	tabletest.Check(t, fmt.Sprint(tabletest.Rows(b), err), `[1: 1 2 2: 0 4] f:3: column "p": the list has 1 elements and the first has 2…`)
}

func TestWhatFitsNoTypedColumnComesAsText(t *testing.T) {
	s := new(column.Scratch)
	zeros := strings.Repeat("\x00", 7)
	late := time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		column.Column
		kind column.Kind
		text string
	}{
		{table.Decimals(column.Of([]string{"\xff\x80" + zeros}), 1, s), column.Decimal, "-922337203685477580.8"},
		{table.Decimals(column.Of([]string{"\x00\x80" + zeros}), 1, s), column.String, "922337203685477580.8"},
		{table.Decimals(column.Of([]int32{7}), -2, s), column.String, "7e2"},
		{table.TimesOf([]time.Time{late}, table.ID, s), column.Time, "9999-12-31 00:00:00"},
		{table.TimesOf([]time.Time{time.Unix(-1, 1)}, table.ID, s), column.Time, "1969-12-31 23:59:59.000000001"},
		{table.TimesOf([]time.Time{late.Add(1)}, table.ID, s), column.String, "9999-12-31 00:00:00.000000001"},
	} {
		tabletest.Check(t, fmt.Sprint(c.Kind, " ", c.Text(0)), fmt.Sprint(c.kind, " ", c.text))
	}
}
