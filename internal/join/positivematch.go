package join

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/parallel"
)

// A sieve has two bits for each positive, in the word that its hash leads to. Most rows are negative, and it spares them the way through the cells.
type sieve struct {
	words []uint64
	shift uint
}

func (s *sieve) mayHave(hash uint64) bool {
	word, mask := s.place(hash)
	return *word&mask == mask
}

func (s *sieve) place(hash uint64) (word *uint64, mask uint64) {
	return &s.words[hash>>(s.shift&63)], 1<<(hash%64) | 1<<(hash/64%64)
}

func (j *positiveJoin) fillSieve(ctx context.Context) error {
	const bitsPerKey, leastBits = 8, 64 * exchange.Cells // No two cells share a word.
	width := bits.Len(uint(max(min(bitsPerKey*int(j.tally.events), 2*j.Pool.Work(1)), leastBits)))
	j.sieve = sieve{words: make([]uint64, 1<<width/64), shift: uint(64 - width + 6)}
	pages := make([][]byte, j.Threads)
	return parallel.For(ctx, j.Threads, exchange.Cells, func(w, cell int) error {
		return j.events.Read(cell, &pages[w], func(page exchange.Page) {
			for r := range page.Records() {
				word, mask := j.sieve.place(groupid.Mix(r.Key))
				*word |= mask
			}
		})
	})
}

// An event is a positive, in the table of its cell.
type event struct {
	key     uint64 // the number of its entry
	time    int64
	windows int  // how many start at it, less those that have ended
	first   bool // in some row's window
}

func compareEvents(a, b event) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.time, b.time))
}

// An eventTable is a cell's events, by key and then by time. An entry's row is its own number.
type eventTable struct {
	keyTable
	events []event
	starts []int // of each entry's events, and then their end
	tally  tally
}

func (j *positiveJoin) match(ctx context.Context) error {
	j.answers = j.Pool.New()
	tables := make([]eventTable, j.Threads)
	err := parallel.For(ctx, j.Threads, exchange.Cells, func(w, cell int) error { return j.matchCell(&tables[w], cell) })
	return cmp.Or(err, j.answers.Close())
}

func (j *positiveJoin) matchCell(t *eventTable, cell int) error {
	const growth = 6 // of a record, as an event, an entry and its slots
	out := j.answers.Writer()
	defer out.Done()
	t.tally = newTally()
	bytes := j.events.Size(cell)
	passes := passesFor(growth*bytes, j.Pool.Work(j.Threads))
	for _, p := range passes {
		t.reset(bytes / 24 / len(passes))
		t.events = t.events[:0]
		if err := j.events.Read(cell, &t.page, func(page exchange.Page) { t.build(page, p) }); err != nil {
			return err
		}
		t.arrange()
		if err := j.asking.Read(cell, &t.page, func(page exchange.Page) { j.probe(t, page, p, out) }); err != nil {
			return err
		}
		t.countEvents(len(j.Key))
	}
	j.count(t.tally)
	j.events.Free(cell)
	j.asking.Free(cell)
	return j.Pool.Err()
}

func (t *eventTable) build(page exchange.Page, p pass) {
	for r := range page.Records() {
		hash := groupid.Mix(r.Key)
		if !p.has(hash) {
			continue
		}
		slot, e := t.find(hash, r.Key, r.Body[timeSize:], timeSize)
		if e == nil {
			r.Row = uint64(len(t.entries))
			t.add(slot, r)
		} else {
			r.Row = e.row
		}
		t.events = append(t.events, event{key: r.Row, time: timeOf(r)})
	}
}

func (t *eventTable) arrange() {
	slices.SortFunc(t.events, compareEvents)
	t.starts = t.starts[:0]
	for i, e := range t.events {
		if int(e.key) == len(t.starts) {
			t.starts = append(t.starts, i)
		}
	}
	t.starts = append(t.starts, len(t.events))
	t.events = append(t.events, event{}) // where the last windows end
}

// probe answers each row that has an event from its own time to the end of its window.
func (j *positiveJoin) probe(t *eventTable, page exchange.Page, p pass, out *exchange.Writer) {
	for r := range page.Records() {
		hash := groupid.Mix(r.Key)
		if !p.has(hash) {
			continue
		}
		_, e := t.find(hash, r.Key, r.Body[timeSize:], timeSize)
		if e == nil {
			continue
		}
		e.partner = 0
		from := t.firstFrom(e, timeOf(r))
		to := t.firstFrom(e, timeOf(r)+j.Within.Microseconds()+1)
		if from == to {
			continue
		}
		if t.events[from].first {
			t.tally.shared++
		}
		t.events[from].first = true
		t.events[from].windows++
		t.events[to].windows--
		at, i := unref(r.Row)
		row := refOf(j.moved[at], i)
		out.Put(j.spans.cellOf(row), 0, row, 0)
	}
}

// firstFrom returns the place of a key's first event that is not before a time.
func (t *eventTable) firstFrom(e *keyEntry, time int64) int {
	start := t.starts[e.row]
	n, _ := slices.BinarySearchFunc(t.events[start:t.starts[e.row+1]], time, func(e event, time int64) int { return cmp.Compare(e.time, time) })
	return start + n
}

// countEvents notes what became of each, once all rows have asked.
func (t *eventTable) countEvents(keyParts int) {
	windows := 0
	for _, e := range t.events[:len(t.events)-1] {
		windows += e.windows
		switch entry := &t.entries[e.key]; {
		case entry.partner == noRow:
			t.tally.unmatched++
			t.tally.noteExample(quoteCompound(entry.key, t.body(entry)[timeSize:], keyParts))
		case windows == 0:
			t.tally.outside++
		case !e.first:
			t.tally.repeated++
		}
	}
}
