package join

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/table"
)

// Positives is as source.Positives.
type Positives struct {
	Paths       []string
	Key         []string
	Time        string
	Within      time.Duration
	AsOf        time.Time
	SkipMissing bool
}

// LabelName is that of the column which ByPositives makes.
const LabelName = "label"

// A positiveJoin labels the data's rows by whether a file of events, such as clicks, has their keys.
type positiveJoin struct {
	*Data
	Positives
	places    []int // among the data's Columns, of the keys and then of any time
	ownCount  int   // of those Columns, which were asked for by others
	alsoNamed bool  // the label is one of them too

	events *exchange.Exchange
	sieve  sieve
	asOf   int64 // in microseconds

	rows    lot
	moved   []int
	spans   *spans
	asking  *exchange.Exchange // the rows that pass the sieve
	answers *exchange.Exchange // those that are positive

	mu    sync.Mutex
	tally tally
}

// ByPositives gives each of the data's rows the label 1 if its key is among the positives, and else 0.
// Any of the data's named columns that is called LabelName gets the label too. read gives its rows to a sink.
func ByPositives(ctx context.Context, data *Data, p Positives, read func(context.Context, *Data) error) error {
	j := &positiveJoin{Data: data, Positives: p, rows: lot{pool: data.Pool}, tally: newTally()}
	parking := *data
	parking.Names = j.namesToRead()
	parking.Sink = sinkFunc(j.park)
	if err := j.loadEvents(ctx); err != nil {
		return err
	}
	j.asking = j.Pool.New()
	err := read(ctx, &parking)
	if err := cmp.Or(err, j.asking.Close()); err != nil {
		return err
	}
	j.moved = j.rows.arrange()
	j.spans = spansOf(&j.rows, j.Pool.Work(j.Threads)/2)
	if err := j.match(ctx); err != nil {
		return err
	}
	for _, text := range j.notices() {
		j.Notice(text)
	}
	return j.spans.each(ctx, j.Threads, func(w *worker, s *span) error { return j.deliver(ctx, w, s) })
}

// joinedOn returns the names of the keys, and then of any time.
func (p *Positives) joinedOn() []string {
	if p.Time == "" {
		return p.Key
	}
	return append(slices.Clip(p.Key), p.Time)
}

// namesToRead returns the data's without the label, and with all that it is joined on.
func (j *positiveJoin) namesToRead() batch.Names {
	names := j.Names
	names.Label = nil
	for _, list := range []*[]string{&names.Columns, &names.Numbers, &names.Lists} {
		j.alsoNamed = j.alsoNamed || slices.Contains(*list, LabelName)
		*list = slices.DeleteFunc(slices.Clone(*list), func(name string) bool { return name == LabelName })
	}
	j.ownCount = len(names.Columns)
	for _, name := range j.joinedOn() {
		if !slices.Contains(names.Columns, name) {
			names.Columns = append(names.Columns, name)
		}
		j.places = append(j.places, slices.Index(names.Columns, name))
	}
	return names
}

// loadEvents sorts the positives into cells.
func (j *positiveJoin) loadEvents(ctx context.Context) error {
	file := &Data{Opener: j.Opener, Header: j.Header, Names: batch.Names{Columns: j.joinedOn()}}
	for _, path := range j.Paths {
		files, err := j.Expand(ctx, path)
		if err != nil {
			return err
		}
		file.Files = append(file.Files, files...)
	}
	j.events = j.Pool.New()
	file.Sink = sinkFunc(func(b assay.Batch, _ batch.Shape, block *table.Block, _ batch.Blame) error {
		return column.WithScratch(func(s *column.Scratch) error { return j.putEvents(b, block, s) })
	})
	err := Stream(ctx, file)
	if err := cmp.Or(err, j.events.Close()); err != nil {
		return err
	}
	j.asOf = j.tally.lastEvent
	if !j.AsOf.IsZero() {
		j.asOf = j.AsOf.UnixMicro()
	}
	return j.fillSieve(ctx)
}

