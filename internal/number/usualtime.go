package number

import "time"

// usualTime reads a start such as 2026-01-31 09:30:00.125 several times as fast as time.Parse, which judges all that this does not take.
func usualTime(text string) (t time.Time, rest string, ok bool) {
	const length = len(time.DateTime)
	if len(text) < length || text[4] != '-' || text[7] != '-' || text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return t, "", false
	}
	century, year, month, day := twoDigits(text), twoDigits(text[2:]), twoDigits(text[5:]), twoDigits(text[8:])
	hour, minute, second := twoDigits(text[11:]), twoDigits(text[14:]), twoDigits(text[17:])
	if century|year|hour|minute|second < 0 || month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 59 {
		return t, "", false
	}
	nanos, rest := cutFraction(text[length:])
	t = time.Date(100*century+year, time.Month(month), day, hour, minute, second, nanos, time.UTC)
	return t, rest, day <= 28 || t.Day() == day
}

// twoDigits returns -1 if a text does not start with two.
func twoDigits(text string) int {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return -1
	}
	return int(10*tens + ones)
}

// cutFraction takes a point and up to nine digits from the start of a text, if it has them.
func cutFraction(text string) (nanos int, rest string) {
	if text == "" || text[0] != '.' {
		return 0, text
	}
	end := 1
	for unit := 100_000_000; unit > 0 && end < len(text) && text[end]-'0' <= 9; unit /= 10 {
		nanos += unit * int(text[end]-'0')
		end++
	}
	if end == 1 {
		return 0, text
	}
	return nanos, text[end:]
}
