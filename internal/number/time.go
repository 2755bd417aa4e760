package number

import (
	"strings"
	"time"
)

var timeLayouts = []string{time.DateTime, time.DateOnly, time.DateTime + "Z07:00", "2006-01-02 15:04"}

// Time reads an ISO 8601 date or time, in UTC unless it says otherwise.
func Time(text string) (time.Time, bool) {
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return time.Time{}, false
	}
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
