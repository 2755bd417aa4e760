package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A workbook stores a date as a count of days, and only the cell's number format says that it is one.

// A shown is what a number format shows of a count of days.
type shown uint8

const (
	plainNumber shown = iota // or a duration
	date
	dateAndTime
	timeOfDay
)

type styleSheet struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// shows returns what each style shows.
func (s *styleSheet) shows() []shown {
	own := map[int]shown{}
	for _, f := range s.Formats {
		own[f.ID] = shownBy(f.Code)
	}
	all := make([]shown, len(s.Styles))
	for i, style := range s.Styles {
		var ok bool
		all[i], ok = own[style.Format]
		if !ok {
			all[i] = builtIn(style.Format)
		}
	}
	return all
}

// builtIn covers the formats that have only a number, those of East Asia included.
func builtIn(id int) shown {
	switch {
	case id == 22:
		return dateAndTime
	case id >= 18 && id <= 21, id >= 32 && id <= 35:
		return timeOfDay
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return date
	}
	return plainNumber
}

var (
	// literals matches what a format code shows as it is, and its colours, conditions and locales.
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]]*]|general|standard|am/pm`)
	elapsed  = regexp.MustCompile(`\[(h+|m+|s+)]`)
)

func shownBy(code string) shown {
	code = strings.ToLower(code)
	letters := literals.ReplaceAllString(code, "")
	hasDay := strings.ContainsAny(letters, "yd")
	hasClock := strings.ContainsAny(letters, "hs")
	switch {
	case elapsed.MatchString(code) || strings.Contains(letters, "#") || !hasClock && strings.Contains(letters, "0"):
		return plainNumber
	case hasDay && hasClock:
		return dateAndTime
	case hasClock:
		return timeOfDay
	case hasDay || strings.Contains(letters, "m"): // With no hours or seconds, m is the month.
		return date
	}
	return plainNumber
}

// lastDay is the last of the year 9999, and the last that Excel shows.
const lastDay = 2958465

// text spells a cell's count of days as ISO 8601 if it is a date, and else returns it as it is.
func (s shown) text(value string, from1904 bool) string {
	if s == plainNumber {
		return value
	}
	days, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	inRange := days >= 0 && days < lastDay+1
	// A time of day is less than one day, unless its format hides a date.
	onlyTime := s == timeOfDay && days < 366 || days < 1 && !from1904
	if !inRange || onlyTime {
		return value
	}
	start := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case from1904:
		start = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case days < 60: // The count includes a 29 February 1900, which never was.
		start = start.AddDate(0, 0, 1)
	}
	const perDay = 86_400_000 // Excel shows no more than milliseconds.
	millis := int64(math.Round(days * perDay))
	t := time.UnixMilli(start.UnixMilli() + millis).UTC()
	if s == date && millis%perDay == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.DateTime + ".999")
}
