// Package exchange holds the rows of a join, in pages that go to disk past a memory cap.
//
// A Tape keeps bytes as they came. An Exchange sorts records into cells, so that each cell can be
// worked on alone and in cache. Pages that one step has read are used again by the next.
package exchange

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/spill"
)

const (
	pageSize = 32 << 10
	hugePage = 2 << 20
)

// A Pool is the pages of one join. Many goroutines may use it.
type Pool struct {
	// LeastWork is the floor of Work, below which more passes would save nothing. Tests lower it.
	LeastWork int

	store   *spill.Store
	reserve func(bytes int) bool

	mu    sync.Mutex
	free  [][]byte
	out   int // pages that are being filled, or are kept in memory
	room  int // pages that the store has granted
	loose int // bytes that it has granted for pages of other sizes
	err   error
}

// NewPool returns a pool that counts against a store, which may be nil.
func NewPool(store *spill.Store) *Pool {
	return &Pool{LeastWork: 16 << 20, store: store, reserve: store.Reserve}
}

// NewSparePool returns one that leaves most of the store's room to others.
func NewSparePool(store *spill.Store) *Pool {
	p := NewPool(store)
	p.reserve = store.ReserveSpare
	return p
}

// Close gives the pool's room back to the store.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.store.Release(p.room*pageSize + p.loose)
	p.room = 0
	p.loose = 0
	p.free = nil
}

// Work returns the bytes that each of some workers may use for a cell.
func (p *Pool) Work(threads int) int {
	const most = 1 << 30 // More would overflow a cell's offsets.
	return int(min(max(p.store.Work(threads), int64(p.LeastWork)), most))
}

// Most returns the bytes that may be used for rows that cannot be parted.
func (p *Pool) Most() int {
	return int(min(max(p.store.Limit()/capPerPiece, 2*int64(p.LeastWork)), math.MaxInt))
}

// CapFor returns the cap under which Most is some bytes, rounded up so that it still is when it is printed.
func CapFor(bytes int) uint64 { return uint64(bytes) * capPerPiece / 10 * 11 }

const capPerPiece = 4

// Err returns the first failure to keep a page. Nothing that was written may be relied on after one.
func (p *Pool) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

func (p *Pool) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.err = cmp.Or(p.err, err)
}

// borrow returns an empty page. It never fails: one that the store has no room for is written out once it is full.
func (p *Pool) borrow() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.free) == 0 {
		p.grow()
	}
	last := len(p.free) - 1
	buf := p.free[last]
	p.free = p.free[:last]
	p.out++
	return buf[:0]
}

// grow takes single pages for a small join, and slabs of huge pages for a large one.
func (p *Pool) grow() {
	size := pageSize
	if p.room*pageSize >= hugePage {
		size = int(min(8*hugePage, max(p.store.Limit()/32/pageSize, 1)*pageSize))
	}
	if p.reserve(size) {
		p.room += size / pageSize
	} else {
		size = pageSize
	}
	slab := runs.Lone(column.Uint8, size).Bytes()
	p.free = slices.AppendSeq(p.free, slices.Chunk(slab, pageSize))
}

func (p *Pool) giveBack(buf []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, buf)
	p.out--
}

// A page is bytes that no longer change, in memory or on disk.
type page struct {
	data   []byte
	disk   *spill.Block
	size   int32
	pooled bool
}

// keep takes over a borrowed page.
func (p *Pool) keep(buf []byte) page {
	p.mu.Lock()
	fits := p.out <= p.room
	p.mu.Unlock()
	if fits && len(buf) >= pageSize/2 {
		return page{data: buf, size: int32(len(buf)), pooled: true}
	}
	defer p.giveBack(buf)
	return p.keepCopy(buf)
}

// keepCopy keeps bytes of any length.
func (p *Pool) keepCopy(data []byte) page {
	kept := page{size: int32(len(data))}
	if p.reserve(len(data)) {
		p.mu.Lock()
		p.loose += len(data)
		p.mu.Unlock()
		kept.data = slices.Clone(data)
		return kept
	}
	kept.disk = p.store.Write(data)
	if kept.disk == nil { // Another user of the store may have taken the reason.
		p.fail(cmp.Or(p.store.Err(), errDisk))
	}
	return kept
}

var errDisk = errors.New("cannot write a temporary file; make room, name another folder with --temp-dir, or raise --memory")

// read fills dst from an offset in a page.
func (p *Pool) read(from page, dst []byte, offset int) error {
	switch {
	case from.data != nil:
		copy(dst, from.data[offset:])
		return nil
	case from.disk != nil:
		return from.disk.Read(dst, offset)
	}
	return p.Err()
}

func (p *Pool) drop(pages []page) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, old := range pages {
		if old.pooled {
			p.free = append(p.free, old.data)
			p.out--
			continue
		}
		p.loose -= len(old.data)
		p.store.Release(len(old.data))
	}
}
