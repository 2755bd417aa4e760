package slicing

import (
	"strings"
	"sync"
	"sync/atomic"
)

// An Index gives each slice a code, counting from 0 in each slicing. All workers of an evaluator
// share one, so what they keep by code merges without a look at any name.
//
// A batch that is refused leaves codes that no row has, until Retain frees them.
type Index struct {
	limit      int
	generation atomic.Int64 // counts the times that codes were freed
	overflowed atomic.Bool

	mu       sync.Mutex
	slicings []codebook
	size     int
}

// A codebook is the codes of one slicing.
type codebook struct {
	codes map[string]uint32
	keys  []string // by code
	free  []uint32
}

// NewIndex returns one for at most limit slices in all.
func NewIndex(by By, limit int) *Index {
	x := &Index{limit: limit, slicings: make([]codebook, len(by))}
	for i := range x.slicings {
		x.slicings[i].codes = map[string]uint32{}
	}
	return x
}

// Code returns that of a key, which it copies if it is new. It reports false if there is no room.
func (x *Index) Code(slicing int, key string) (uint32, bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	book := &x.slicings[slicing]
	if code, ok := book.codes[key]; ok {
		return code, true
	}
	if x.size == x.limit {
		x.overflowed.Store(true)
		return 0, false
	}
	x.size++
	return book.add(strings.Clone(key)), true
}

func (b *codebook) add(key string) uint32 {
	code := uint32(len(b.keys))
	if last := len(b.free) - 1; last >= 0 {
		code = b.free[last]
		b.free = b.free[:last]
		b.keys[code] = key
	} else {
		b.keys = append(b.keys, key)
	}
	b.codes[key] = code
	return code
}

// Keys returns those of a slicing by code. Only the keys of codes that some rows have may be read.
func (x *Index) Keys(slicing int) []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.slicings[slicing].keys
}

// Overflowed reports whether a key has found no room since the last Retain.
func (x *Index) Overflowed() bool { return x.overflowed.Load() }

// Retain frees the codes of all slices but some. No coder may be at work meanwhile.
func (x *Index) Retain(keeps func(slicing int, code uint32, key string) bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.overflowed.Store(false)
	x.generation.Add(1)
	for i := range x.slicings {
		book := &x.slicings[i]
		for key, code := range book.codes {
			if !keeps(i, code, key) {
				delete(book.codes, key)
				book.free = append(book.free, code)
				x.size--
			}
		}
	}
}

// Trim starts afresh if there are many codes. It is for a time when no rows have any, and no coder is at work:
// so a window's steps do not pay for all the slices that have ever been, and yet seldom look one up again.
func (x *Index) Trim() {
	const manyCodes = 4096
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.size < manyCodes {
		return
	}
	x.size = 0
	x.generation.Add(1)
	for i := range x.slicings {
		x.slicings[i] = codebook{codes: map[string]uint32{}}
	}
}