func (j *positiveJoin) putEvents(b assay.Batch, block *table.Block, s *column.Scratch) error {
	rows, err := j.stamp(b.Columns, b.Position.File, block, s)
	if err != nil {
		return err
	}
	out := j.events.Writer()
	defer out.Done()
	own := newTally()
	for i, key := range rows.numbers {
		if rows.lacking[i] == 0 {
			rows.put(out, i, groupid.Mix(key), 0)
			own.noteEvent(rows.time(i))
			continue
		}
		if !j.SkipMissing {
			name, problem := j.explainLack(rows.lacking[i])
			return refuseRow(b.Position.File, block, i, name, problem)
		}
		own.skipped++
	}
	j.count(own)
	return j.Pool.Err()
}

// park keeps a batch without the columns that only the join reads, and asks about each row that may be positive.
func (j *positiveJoin) park(b assay.Batch, shape batch.Shape, block *table.Block, blame batch.Blame) error {
	return column.WithScratch(func(s *column.Scratch) error {
		var on []assay.Column
		for _, place := range j.places {
			on = append(on, b.Columns[place])
		}
		rows, err := j.stamp(on, b.Position.File, block, s)
		if err != nil {
			return err
		}
		b.Columns = slices.Delete(slices.Clone(b.Columns), j.ownCount, max(j.ownCount, slices.Max(j.places)+1))
		b.Keep = j.closedWindows(rows, s)
		if rows.anyLacking {
			b.Label = assay.Col(rows.lacking)
		}
		at, err := j.rows.park(b, block.Len, shape, block, blame, s)
		out := j.asking.Writer()
		defer out.Done()
		for i, key := range rows.numbers {
			if hash := groupid.Mix(key); j.sieve.mayHave(hash) && rows.lacking[i] == 0 {
				rows.put(out, i, hash, refOf(at, i))
			}
		}
		return cmp.Or(err, j.Pool.Err())
	})
}

// closedWindows marks the rows whose positives must have come by now. It returns nil if that is all of them.
func (j *positiveJoin) closedWindows(rows *stamped, s *column.Scratch) []bool {
	own := newTally()
	own.rows = int64(len(rows.numbers))
	closed := column.Take[bool](s, len(rows.times))
	within := j.Within.Microseconds()
	for i, t := range rows.times {
		closed[i] = t == clock.Missing || t+within <= j.asOf
		if !closed[i] {
			own.recent++
		}
		if t != clock.Missing {
			own.firstRow = min(own.firstRow, t)
		}
	}
	j.count(own)
	if own.recent == 0 {
		return nil
	}
	return closed
}

// deliver passes on the batches of a span with their labels.
func (j *positiveJoin) deliver(ctx context.Context, w *worker, s *span) error {
	labels := column.Take[uint8](&w.span, s.rows)
	clear(labels)
	err := j.answers.Read(s.cell, &w.page, func(page exchange.Page) {
		for r := range page.Records() {
			if i := j.spans.indexIn(s, r.Row); i >= 0 {
				labels[i] = 1
			}
		}
	})
	j.spans.free(j.answers, s)
	for _, p := range j.rows.batches[s.from:s.to] {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		w.batch.Reset()
		err = j.deliverBatch(p, labels[p.first-s.first:][:p.Len], &w.batch)
	}
	return err
}

// deliverBatch gives a row that lacks its key or time no label, so that a filter and --missing skip apply to it as to any other.
func (j *positiveJoin) deliverBatch(p *parked, labels []uint8, s *column.Scratch) error {
	defer p.Free()
	b, block, err := p.load(s)
	if err != nil {
		return err
	}
	label := column.Of(labels)
	lacking := column.AsOptional[uint8](column.Unwrap(b.Label))
	for _, lack := range lacking {
		label.Missing = append(label.Missing, lack != 0)
	}
	b.Label = batch.Named(label, LabelName)
	if j.alsoNamed {
		b.Columns = append(b.Columns, b.Label)
	}
	shape := p.shape
	shape.Labels = []int{1}
	return j.Sink.Deliver(b, shape, block, func(bad *assay.InputError, i int) {
		switch {
		case bad.Column == LabelName && label.IsMissing(i):
			bad.Column, bad.Problem = j.explainLack(lacking[i])
		case p.blame != nil:
			p.blame(bad, i)
		}
	})
}
