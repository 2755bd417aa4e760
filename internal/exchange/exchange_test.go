package exchange

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/assay-eval/assay/internal/spill"
)

func pools(t *testing.T) []*Pool {
	return []*Pool{NewPool(nil), NewPool(spill.New(1<<10, t.TempDir())), NewPool(spill.New(1<<20, t.TempDir()))}
}

// bodyOf is mostly short, and now and then longer than a page.
func bodyOf(key uint64) []byte {
	size := key % 90
	if key%997 == 0 {
		size += pageSize - 40
	}
	return bytes.Repeat([]byte{byte(key)}, int(size))
}

func TestEachRecordComesBackOnceFromItsCell(t *testing.T) {
	const writers, each, cells = 3, 10_000, 5
	for _, pool := range pools(t) {
		e := pool.New()
		var wg sync.WaitGroup
		for w := range uint64(writers) {
			wg.Go(func() {
				out := e.Writer()
				defer out.Done()
				for key := w * each; key < (w+1)*each; key++ {
					body := bodyOf(key)
					copy(out.Put(uint8(key%cells), key, 1<<RowBits-1-key, len(body)), body)
				}
			})
		}
		wg.Wait()
		if err := e.Close(); err != nil {
			t.Fatal(err)
		}
		seen := map[uint64]bool{}
		for cell := range Cells {
			err := e.Read(cell, new([]byte), func(page Page) {
				for r := range page.Records() {
					if seen[r.Key] || int(r.Key%cells) != cell || r.Row != 1<<RowBits-1-r.Key || !bytes.Equal(r.Body, bodyOf(r.Key)) {
						t.Fatalf("record %d is wrong", r.Key)
					}
					seen[r.Key] = true
				}
			})
			if err != nil {
				t.Fatal(err)
			}
			e.Free(cell)
		}
		if len(seen) != writers*each || pool.out != 0 || pool.loose != 0 {
			t.Errorf("%d records came back, and %d pages and %d bytes are still held", len(seen), pool.out, pool.loose)
		}
	}
}

func TestATapeIsReadAtAnyOffset(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	all := make([]byte, 20*pageSize+7)
	for i := range all {
		all[i] = byte(rng.Uint32())
	}
	for _, pool := range pools(t) {
		tape := pool.NewTape()
		for at := 0; at < len(all); {
			n := min(rng.IntN(2*pageSize), len(all)-at)
			if got := tape.Append(all[at:][:n]); got != at {
				t.Fatalf("bytes from %d are said to lie at %d", at, got)
			}
			at += n
		}
		if err := tape.Close(); err != nil {
			t.Fatal(err)
		}
		for range 50 {
			from := rng.IntN(len(all))
			got := make([]byte, rng.IntN(len(all)-from+1))
			if err := tape.Read(got, from); err != nil || !bytes.Equal(got, all[from:][:len(got)]) {
				t.Fatalf("%d bytes from %d differ, or %v", len(got), from, err)
			}
		}
	}
}

func TestFailuresAreReported(t *testing.T) {
	e := NewPool(spill.New(1<<10, filepath.Join(t.TempDir(), "absent"))).New()
	e.Writer().Put(0, 0, 0, 1000)
	if err := e.Close(); err == nil || !strings.Contains(err.Error(), "--temp-dir") {
		t.Errorf("a folder that is absent gives %v", err)
	}
	e = NewPool(nil).New()
	e.Writer().Put(0, 0, 0, 1<<sizeBits)
	if err := e.Close(); !errors.Is(err, errLongRecord) {
		t.Errorf("a long record gives %v", err)
	}
}
