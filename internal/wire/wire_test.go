package wire

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestValuesCrossFrames(t *testing.T) {
	for gap := range 24 { // Each value lies across the first frame's end in turn.
		filler := make([]byte, maxFrame-gap)
		var file bytes.Buffer
		w := NewWriter(&file, Piece)
		for part := range slices.Chunk(filler, 1000) {
			w.Raw(part)
		}
		w.Int(math.MinInt64)
		w.Float(0.1)
		w.Bytes([]byte("text"))
		written, err := w.Close()
		if err != nil || written != int64(file.Len()) {
			t.Fatalf("wrote %d of %d bytes: %v", written, file.Len(), err)
		}

		r := NewReader(&file, Piece)
		r.Raw(filler)
		got := fmt.Sprint(r.Int(), r.Float(), string(r.Bytes(4)), r.Close())
		if want := fmt.Sprint(int64(math.MinInt64), 0.1, "text", nil); got != want {
			t.Errorf("%d bytes before the end: got %s, want %s", gap, got, want)
		}
	}
}

func TestAReaderKeepsItsFirstError(t *testing.T) {
	var file bytes.Buffer
	w := NewWriter(&file, Piece)
	w.Count(5)
	w.Count(1)
	if _, err := w.Close(); err != nil {
		t.Fatal(err)
	}
	r := NewReader(&file, Piece)
	got := []int{r.Count(4), r.Count(4)}
	err := r.Close()
	if !slices.Equal(got, []int{0, 0}) || err == nil || !strings.Contains(err.Error(), "a count is too large") {
		t.Errorf("read %v, with error %v", got, err)
	}
}

// roundTrip returns a reader of what save writes, and how many bytes that is.
func roundTrip(t *testing.T, threads int, save func(w *Writer)) (*Reader, int) {
	t.Helper()
	var file bytes.Buffer
	w := NewWriter(&file, Piece)
	w.Threads = threads
	save(w)
	size, err := w.Close()
	if err != nil {
		t.Fatal(err)
	}
	r := NewReader(&file, Piece)
	r.Threads = threads
	return r, int(size)
}

func checkLists[T Unsigned](t *testing.T) {
	for trial := range uint64(400) {
		rng := rand.New(rand.NewPCG(trial, 0))
		base, shift, width := rng.Uint64()>>rng.IntN(65), rng.IntN(bitsOf[T]())*rng.IntN(2), rng.IntN(bitsOf[T]()+1)
		pool := make([]T, 1<<rng.IntN(14))
		for i := range pool {
			pool[i] = T(base + rng.Uint64()>>(64-width)<<shift)
		}
		want := make([]T, rng.IntN(1<<rng.IntN(15)))
		for i := range want {
			want[i] = pool[rng.IntN(len(pool))]
		}
		r, _ := roundTrip(t, 1, func(w *Writer) { SaveList(w, want) })
		got := make([]T, len(want))
		LoadList(r, got)
		if err := r.Close(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("trial %d: %d values of %T differ; error %v", trial, len(want), base, err)
		}
	}
}

func TestListsKeepTheirValues(t *testing.T) {
	checkLists[uint8](t)
	checkLists[uint16](t)
	checkLists[uint32](t)
	checkLists[uint64](t)
}

func TestListsAreShort(t *testing.T) {
	const n = 1 << 16
	for name, tc := range map[string]struct {
		value func(i int) float64
		bits  int
	}{
		"one value":       {func(int) float64 { return 0.1 }, 0},
		"three values":    {func(i int) float64 { return float64(i%3) / 10 }, 2},
		"widened float32": {func(i int) float64 { return float64(1 + float32(i)/(n+1)) }, 23},
	} {
		values := make([]uint64, n)
		for i := range values {
			values[i] = math.Float64bits(tc.value(i))
		}
		_, size := roundTrip(t, 1, func(w *Writer) { SaveList(w, values) })
		if size > n*tc.bits/8+100 {
			t.Errorf("%s: %d bytes, want %d bits a value", name, size, tc.bits)
		}
	}
}

func TestBlocksKeepTheirOrderAndTheFirstFailure(t *testing.T) {
	const blocks = 50
	for _, firstBad := range []int{blocks, 20} {
		r, _ := roundTrip(t, 4, func(w *Writer) {
			w.SaveBlocks(blocks, func(_, i int, block *Writer) {
				block.Count(i)
				block.Bytes(make([]byte, i*i*1000))
			})
		})
		var loaded atomic.Int64
		r.LoadBlocks(func(_, i int, block *Reader) {
			block.Require(block.Count(blocks) == i && len(block.Bytes(maxBlock)) == i*i*1000, "out of order")
			block.Require(i < firstBad, fmt.Sprint("block ", i))
			loaded.Add(1)
		})
		err := r.Close()
		if firstBad == blocks && (err != nil || loaded.Load() != blocks) {
			t.Errorf("%d blocks were loaded; error %v", loaded.Load(), err)
		}
		if firstBad < blocks && !strings.Contains(fmt.Sprint(err), "block 20;") {
			t.Errorf("the error is %v, want that of block 20", err)
		}
	}
}
