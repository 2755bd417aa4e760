package join

import (
	"fmt"
	"math"
	"time"

	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/paths"
)

// A tally is what the notices of a join to positives rest on. Its times are in microseconds.
type tally struct {
	events, skipped              int64
	unmatched, outside, repeated int64  // of the events
	example                      string // the least key that is unmatched, so that it is always the same
	firstEvent, lastEvent        int64

	rows, recent, shared int64
	firstRow             int64
}

func newTally() tally {
	return tally{firstEvent: math.MaxInt64, lastEvent: math.MinInt64, firstRow: math.MaxInt64}
}

func (t *tally) noteEvent(time int64) {
	t.events++
	t.firstEvent = min(t.firstEvent, time)
	t.lastEvent = max(t.lastEvent, time)
}

func (t *tally) noteExample(key string) {
	if key != "" && (t.example == "" || key < t.example) {
		t.example = key
	}
}

// count adds one worker's tally to the join's.
func (j *positiveJoin) count(own tally) {
	j.mu.Lock()
	defer j.mu.Unlock()
	t := &j.tally
	t.events += own.events
	t.skipped += own.skipped
	t.unmatched += own.unmatched
	t.outside += own.outside
	t.repeated += own.repeated
	t.noteExample(own.example)
	t.firstEvent = min(t.firstEvent, own.firstEvent)
	t.lastEvent = max(t.lastEvent, own.lastEvent)
	t.rows += own.rows
	t.recent += own.recent
	t.shared += own.shared
	t.firstRow = min(t.firstRow, own.firstRow)
}

func (j *positiveJoin) notices() (notices []string) {
	say := func(count int64, format string, args ...any) {
		if count > 0 {
			notices = append(notices, fmt.Sprintf(format, append([]any{count}, args...)...))
		}
	}
	t := &j.tally
	if t.events == 0 {
		notices = append(notices, "there are no positives in "+paths.List(j.Paths))
	}
	say(t.skipped, "skipped %d positives for a missing key or time")
	say(t.repeated, "%d of %d positives repeat one that their row has already, and count once", t.events)
	cure := ""
	if t.unmatched == t.events {
		cure = "; keys match only if they are written the same, so check --key"
	}
	say(t.unmatched, "%d of %d positives match no row, such as key %s%s", t.events, t.example, cure)
	say(t.outside, "%d of %d positives came before their row or over %s after it, and do not count", t.events, clock.FormatLength(j.Within))
	say(t.shared, "%d rows are positive by the same positive as another row; if each belongs to one row, give --key the columns that tell rows apart")
	if j.Time == "" {
		return notices
	}
	return append(notices, j.timeNotices()...)
}

// timeNotices tell of rows that the positives may not cover.
func (j *positiveJoin) timeNotices() (notices []string) {
	say := func(format string, args ...any) { notices = append(notices, fmt.Sprintf(format, args...)) }
	at := func(micros int64) string { return clock.Format(time.UnixMicro(micros)) }
	t := &j.tally
	recent := fmt.Sprintf("left out %d of %d rows as too recent: their %s had not passed", t.recent, t.rows, clock.FormatLength(j.Within))
	switch {
	case t.recent > 0 && !j.AsOf.IsZero():
		say("%s by %s", recent, at(j.asOf))
	case t.recent > 0 && t.events == 0:
		say("%s, for all that is known; say up to when the positives are complete with --as-of", recent)
	case t.recent > 0:
		say("%s by the last positive, at %s; if the positives are complete up to a later time, give it with --as-of", recent, at(j.asOf))
	case j.AsOf.IsZero() && t.lastEvent > time.Now().UnixMicro():
		say("the last positive is dated %s, so no row was taken to be too recent; if that is wrong, say up to when the positives are complete with --as-of", at(j.asOf))
	}
	if t.events == 0 {
		return notices
	}
	if t.firstEvent-j.Within.Microseconds() > t.firstRow {
		say("the first row, at %s, is over %s before the first positive; if the positives start later than the rows, leave the earlier ones out with --where",
			at(t.firstRow), clock.FormatLength(j.Within))
	}
	if text := clock.SmallNumbers(j.Time, time.UnixMicro(t.lastEvent)); text != "" {
		say("%s", text)
	}
	return notices
}
