// Package spill shares out a memory budget, and keeps on disk what does not fit.
package spill

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Store is a budget and its temporary files. A nil Store has no limit.
//
// Stored rows get 40% of the budget, and the workers that read them back 30%.
// The rest is for the buffers of readers, and for garbage not yet collected.
type Store struct {
	limit int64
	dir   string
	used  atomic.Int64

	mu      sync.Mutex
	current *os.File
	size    int64
	err     error
}

// New returns a store of limit bytes, which spills into dir, or the system's temporary folder.
func New(limit int64, dir string) *Store { return &Store{limit: limit, dir: dir} }

// Beside returns a store with the same folder, in which rows have some bytes of room. The caller has those to spare.
func (s *Store) Beside(room int64) *Store {
	if s == nil {
		return nil
	}
	return New(room/4*10, s.dir)
}

// Limit returns the whole budget.
func (s *Store) Limit() int64 {
	if s == nil {
		return math.MaxInt64
	}
	return s.limit
}

// Reserve takes room for rows, if there is some.
func (s *Store) Reserve(bytes int) bool { return s.reserveWithin(bytes, s.Limit()/10*4) }

// ReserveSpare takes room only while most of it is free. It is for rows that are cheap to read from disk, as they are read in order.
func (s *Store) ReserveSpare(bytes int) bool { return s.reserveWithin(bytes, s.Limit()/10) }

func (s *Store) reserveWithin(bytes int, most int64) bool {
	if s == nil {
		return true
	}
	used := s.used.Add(int64(bytes))
	if used > most {
		s.used.Add(-int64(bytes))
		return false
	}
	return true
}

// Release gives reserved room back.
func (s *Store) Release(bytes int) {
	if s != nil {
		s.used.Add(-int64(bytes))
	}
}

// ReleaseWith gives reserved room back once owner has been collected.
func ReleaseWith[T any](s *Store, owner *T, bytes int) {
	if s != nil {
		runtime.AddCleanup(owner, s.Release, bytes)
	}
}

// threadBytes is about what a thread needs to read and partition rows at full speed.
const threadBytes = 48 << 20

// Threads returns how many of the threads asked for the budget can afford.
func (s *Store) Threads(asked int) int { return int(max(min(int64(asked), s.Limit()/threadBytes), 1)) }

// Work returns the bytes that each of some workers may use to read rows back.
// It has a floor, below which splitting the work further would save nothing.
func (s *Store) Work(threads int) int64 {
	return max(s.Limit()/10*3/int64(threads), 8*min(s.Limit(), 1<<20))
}

// fileSize bounds a file, which goes away when no block refers to it, so that a window's disk use is bounded too.
const fileSize = 256 << 20

// A Block is bytes on disk.
type Block struct {
	file   *os.File
	offset int64
}

// Write returns nil if it fails. The caller then keeps its data, and Err tells of it.
func (s *Store) Write(data []byte) *Block {
	b, err := s.claim(len(data))
	if err == nil {
		_, err = b.file.WriteAt(data, b.offset)
	}
	if err == nil {
		return b
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = fmt.Errorf("cannot write a temporary file: %w; make room, name another folder with --temp-dir, or raise --memory", err)
	return nil
}

func (s *Store) claim(n int) (_ *Block, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || s.size > fileSize {
		s.current, err = TempFile(s.dir)
		if err != nil {
			return nil, err
		}
		s.size = 0
	}
	s.size += int64(n)
	return &Block{s.current, s.size - int64(n)}, nil
}

// Err returns the last failure to write, once.
func (s *Store) Err() (err error) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		err, s.err = s.err, nil
	}
	return err
}

// Read fills dst from an offset in the block.
func (b *Block) Read(dst []byte, offset int) error {
	n, err := b.file.ReadAt(dst, b.offset+int64(offset))
	if n < len(dst) {
		return fmt.Errorf("cannot read a temporary file: %w; check the disk, or name another folder with --temp-dir", err)
	}
	return nil
}
