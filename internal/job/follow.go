package job

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/plan"
)

func (r *Request) lateness() (time.Duration, error) {
	return clock.ParseLength("lateness", cmp.Or(r.Lateness, "0s"))
}

// follows reports whether steps must close before the input ends. Otherwise no row need be late.
func (j *Job) follows(rows Rows) bool {
	awaited := j.EachStep != nil || j.Alarm != nil && j.request.Require != nil
	return !rows.Again() && (awaited || j.request.Lateness != "")
}

// A follower closes a step once a row's time is some lateness past its end. Which rows are late depends only on their order.
type follower struct {
	*Job
	steps    *timeline
	scale    clock.Scale
	lateness int64 // in microseconds, as are the times
	scratch  column.Scratch

	newest   int64 // of the rows' times
	openFrom int64 // a step
	closesAt int64 // the time at which that one does

	late, told int64
	needed     int64 // the lateness that would have kept them all
}

func (j *Job) follow(ctx context.Context, rows Rows, steps *timeline) error {
	lateness, _ := j.request.lateness()             // New has checked it,
	scale, _ := clock.NewScale(j.Config.Clock.Step) // and this.
	f := &follower{Job: j, steps: steps, scale: scale, lateness: lateness.Microseconds(), newest: clock.Missing, closesAt: clock.Missing}
	columns := j.Columns
	columns.InOrder = true
	err := rows.Read(ctx, columns, func(b assay.Batch) error { return f.add(ctx, b) })
	if f.late > 0 {
		j.notice(f.lateNotice())
	}
	return err
}

func (f *follower) lateNotice() string {
	enough := time.Duration(f.needed/1e6+1) * time.Second
	return fmt.Sprintf("left out %d rows that came after their step had closed; --lateness %s keeps them, as does reading from files", f.late, clock.FormatLength(enough))
}

func (f *follower) add(ctx context.Context, b assay.Batch) error {
	f.scratch.Reset()
	times, err := f.timesOf(b)
	if err != nil {
		return err
	}
	keep := column.Take[bool](&f.scratch, len(times))
	for i := range keep {
		keep[i] = b.Keep == nil || b.Keep[i]
	}
	b.Keep = keep
	for from := 0; from < len(times); {
		n, closes := f.admit(times[from:], keep[from:])
		if err := f.target.Extend(b.Slice(from, from+n)); err != nil {
			return err
		}
		from += n
		if !closes {
			continue
		}
		if err := f.closeSteps(ctx); err != nil {
			return err
		}
	}
	return nil
}

// timesOf gives none to a row that is left out anyway, so that a wrong time which the filter drops closes no step.
// The evaluator refuses any row that is at fault.
func (f *follower) timesOf(b assay.Batch) ([]int64, error) {
	c, err := b.Column(f.Config.Clock.Column)
	if err != nil {
		return nil, err
	}
	times, _ := clock.Read(column.Unwrap(c), &f.scratch)
	said, err := f.filter(b, len(times))
	for i := range times {
		if said != nil && said[i] != plan.Yes || b.Keep != nil && !b.Keep[i] {
			times[i] = clock.Missing
		}
	}
	return times, err
}

// filter returns what that says of each row, or nil if there is none.
func (f *follower) filter(b assay.Batch, rows int) ([]uint8, error) {
	if f.Config.Where == nil {
		return nil, nil
	}
	var columns []column.Column
	for _, name := range f.Config.Where.Columns() {
		c, err := b.Column(name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column.Unwrap(c))
	}
	said := column.Take[uint8](&f.scratch, rows)
	clear(said)
	f.Config.Where.Test(columns, said, &f.scratch)
	return said, nil
}

// admit unmarks the late rows, up to and with the first that closes a step. It returns how many it has looked at.
func (f *follower) admit(times []int64, keep []bool) (n int, closes bool) {
	opensAt := f.scale.Start(f.openFrom).UnixMicro()
	for i, t := range times {
		if t == clock.Missing {
			continue
		}
		if t < opensAt {
			keep[i] = false
			f.late++
			f.needed = max(f.needed, f.newest-f.scale.Start(f.scale.StepOf(t)+1).UnixMicro())
			continue
		}
		f.newest = max(f.newest, t)
		if t >= f.closesAt {
			return i + 1, true
		}
	}
	return len(times), false
}

func (f *follower) closeSteps(ctx context.Context) error {
	f.openFrom = f.scale.StepOf(f.newest - f.lateness)
	f.closesAt = f.scale.Start(f.openFrom+1).UnixMicro() + f.lateness
	state, err := f.target.State()
	if err != nil {
		return err
	}
	// The newest step that has rows waits for the end, so that the last report counts all that was skipped.
	if err := f.steps.reportUpTo(ctx, state, min(f.openFrom, state.Span().Last)-1); err != nil {
		return err
	}
	if f.steps.replay != nil && !f.KeepsState && !f.request.Charts {
		state.DropSteps(f.steps.replay.Needs())
	}
	if f.late > f.told && f.steps.alarm != nil {
		f.steps.alarm(nil, []string{f.lateNotice()})
		f.told = f.late
	}
	return nil
}
