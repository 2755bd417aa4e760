package clock

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/column"
)

func TestLengths(t *testing.T) {
	for text, want := range map[string]string{"90s": "1m30s", "15m": "15m", "24h": "24h", "1d": "24h", "1w": "7d", "1d12h": "36h", "1h30m": "1h30m", "0s": "0s", "1.5h": "1h30m"} {
		got, err := ParseLength("step", text)
		again, _ := ParseLength("step", want)
		if err != nil || FormatLength(got) != want || again != got {
			t.Errorf("%s: got %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "24", "-1h", "1d-1h", "1M", "1y", "367d", "9999w", "1 h", "1d1d", "1d5"} {
		if got, err := ParseLength("step", text); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}

func TestStepsAreAlignedToUTC(t *testing.T) {
	for _, tc := range []struct {
		length      time.Duration
		time, start string
	}{
		{time.Hour, "2026-03-01T09:59:59.999999Z", "2026-03-01 09:00"},
		{time.Hour, "2026-03-01T10:00:00Z", "2026-03-01 10:00"},
		{time.Hour, "2026-03-01T10:00:00+05:30", "2026-03-01 04:00"},
		{day, "1969-12-31T23:59:59Z", "1969-12-31 00:00"},
		{7 * time.Hour, "1970-01-02T00:00:00Z", "1970-01-01 21:00"},
		{week, "2026-03-01T23:00:00Z", "2026-02-23 00:00"}, // a Sunday, and the Monday before
		{week, "2026-03-02T00:00:00Z", "2026-03-02 00:00"},
	} {
		scale, _ := NewScale(tc.length)
		at, _ := time.Parse(time.RFC3339, tc.time)
		if got := Format(scale.Start(scale.StepOf(at.UnixMicro()))); got != tc.start {
			t.Errorf("%s in steps of %v: got %s, want %s", tc.time, tc.length, got, tc.start)
		}
	}
	for _, length := range []time.Duration{0, time.Millisecond, 1500 * time.Millisecond, longest + time.Second} {
		if _, err := NewScale(length); err == nil {
			t.Errorf("%v is taken as a step", length)
		}
	}
}

func TestEachTimeLiesInItsStep(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		length := []time.Duration{time.Second, time.Hour, week, 52 * week, time.Duration(1+rng.IntN(1e6)) * time.Second}[rng.IntN(5)]
		scale, _ := NewScale(length)
		times := []int64{earliest, latest, Missing, earliest + rng.Int64N(latest-earliest)}
		for range 20 {
			times = append(times, times[3]+rng.Int64N(2*length.Microseconds()))
		}
		steps := slices.Clone(times)
		scale.Steps(steps)
		for i, step := range steps {
			inside := step > 0 && scale.Start(step).UnixMicro() <= times[i] && times[i] < scale.Start(step+1).UnixMicro()
			if times[i] == Missing && step != Missing || times[i] != Missing && !inside {
				t.Fatalf("%d in steps of %v is in step %d", times[i], length, step)
			}
		}
	}
}

func TestRead(t *testing.T) {
	const seconds = 1772357400 // 2026-03-01 09:30
	const micros = seconds * 1e6
	withGap := column.Of([]int64{seconds, 5e18})
	withGap.Missing = []bool{false, true}
	for _, tc := range []struct {
		given column.Column
		want  []int64
		bad   int
	}{
		{column.Of([]int64{seconds, seconds * 1e3, micros, micros*1e3 + 999}), []int64{micros, micros, micros, micros}, -1},
		{column.Of([]int32{seconds}), []int64{micros}, -1},
		{column.Of([]float64{seconds + .5}), []int64{micros + 5e5}, -1},
		{column.Of([]string{"2026-03-01 09:30", "2026-03-01 09:30", "2026-03-01T10:30:00+01:00", "1772357400"}), []int64{micros, micros, micros, micros}, -1},
		{column.Of([]string{"", "NA", "NaT", "soon", "later"}), []int64{Missing, Missing, Missing, Missing, Missing}, 3},
		{column.Of([]string{"9999-12-31"}), []int64{Missing}, 0},
		{column.Of([]int64{seconds, 2e11}), []int64{micros, Missing}, 1},
		{withGap, []int64{micros, Missing}, -1},
	} {
		got, bad := Read(tc.given, new(column.Scratch))
		if !slices.Equal(got, tc.want) || bad != tc.bad {
			t.Errorf("from %s: got %d and row %d, want %d and %d", tc.given.Text(0), got, bad, tc.want, tc.bad)
		}
	}
}

func TestSpans(t *testing.T) {
	kept := Span{First: 5, Last: 20}.Keeping(10)
	if got := kept.Union(Span{First: 2, Last: 22}).Union(Span{}); got != (Span{2, 22, 10}) {
		t.Errorf("the union is %v", got)
	}
	if got := []int64{kept.WindowStart(0, 20), kept.WindowStart(3, 20), kept.WindowStart(30, 20)}; !slices.Equal(got, []int64{10, 18, 10}) {
		t.Errorf("the windows start at %d", got)
	}
	scale, _ := NewScale(time.Hour)
	now := scale.StepOf(0)
	for span, want := range map[Span]bool{
		{}: true, {now, now + MaxSteps - 1, 0}: true, {now, now + MaxSteps, now + 1}: true,
		{now, now + MaxSteps, 0}: false, {now + 1, now, 0}: false, {now, now, now + 1}: false, {-1, 1, 0}: false,
	} {
		if span.Valid(scale) != want {
			t.Errorf("%v: want valid = %t", span, want)
		}
	}
}
