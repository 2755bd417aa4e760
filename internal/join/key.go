package join

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// A KeyedFile holds a model's scores.
type KeyedFile struct {
	Opener
	Path    string
	Pred    []string
	Classes bool // the model gives classes, and not scores
}

// A keyJoin matches the data's rows with those of files that have the same keys.
type keyJoin struct {
	*Data
	path, key string // the key is the last of Names.Columns
	first     lot
	spans     *spans
	sides     []*keyed
	words     words
}

// ByKey gives each row of the data the scores that the files have for its key, which is the last of its named Columns.
// path is what the data was called, and read gives its rows to a sink.
func ByKey(ctx context.Context, data *Data, path string, files []KeyedFile, read func(context.Context, *Data) error) error {
	j := &keyJoin{Data: data, path: path, key: data.Names.Columns[len(data.Names.Columns)-1], first: lot{pool: data.Pool}}
	rowBytes := 0
	for _, file := range files {
		side := &keyed{KeyedFile: file, join: j}
		j.sides = append(j.sides, side)
		if err := side.load(ctx); err != nil {
			return cmp.Or(j.findRepeats(ctx), err)
		}
		rowBytes += 2*side.rowSize() + 8
	}

	parking := *data
	parking.Sink = sinkFunc(j.parkFirst)
	readErr := read(ctx, &parking)
	j.first.cutAt(readErr, j.Files)
	j.first.arrange()
	j.spans = spansOf(&j.first, j.Pool.Work(j.Threads)/2/max(rowBytes, 1))

	for _, side := range j.sides {
		if err := side.match(ctx); err != nil {
			return err
		}
	}
	err := j.spans.each(ctx, j.Threads, func(w *worker, s *span) error { return j.deliver(ctx, w, s) })
	return cmp.Or(err, readErr, j.checkAllUsed())
}

// findRepeats refuses the first key that comes twice in a file.
func (j *keyJoin) findRepeats(ctx context.Context) error {
	for _, side := range j.sides {
		if err := side.checkUnique(ctx); err != nil {
			return err
		}
	}
	return nil
}

const missingKey = "the key is missing; fill it in"

func repeated(key string) string {
	return "key " + suggest.Quote(key) + " comes twice; give each row a key of its own"
}

func unmatched(key, path string) string {
	return fmt.Sprintf("key %s is not in %s; give every file the same rows", suggest.Quote(key), path)
}

func keyColumn(b *assay.Batch) column.Column { return column.Unwrap(b.Columns[len(b.Columns)-1]) }

// parkFirst parks the rows before any whose key is missing.
func (j *keyJoin) parkFirst(b assay.Batch, shape batch.Shape, block *table.Block, blame batch.Blame) error {
	n := countPresent(keyColumn(&b))
	err := column.WithScratch(func(s *column.Scratch) error {
		_, err := j.first.park(b, n, shape, block, blame, s)
		return err
	})
	if err != nil || n == block.Len {
		return err
	}
	return refuseRow(b.Position.File, block, n, j.key, missingKey)
}

// deliver passes on the batches of a span with the scores of every file.
func (j *keyJoin) deliver(ctx context.Context, w *worker, s *span) error {
	found := make([]partners, len(j.sides))
	for k, side := range j.sides {
		var err error
		found[k], err = side.partners(w, s)
		if err != nil {
			return err
		}
	}
	for at := s.from; at < s.to; at++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.batch.Reset()
		if err := j.deliverBatch(at, found, &w.batch); err != nil {
			return err
		}
		for k := range found {
			found[k].skip(j.first.batches[at].Len)
		}
	}
	return nil
}

// deliverBatch passes on the rows before any that cannot be joined, since they may hold an earlier error.
func (j *keyJoin) deliverBatch(at int, found []partners, s *column.Scratch) error {
	p := j.first.batches[at]
	defer p.Free()
	b, block, err := p.load(s)
	if err != nil {
		return err
	}
	var fault error
	for k, side := range j.sides {
		good, bad := side.checkRows(&b, at, block.Len, found[k], s)
		if bad != nil {
			block.Len = good
			fault = bad
		}
	}
	if block.Len == 0 {
		return fault
	}
	b = b.Slice(0, block.Len)
	shape := p.shape
	for k, side := range j.sides {
		b.Pred = append(b.Pred, side.scores(found[k], block.Len, s)...)
		shape.Preds = slices.Concat(shape.Preds, side.widths)
	}
	blame := func(bad *assay.InputError, i int) {
		for k, side := range j.sides {
			if path, name := unmark(bad.Column); path == side.Path && name != "" {
				*bad = *side.rows.refuse(found[k].rows[i], name, bad.Problem)
				return
			}
		}
		if p.blame != nil {
			p.blame(bad, i)
		}
	}
	return cmp.Or(j.Sink.Deliver(b, shape, block, blame), fault)
}

// checkAllUsed refuses the earliest row of a file whose key the data lacks.
func (j *keyJoin) checkAllUsed() error {
	for _, side := range j.sides {
		if side.unused.found {
			return side.rows.refuse(side.unused.place, j.key, side.unused.value)
		}
	}
	return nil
}
