package wire

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestValuesCrossFrames(t *testing.T) {
	for gap := range 24 { // Each value lies across the first frame's end in turn.
		filler := make([]byte, maxFrame-gap)
		var file bytes.Buffer
		w := NewWriter(&file, Piece)
		w.Raw(filler)
		w.Int(math.MinInt64)
		w.Float(0.1)
		w.Bytes([]byte("text"))
		written, err := w.Close()
		if err != nil || written != int64(file.Len()) {
			t.Fatalf("wrote %d of %d bytes: %v", written, file.Len(), err)
		}

		r := NewReader(&file, Piece)
		r.Raw(filler)
		got := fmt.Sprint(r.Int(), r.Float(), r.Bytes(4), r.Close())
		if want := fmt.Sprint(int64(math.MinInt64), 0.1, []byte("text"), nil); got != want {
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
