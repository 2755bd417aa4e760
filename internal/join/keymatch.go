package join

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/parallel"
)

// match finds the partner of each of the data's rows. It refuses a key that the file has twice, and notes the other faults.
func (k *keyed) match(ctx context.Context) error {
	same, rising, err := k.inOrder(ctx)
	switch {
	case err != nil || same && rising:
		return err
	case same:
		return k.checkUnique(ctx)
	}
	m := &keyMatch{keyed: k, size: k.rowSize()}
	m.own, err = k.partition(ctx, k.rows, m.size)
	if err != nil {
		return err
	}
	m.asking, err = k.partition(ctx, &k.join.first, 0)
	if err != nil {
		return err
	}
	k.answers = k.join.Pool.New()
	err = m.run(ctx)
	return cmp.Or(k.answers.Close(), err)
}

// checkUnique refuses the first key that the file has twice.
func (k *keyed) checkUnique(ctx context.Context) (err error) {
	m := &keyMatch{keyed: k}
	m.own, err = k.partition(ctx, k.rows, 0)
	if err != nil {
		return err
	}
	return m.run(ctx)
}

// partition makes a record of each row: its key's number, its ref, and as a body any payload and the key's text.
// A batch whose payloads are taken is used up.
func (k *keyed) partition(ctx context.Context, rows *lot, size int) (*exchange.Exchange, error) {
	cells := k.join.Pool.New()
	scratch := make([]column.Scratch, k.join.Threads)
	err := parallel.For(ctx, len(scratch), len(rows.batches), func(w, at int) error {
		s := &scratch[w]
		s.Reset()
		p := rows.batches[at]
		keys, err := keysIn(p, 0, p.Len, s)
		if err != nil {
			return err
		}
		payloads := column.Take[byte](s, p.Len*size)
		if size > 0 {
			err = k.pack(payloads, p, 0, p.Len, s)
			p.Free()
		}
		out := cells.Writer()
		defer out.Done()
		putKeys(out, keys, refOf(at, 0), payloads, size)
		return cmp.Or(err, k.join.Pool.Err())
	})
	return cells, cmp.Or(cells.Close(), err)
}

func putKeys(out *exchange.Writer, k keys, first ref, payloads []byte, size int) {
	for i, key := range k.numbers {
		text := k.text(i)
		body := out.Put(cellOf(groupid.Mix(key)), key, first+ref(i), size+len(text))
		copyShort(body, payloads[i*size:][:size])
		if text != "" {
			copy(body[size:], text)
		}
	}
}

// A keyMatch goes through the cells of a file's rows and of the data's.
type keyMatch struct {
	*keyed
	size        int                // of a payload
	own, asking *exchange.Exchange // asking is nil if only repeats are looked for
	repeat      earliest[string]
}

func (m *keyMatch) run(ctx context.Context) error {
	tables := make([]keyTable, m.join.Threads)
	err := parallel.For(ctx, len(tables), exchange.Cells, func(w, cell int) error { return m.matchCell(&tables[w], cell) })
	if err == nil && m.repeat.found {
		return m.rows.refuse(m.repeat.place, m.join.key, m.repeat.value)
	}
	return err
}

func (m *keyMatch) matchCell(t *keyTable, cell int) error {
	const growth = 4 // of a record, as an entry and its slots
	bytes := m.own.Size(cell)
	passes := passesFor(growth*bytes, m.join.Pool.Work(m.join.Threads))
	for _, p := range passes {
		t.reset(min(m.rows.rows/exchange.Cells, bytes/16) / len(passes))
		if err := m.own.Read(cell, &t.page, func(page exchange.Page) { m.build(t, page, p) }); err != nil {
			return err
		}
		if err := m.answer(t, cell, p); err != nil {
			return err
		}
	}
	m.own.Free(cell)
	if m.asking != nil {
		m.asking.Free(cell)
	}
	return m.join.Pool.Err()
}

func (m *keyMatch) build(t *keyTable, page exchange.Page, p pass) {
	t.warm(page)
	for r := range page.Records() {
		hash := groupid.Mix(r.Key)
		if !p.has(hash) {
			continue
		}
		slot, e := t.find(hash, r.Key, r.Body[m.size:], m.size)
		if e == nil {
			t.add(slot, r)
			continue
		}
		noteKey(&m.repeat, max(e.row, r.Row), r.Key, r.Body[m.size:], repeated)
		e.row = min(e.row, r.Row)
	}
}

