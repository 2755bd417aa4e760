package column

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// shown writes a column's rows, with "-" for a missing one.
func shown(c Column) string {
	var rows []string
	for i := range c.Len() {
		if c.IsMissing(i) {
			rows = append(rows, "-")
		} else {
			rows = append(rows, c.Text(i))
		}
	}
	return strings.Join(rows, "|")
}

func expect(t *testing.T, c Column, want string) {
	t.Helper()
	if got := shown(c); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestText(t *testing.T) {
	expect(t, Of([]bool{true, false}), "true|false")
	expect(t, Of([]int8{-128}), "-128")
	expect(t, Of([]int64{math.MinInt64}), "-9223372036854775808")
	expect(t, Of([]uint64{math.MaxUint64}), "18446744073709551615")
	expect(t, Of([]float32{0.1, 1e-7}), "0.1|1e-07")
	expect(t, Of([]float64{1e20, 1e21, math.NaN()}), "100000000000000000000|1e+21|NaN")
}

func TestRowsMoveWithTheirMarks(t *testing.T) {
	for _, c := range []Column{
		Of([]uint8{1, 2, 3}), Of([]int16{1, 2, 3}), Of([]float32{1, 2, 3}), Of([]int64{1, 2, 3}), Of([]string{"1", "2", "3"}),
	} {
		c.Missing = []bool{false, true, false}
		expect(t, c.Slice(1, 3), "-|3")
		expect(t, new(Scratch).Pick(c, []uint32{2, 1, 0, 2}), "3|-|1|3")
	}
}

func TestAppend(t *testing.T) {
	var buf []uint64
	all := Append(&buf, Column{}, Of([]int16{1, 2, 3}))
	expect(t, Append(&buf, all, Of([]int16{4, 5})), "1|2|3|4|5")
}

func TestSmallIntsAndRounding(t *testing.T) {
	small, ok := Of([]int64{0, 127}).SmallInts(new(Scratch))
	if !ok || !slices.Equal(small.Bytes(), []byte{0, 127}) {
		t.Errorf("0 and 127 became %v, %v", small.Bytes(), ok)
	}
	for _, c := range []Column{Of([]int8{-1}), Of([]int32{256}), Of([]uint64{1 << 40})} {
		if _, ok := c.SmallInts(new(Scratch)); ok {
			t.Errorf("%s counts as small", shown(c))
		}
	}
	large := Of([]int64{1 << 53, 1<<53 + 1})
	if large.Rounded(0) || !large.Rounded(1) {
		t.Error("2^53 is a float64, and 2^53+1 is not")
	}
}

func TestScratchKeepsWhatIsBeforeAMark(t *testing.T) {
	s := new(Scratch)
	kept := Take[uint64](s, 2)
	kept[1] = 7
	mark := s.Used()
	for range 3 {
		clear(Take[uint64](s, 100))
		s.Rewind(mark)
	}
	if kept[1] != 7 || s.Used() != mark {
		t.Errorf("kept %v, and the mark went from %v to %v", kept, mark, s.Used())
	}
}

func TestRowsByKey(t *testing.T) {
	got := ""
	for key, rows := range new(Scratch).RowsByKey([]uint32{2, 0, 2, 0}, 3) {
		got += fmt.Sprint(key, rows)
	}
	if got != "0 [1 3]2 [0 2]" {
		t.Error(got)
	}
}

func TestCheckLen(t *testing.T) {
	c := Of([]int32{1, 2})
	c.Name = "x"
	if err := c.CheckLen(3); err == nil || !strings.Contains(err.Error(), `"x" has 2 rows and the longest 3`) {
		t.Error(err)
	}
	c.Missing = []bool{true}
	if err := c.CheckLen(2); err == nil || !strings.Contains(err.Error(), "1 marks") {
		t.Error(err)
	}
	if err := (Column{}).CheckLen(2); err != nil {
		t.Error(err)
	}
}
