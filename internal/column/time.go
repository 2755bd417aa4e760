package column

import "time"

// Day is the unit of dates, which are written without a time of day.
const Day = 24 * time.Hour

// OfTimes returns a Time column. The unit is whole seconds, or divides a second.
func OfTimes(ticks []int64, unit time.Duration) Column {
	c := Of(ticks)
	c.Kind = Time
	c.scale = int64(unit)
	return c
}

// Unit returns the length of a Time column's ticks, which As[int64] gives.
func (c Column) Unit() time.Duration { return time.Duration(c.scale) }

// Time returns row i of a Time column.
func (c Column) Time(i int) time.Time {
	ticks := As[int64](c)[i]
	unit := c.Unit()
	if unit >= time.Second {
		return time.Unix(ticks*int64(unit/time.Second), 0).UTC()
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(unit)).UTC()
}

// TimeText writes a time as a Time column of some unit would.
func TimeText(t time.Time, unit time.Duration) string {
	if unit == Day {
		return t.UTC().Format(time.DateOnly)
	}
	return t.UTC().Format(time.DateTime + ".999999999")
}

// Seconds returns a time as seconds since 1970.
func Seconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }
