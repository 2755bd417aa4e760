package number

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/column"
)

// Time reads an ISO 8601 date or time, also as databases write it: with a space
// for the T, and a zone such as +00, +0530 or UTC. Without a zone it is in UTC.
func Time(text string) (time.Time, bool) {
	t, zone, usual := usualTime(text)
	offset, zoned := zoneOffset(zone)
	if usual && zoned {
		return t.Add(-offset), true
	}
	return anyTime(text)
}

func anyTime(text string) (time.Time, bool) {
	const date = len(time.DateOnly)
	if len(text) < date || text[4] != '-' {
		return time.Time{}, false
	}
	local := text
	zone := ""
	if len(text) > date {
		if at := strings.IndexAny(text[date+1:], "+-Z UG"); at >= 0 {
			local = text[:date+1+at]
			zone = text[date+1+at:]
		}
	}
	t, err := time.Parse(layoutOf(local), local)
	if err != nil {
		return time.Time{}, false
	}
	offset, ok := zoneOffset(zone)
	return t.Add(-offset), ok
}

// layoutOf picks the one layout that could fit. Any fraction may follow the seconds.
func layoutOf(local string) string {
	const date = len(time.DateOnly)
	if len(local) == date {
		return time.DateOnly
	}
	layout := time.DateTime
	if local[date] == 'T' {
		layout = "2006-01-02T15:04:05"
	}
	if strings.Count(local, ":") < 2 {
		return strings.TrimSuffix(layout, ":05")
	}
	return layout
}

// zoneOffset reads an offset or a name of UTC. Other names, such as CST, stand for several zones.
func zoneOffset(zone string) (time.Duration, bool) {
	zone = strings.TrimPrefix(zone, " ")
	switch zone {
	case "", "Z", "UTC", "GMT", "+00", "+00:00", "+0000", "+0000 UTC":
		return 0, true
	}
	for _, layout := range []string{"-07:00", "-07", "-0700", "-07:00:00"} {
		if len(layout) == len(zone) {
			t, err := time.Parse(layout, zone)
			_, seconds := t.Zone()
			return time.Duration(seconds) * time.Second, err == nil
		}
	}
	return 0, false
}

// A count since 1970 is of seconds if it is below MaxSeconds. A larger one is of
// the finer unit that puts it in the years 1980 to 2199, which at most one does.
const (
	MaxSeconds = 1e11
	year1980   = 315_532_800
	year2200   = 7_258_118_400
)

// perSecond returns how many of a count's units make a second, or 0 if its size leaves doubt.
func perSecond(count float64) int64 {
	if math.Abs(count) < MaxSeconds {
		return 1
	}
	for _, units := range []float64{1e3, 1e6, 1e9} {
		if count >= year1980*units && count < year2200*units {
			return int64(units)
		}
	}
	return 0
}

// Epoch reads seconds, milliseconds, microseconds or nanoseconds since 1970, by their size.
func Epoch(count int64) (time.Time, bool) {
	units := perSecond(float64(count))
	if units == 0 {
		return time.Time{}, false
	}
	return time.Unix(count/units, count%units*(1e9/units)), true
}

// EpochUnit returns the unit that Epoch takes a count to have, or 0.
func EpochUnit(count int64) time.Duration {
	units := perSecond(float64(count))
	if units == 0 {
		return 0
	}
	return time.Second / time.Duration(units)
}

// FloatEpoch is Epoch for a count that may have a fraction.
func FloatEpoch(count float64) (time.Time, bool) {
	units := perSecond(count)
	if units == 0 {
		return time.Time{}, false
	}
	whole := math.Floor(count)
	t, ok := Epoch(int64(whole))
	fraction := time.Duration((count - whole) * float64(1e9/units))
	// A float64 holds today's times to about a microsecond. Rounding must not reach the next unit.
	return t.Add(min(fraction.Round(time.Microsecond), time.Second/time.Duration(units)-1)), ok
}

// TimeAt reads row i of a column, which is not missing, as a written time or a count since 1970.
func TimeAt(c column.Column, i int) (time.Time, bool) {
	switch c.Kind {
	case column.Int64: // A float64 would round nanoseconds, at times into the next hour.
		return Epoch(column.As[int64](c)[i])
	case column.Float32, column.Float64:
		return FloatEpoch(c.Float(i))
	}
	text := strings.TrimSpace(c.Text(i))
	if t, ok := Time(text); ok {
		return t, true
	}
	if count, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Epoch(count)
	}
	count, ok := Parse(text)
	if !ok {
		return time.Time{}, false
	}
	return FloatEpoch(count)
}

// TimeCure ends the refusal of a value that TimeAt does not read.
const TimeCure = "write it as in 2026-01-31 09:30:00+01:00, or as seconds since 1970; " +
	"milli-, micro- and nanoseconds are told by their size from 1980 to 2199"