// noteKey offers a problem with the key of a row.
func noteKey(to *earliest[string], row ref, key uint64, text []byte, problem func(key string) string) {
	to.offer(row, func() string { return problem(spellKey(key, column.TextOver(text))) })
}

// answer sends each of the data's rows its partner's ref and payload.
func (m *keyMatch) answer(t *keyTable, cell int, p pass) error {
	if m.asking == nil {
		return nil
	}
	out := m.answers.Writer()
	defer out.Done()
	err := m.asking.Read(cell, &t.page, func(page exchange.Page) { m.probe(t, page, p, out) })
	for i := range t.entries {
		if e := &t.entries[i]; e.partner == noRow {
			noteKey(&m.unused, e.row, e.key, t.body(e)[m.size:], func(key string) string { return unmatched(key, m.join.path) })
		}
	}
	return err
}

func (m *keyMatch) probe(t *keyTable, page exchange.Page, p pass, out *exchange.Writer) {
	spans := m.join.spans
	t.warm(page)
	for r := range page.Records() {
		hash := groupid.Mix(r.Key)
		if !p.has(hash) {
			continue
		}
		_, e := t.find(hash, r.Key, r.Body, m.size)
		if e == nil {
			noteKey(&m.fault, r.Row, r.Key, r.Body, func(key string) string { return unmatched(key, m.Path) })
			continue
		}
		if e.partner != noRow {
			noteKey(&m.fault, max(e.partner, r.Row), r.Key, r.Body, repeated)
		}
		e.partner = min(e.partner, r.Row)
		copyShort(out.Put(spans.cellOf(r.Row), e.row, r.Row, m.size), t.body(e)[:m.size])
	}
}

// A keyTable is a hash table of one cell's keys, with linear probing.
type keyTable struct {
	slots   []uint32 // an entry's index, plus 1
	shift   uint
	entries []keyEntry
	bodies  []byte
	page    []byte
	warmed  uint64 // keeps the loads of warm from being optimized away
}

type keyEntry struct {
	key          uint64
	row, partner ref
	from, to     uint32 // in bodies
}

// slotsPerKey keeps most searches to one step, and so their branches predictable.
const slotsPerKey = 4

func (t *keyTable) reset(expected int) {
	t.entries = slices.Grow(t.entries[:0], expected+1)
	t.bodies = t.bodies[:0]
	t.makeSlots(slotsPerKey * expected)
}

func (t *keyTable) makeSlots(least int) {
	n := bits.Len(uint(least + 16))
	t.slots = column.Zeroed(t.slots, 1<<n)
	t.shift = uint(64 - n)
}

// home returns where the search for a hash starts. Its first byte chose the cell.
func (t *keyTable) home(hash uint64) int { return int(hash << 8 >> (t.shift & 63)) }

func (t *keyTable) body(e *keyEntry) []byte { return t.bodies[e.from:e.to] }

// find returns a key's entry, or else the empty slot where it belongs. size is that of a payload.
func (t *keyTable) find(hash, key uint64, text []byte, size int) (slot int, _ *keyEntry) {
	for slot = t.home(hash); t.slots[slot] != 0; slot = (slot + 1) & (len(t.slots) - 1) {
		e := &t.entries[t.slots[slot]-1]
		if e.key == key && int(e.to-e.from) == size+len(text) && (len(text) == 0 || string(t.body(e)[size:]) == string(text)) {
			return slot, e
		}
	}
	return slot, nil
}

// warm brings into cache what the searches for a page's keys will read. Having no branches, its loads overlap, and theirs do not.
func (t *keyTable) warm(page exchange.Page) {
	entries := t.entries[:max(len(t.entries), 1)]
	var sum uint64
	for r := range page.Records() {
		sum += entries[max(t.slots[t.home(groupid.Mix(r.Key))], 1)-1].key
	}
	t.warmed = sum
}

func (t *keyTable) add(slot int, r exchange.Record) {
	from := len(t.bodies)
	t.bodies = append(t.bodies, r.Body...)
	t.entries = append(t.entries, keyEntry{r.Key, r.Row, noRow, uint32(from), uint32(len(t.bodies))})
	t.slots[slot] = uint32(len(t.entries))
	if 2*len(t.entries) > len(t.slots) {
		t.grow()
	}
}

func (t *keyTable) grow() {
	t.makeSlots(len(t.slots))
	for i, e := range t.entries {
		slot := t.home(groupid.Mix(e.key))
		for t.slots[slot] != 0 {
			slot = (slot + 1) & (len(t.slots) - 1)
		}
		t.slots[slot] = uint32(i + 1)
	}
}
