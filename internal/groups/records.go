package groups

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/spill"
)

// A record is a value, such as a label, with two keys to sort by.
type record struct {
	first, second uint64
	value         float64
}

const recordBytes = int64(unsafe.Sizeof(record{}))

func (a *record) before(b *record) bool {
	return a.first < b.first || a.first == b.first && a.second < b.second
}

func bytesOf(r []record) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(r))), len(r)*int(recordBytes))
}

// records is a stable sort that keeps sorted stretches on disk and merges them as it is read.
type records struct {
	store *spill.Store
	room  int // records in memory
	limit int // how many of the first will be read
	ok    func(error) bool

	held    []record
	bar     *record // nothing that is not before it can be among the first
	written []stretch
	sorter  radix.Sorter
	items   []radix.Item
	spare   []record
}

type stretch struct {
	disk *spill.Block
	n    int
}

func (r *records) add(rec record) {
	if r.bar != nil && !rec.before(r.bar) {
		return
	}
	r.held = append(r.held, rec)
	if len(r.held) < r.room {
		return
	}
	r.sort()
	if len(r.held) > r.room/2 {
		r.write()
	}
}

func (r *records) sort() {
	r.items = column.Resize(r.items, len(r.held))
	r.spare = column.Resize(r.spare, len(r.held))
	for i := range r.held {
		r.items[i] = radix.Item{Key: r.held[i].first, Row: i}
	}
	r.sorter.Sort(r.items)
	for tier := range radix.Tiers(r.items) {
		for i := 0; len(tier) > 1 && i < len(tier); i++ {
			tier[i].Key = r.held[tier[i].Row].second
		}
		r.sorter.Sort(tier)
	}
	for i, it := range r.items {
		r.spare[i] = r.held[it.Row]
	}
	r.held, r.spare = r.spare, r.held
	if len(r.held) >= r.limit {
		r.held, r.bar = r.held[:r.limit], new(r.held[r.limit-1])
	}
}

func (r *records) write() {
	disk := r.store.Write(bytesOf(r.held))
	if disk != nil {
		r.written = append(r.written, stretch{disk, len(r.held)})
	} else {
		r.ok(cmp.Or(r.store.Err(), errors.New("cannot write a temporary file; make room, or name another folder with --temp-dir")))
	}
	r.held = r.held[:0]
}

// finish keeps in memory only a sort that never needed the disk.
func (r *records) finish() {
	r.sort()
	if len(r.written) > 0 && len(r.held) > 0 {
		r.write()
	}
	r.held = slices.Clone(r.held)
	r.items = nil
	r.spare = nil
	r.sorter = radix.Sorter{}
}

// A recordCursor is the unread part of a stretch.
type recordCursor struct {
	stretch
	order, read int
	buf, ahead  []record
}

func (c *recordCursor) before(o *recordCursor) bool {
	return c.ahead[0].before(&o.ahead[0]) || c.order < o.order && !o.ahead[0].before(&c.ahead[0])
}

// refill reports whether the cursor has a record ahead.
func (r *records) refill(c *recordCursor) bool {
	if len(c.ahead) == 0 && c.read < c.n {
		c.ahead = c.buf[:min(len(c.buf), c.n-c.read)]
		if !r.ok(c.disk.Read(bytesOf(c.ahead), c.read*int(recordBytes))) {
			return false
		}
		c.read += len(c.ahead)
	}
	return len(c.ahead) > 0
}

// read returns a function that gives the records in order.
func (r *records) read() func() (record, bool) {
	var heap []*recordCursor
	if len(r.held) > 0 {
		heap = append(heap, &recordCursor{ahead: r.held})
	}
	for i, s := range r.written {
		c := &recordCursor{stretch: s, order: i, buf: make([]record, max(min(r.room/len(r.written), 1024), 16))}
		if r.refill(c) {
			heap = append(heap, c)
		}
	}
	for i := len(heap) / 2; i >= 0; i-- {
		siftDown(heap, i)
	}
	return func() (record, bool) {
		if len(heap) == 0 {
			return record{}, false
		}
		rec := heap[0].ahead[0]
		heap[0].ahead = heap[0].ahead[1:]
		if !r.refill(heap[0]) {
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		siftDown(heap, 0)
		return rec, true
	}
}

// all yields the records in order.
func (r *records) all(yield func(record) bool) {
	next := r.read()
	rec, ok := next()
	for ok && yield(rec) {
		rec, ok = next()
	}
}

func siftDown(heap []*recordCursor, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
