package join

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/suggest"
)

// A queryCell is a worker's memory for the queries of one cell.
type queryCell struct {
	numbers   map[string]uint32 // by id
	ids       []string
	needs     []int // about the bytes that matching each takes
	stretches []stretch
	owners    []uint32 // the query of each stretch
	scratch   column.Scratch
	page      []byte
	query     query
}

type stretch struct {
	first  ref
	judged bool
	body   []byte // after the query's id
}

// match goes through the queries, a cell at a time.
func (j *runJoin) match(ctx context.Context) error {
	const answerBytes = 16
	work := j.Pool.Work(j.Threads)
	j.spans = spansOf(&j.run.lot, work/2/answerBytes)
	j.answers = j.Pool.New()
	j.unretrieved = j.Pool.New()
	cells := make([]queryCell, j.Threads)
	err := parallel.For(ctx, len(cells), exchange.Cells, func(w, cell int) error {
		const growth = 4 // of a short stretch, once it is listed
		for _, p := range passesFor(growth*(j.run.stretches.Size(cell)+j.qrels.stretches.Size(cell)), work) {
			if err := j.matchPass(ctx, &cells[w], cell, p); err != nil {
				return err
			}
		}
		j.run.stretches.Free(cell)
		j.qrels.stretches.Free(cell)
		return j.Pool.Err()
	})
	return cmp.Or(err, j.answers.Close(), j.unretrieved.Close(), j.tooLarge.value, j.fault.value)
}

func (j *runJoin) matchPass(ctx context.Context, c *queryCell, cell int, p pass) error {
	c.reset()
	most := j.Pool.Most()
	for _, file := range []*listed{j.run, j.qrels} {
		err := file.stretches.Read(cell, &c.page, func(page exchange.Page) {
			for r := range page.Records() {
				if p.has(r.Key) {
					at, i := unref(r.Row)
					c.add(stretch{refOf(file.moved[at], i), file == j.qrels, r.Body}, most)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	if len(c.ids) == 0 {
		return nil
	}
	if need := slices.Max(c.needs); need > most {
		j.tooLarge.offer(uint64(math.MaxInt-need), func() error {
			return fmt.Errorf("query %s has more documents than --memory lets be joined; raise it to %s",
				suggest.Quote(c.ids[slices.Index(c.needs, need)]), humanize.IBytes(exchange.CapFor(need)))
		})
		return nil
	}
	out := queryOutput{j.answers.Writer(), j.unretrieved.Writer()}
	defer out.answers.Done()
	defer out.unretrieved.Done()
	for number, members := range c.scratch.RowsByKey(c.owners, len(c.ids)) {
		c.query.reset(c.ids[number])
		for _, i := range members {
			j.readStretch(&c.query, c.stretches[i])
		}
		j.matchQuery(&c.query, out)
	}
	return ctx.Err()
}

func (c *queryCell) reset() {
	if c.numbers == nil {
		c.numbers = map[string]uint32{}
	}
	clear(c.numbers)
	c.ids = c.ids[:0]
	c.needs = c.needs[:0]
	c.stretches = c.stretches[:0]
	c.owners = c.owners[:0]
	c.scratch.Reset()
}

// add copies a stretch whose body still starts with the query's id. Past most bytes, a query's are only counted.
func (c *queryCell) add(s stretch, most int) {
	id, rest := cutText(s.body)
	number, ok := c.numbers[id]
	if !ok {
		id = column.TextOver(c.copyOf(column.BytesOver(id)))
		number = uint32(len(c.ids))
		c.numbers[id] = number
		c.ids = append(c.ids, id)
		c.needs = append(c.needs, 0)
	}
	const growth = 12 // of a short id, once it is a document that is sorted
	c.needs[number] += growth * len(rest)
	if c.needs[number] > most {
		return
	}
	s.body = c.copyOf(rest)
	c.stretches = append(c.stretches, s)
	c.owners = append(c.owners, number)
}

func (c *queryCell) copyOf(b []byte) []byte {
	return append(column.Take[byte](&c.scratch, len(b))[:0], b...)
}
