package check

import (
	"slices"

	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/column"
)

// Steps are those of the clock that a chunk's rows are in, with a row of the first and of the last.
type Steps struct {
	clock.Span
	FirstRow, LastRow int
}

// convertTimes puts each row's step in place of its time.
func (ch *Checker) convertTimes() {
	c := ch.rows.Columns[Time]
	if c.Kind == column.None {
		return
	}
	times, bad := clock.Read(c, &ch.scratch)
	if bad >= 0 {
		ch.refuse(c, bad, "%s", clock.Problem(c, bad))
	}
	for row, t := range times {
		if t == clock.Missing {
			ch.markMissing(c, row, "time")
		}
	}
	ch.plan.Scale.Steps(times)
	ch.rows.Columns[Time] = column.Of(times)
}

func (ch *Checker) findSpan() {
	if !ch.rows.Has(Time) || ch.rows.Len == 0 {
		return
	}
	steps := column.As[int64](ch.rows.Columns[Time])
	span := clock.Span{First: slices.Min(steps), Last: slices.Max(steps)}
	ch.rows.Steps = span
	ch.verdict.Steps = Steps{span, ch.given(slices.Index(steps, span.First)), ch.given(slices.Index(steps, span.Last))}
}
