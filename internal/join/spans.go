package join

import (
	"context"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/parallel"
)

// A join sends rows to cells by the hash of their keys, matches each cell alone, and sends
// the answers back to the rows' places. This file has the way there and the way back.

// cellOf returns the cell of a hash.
func cellOf(hash uint64) uint8 { return uint8(hash >> 56) }

// A pass is a share of a cell's keys. A cell too large for a worker's memory is read once for each.
type pass struct{ number, of uint64 }

func (p pass) has(hash uint64) bool { return uint64(uint32(hash))*p.of>>32 == p.number }

// passesFor returns those for a cell that needs some bytes.
func passesFor(bytes, work int) []pass {
	passes := make([]pass, 1+bytes/work)
	for i := range passes {
		passes[i] = pass{uint64(i), uint64(len(passes))}
	}
	return passes
}

// A span is adjacent batches, whose answers are put together at one time.
type span struct {
	from, to    int // batches
	first, rows int
	cell        int
}

// spans cuts an arranged lot into them.
type spans struct {
	*lot
	all   []span
	cells []uint8 // by batch
}

// spansOf gives each span a cell of its own, unless it would then have more than some rows.
func spansOf(l *lot, mostRows int) *spans {
	s := &spans{lot: l}
	enough := min(l.rows/exchange.Cells+1, mostRows)
	for i, p := range l.batches {
		if len(s.all) == 0 || s.all[len(s.all)-1].rows >= enough {
			s.all = append(s.all, span{from: i, first: p.first, cell: len(s.all) % exchange.Cells})
		}
		last := &s.all[len(s.all)-1]
		last.to = i + 1
		last.rows += p.Len
		s.cells = append(s.cells, uint8(last.cell))
	}
	return s
}

// cellOf returns where the answer for a row goes.
func (s *spans) cellOf(row ref) uint8 { return s.cells[row>>indexBits] }

// indexIn returns a row's index among those of a span, or -1 if it is in another of that cell.
func (s *spans) indexIn(in *span, row ref) int {
	at, i := unref(row)
	if at < in.from || at >= in.to {
		return -1
	}
	return s.batches[at].first - in.first + i
}

// A worker is the memory of a goroutine that finishes spans or batches.
type worker struct {
	span, batch column.Scratch
	page        []byte
}

// each finishes the first span alone, as readers give their first batch, and the others on all threads.
func (s *spans) each(ctx context.Context, threads int, finish func(*worker, *span) error) error {
	if len(s.all) == 0 {
		return nil
	}
	workers := make([]worker, threads)
	if err := finish(&workers[0], &s.all[0]); err != nil {
		return err
	}
	return parallel.For(ctx, threads, len(s.all)-1, func(w, task int) error {
		workers[w].span.Reset()
		return finish(&workers[w], &s.all[task+1])
	})
}

// free gives back the answers of a span that is done, unless others share its cell.
func (s *spans) free(answers *exchange.Exchange, done *span) {
	if len(s.all) <= exchange.Cells {
		answers.Free(done.cell)
	}
}
