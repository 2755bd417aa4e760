package number

import (
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/column"
)

func TestSpellingsOfOneTime(t *testing.T) {
	want := time.Date(2025, 3, 2, 9, 30, 0, 0, time.UTC)
	for _, text := range []string{
		"2025-03-02 09:30", "2025-03-02T09:30Z", "2025-03-02T09:30:00", " 2025-03-02 9:30:00 ", "2025-03-02 09:30:00.000000+00",
		"2025-03-02 09:30:00 UTC", "2025-03-02 09:30:00.000 Z", "2025-03-02 09:30:00 +0000 UTC", "2025-03-02 15:00:00+0530", "2025-03-02T15:00+05:30",
		"2025-03-02 01:30:00-08", "2025-03-02 01:30:00.000 -0800", "2025-03-01 23:30:00.0000000 -10:00", "2025-03-02 09:30:10+00:00:10",
		"1740907800", "1740907800000", "1740907800000000", "1740907800000000000", "1740907800000.0", "1.7409078e+15",
	} {
		got, ok := TimeAt(column.Of([]string{text}), 0)
		if !ok || !got.Equal(want) {
			t.Errorf("%q is %v, %v", text, got, ok)
		}
	}
}

func TestWhatIsNoTime(t *testing.T) {
	for _, text := range []string{
		"", "NA", "inf", "true", "2025-03", "2025-02-30", "2025-03-02T", "2025-03-02 09:30:00 CST", "2025-03-02 09:30:00 PM", "2025-03-02 09:30:00+5",
		"03/02/2025", "100000000000", "202503020930", "20250302093000", "-1740907800000", "18446744073709551615",
	} {
		if got, ok := TimeAt(column.Of([]string{text}), 0); ok {
			t.Errorf("%q is %v", text, got)
		}
	}
}

func TestTheLastInstantOfAnHourStaysInIt(t *testing.T) {
	for _, c := range []column.Column{
		column.Of([]int64{1740909599_999_999_999}), column.Of([]uint64{1740909599_999_999_999}),
		column.Of([]string{"1740909599999999999"}), column.Of([]float64{1740909599.9999998}),
	} {
		got, ok := TimeAt(c, 0)
		if !ok || got.UTC().Format(time.TimeOnly) != "09:59:59" {
			t.Errorf("%s is %v, %v", c.Text(0), got, ok)
		}
	}
}
