package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"time"
)

const loggedDays = 3

var firstDay = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func init() {
	for day := range loggedDays {
		date := firstDay.AddDate(0, 0, day).Format(time.DateOnly)
		for _, table := range []string{"shown", "clicks"} {
			files[fmt.Sprintf("logs/%s/day=%s/part.csv", table, date)] = logOf(table, date)
		}
	}
}

// logOf writes one day of one table of a log. Clicks come some minutes after their rows, a few of them twice or hours later.
func logOf(table, date string) func(*rand.Rand, *bytes.Buffer) {
	const rowsInDay = 1200
	return func(rng *rand.Rand, out *bytes.Buffer) {
		fmt.Fprintln(out, map[string]string{"shown": "id,ts,user,country,pred", "clicks": "id,ts"}[table])
		write := func(to string, id int, at time.Time, rest string) {
			if to == table && at.Format(time.DateOnly) == date {
				fmt.Fprintf(out, "r%d,%s%s\n", id, at.Format(time.DateTime), rest)
			}
		}
		for id := range loggedDays * rowsInDay {
			at := firstDay.Add(time.Duration(id) * 24 * time.Hour / rowsInDay)
			user := rng.IntN(400)
			logit := -1.8 + rng.NormFloat64()
			write("shown", id, at, fmt.Sprintf(",u%d,%s,%.4f", user, []string{"BR", "DE"}[user%2], sigmoid(logit+0.3*rng.NormFloat64())))
			for clicked := rng.Float64() < sigmoid(logit); clicked; clicked = rng.IntN(20) == 0 {
				at = at.Add(time.Duration(rng.ExpFloat64() * rng.ExpFloat64() * float64(10*time.Minute)))
				write("clicks", id, at, "")
			}
		}
	}
}
