// Package clock reads columns of times, and cuts time into steps that are aligned to UTC.
package clock

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// longest keeps a step's bounds within the years that have four digits.
	longest = 366 * day
)

var daysOrWeeks = regexp.MustCompile(`^(\d{1,4})([dw])(.*)$`)

// ParseLength reads a length of time such as 90s, 1h30m, 7d or 1w, which a flag gave.
func ParseLength(flag, text string) (time.Duration, error) {
	var whole time.Duration
	rest := text
	if m := daysOrWeeks.FindStringSubmatch(text); m != nil {
		count, _ := strconv.Atoi(m[1]) // It has at most four digits.
		whole = time.Duration(count) * map[string]time.Duration{"d": day, "w": week}[m[2]]
		rest = "0s" + m[3]
	}
	part, err := time.ParseDuration(rest)
	if err != nil || part < 0 || part > longest || whole+part > longest {
		return 0, fmt.Errorf("--%s cannot be %q; give up to a year in s, m (minutes), h, d or w, as in 90s, 15m, 1h30m or 7d", flag, text)
	}
	return whole + part, nil
}

// FormatLength undoes ParseLength.
func FormatLength(d time.Duration) string {
	if d > day && d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// Format writes a time for people, as a filter takes it.
func Format(t time.Time) string {
	t = t.UTC()
	if t.Second() == 0 && t.Nanosecond() == 0 {
		return t.Format("2006-01-02 15:04")
	}
	return t.Format(time.DateTime + ".999999")
}

// A Scale numbers the steps of one length. Every time that Read gives is in a step above 0.
type Scale struct {
	length, origin int64 // in microseconds
}

// NewScale starts steps at whole multiples of their length since 1970, but whole weeks on a Monday, as ISO weeks do.
func NewScale(length time.Duration) (Scale, error) {
	if length < time.Second || length > longest || length%time.Second != 0 {
		return Scale{}, fmt.Errorf("--step cannot be %s; give whole seconds, from 1s to a year", FormatLength(length))
	}
	s := Scale{length: length.Microseconds()}
	s.origin = (earliest/s.length - 3) * s.length
	if length%week == 0 {
		s.origin += (4 * day).Microseconds() // 1970 began on a Thursday.
	}
	return s, nil
}

// StepOf returns that of a time in microseconds.
func (s Scale) StepOf(micros int64) int64 { return (micros - s.origin) / s.length }

// Start returns when a step begins, and so when the one before it ends.
func (s Scale) Start(step int64) time.Time { return time.UnixMicro(s.origin + step*s.length).UTC() }

// Steps sets each of some times to its step, and leaves those that are Missing.
func (s Scale) Steps(times []int64) {
	var step, from int64
	var length uint64 // of that step, once there is one
	for i, t := range times {
		if t == Missing {
			continue
		}
		if uint64(t-from) >= length { // Times mostly come in order, and dividing is slow.
			step = s.StepOf(t)
			from = s.origin + step*s.length
			length = uint64(s.length)
		}
		times[i] = step
	}
}
