package spill

import (
	"os"
	"testing"
)

func TestARefusalTakesNoRoom(t *testing.T) {
	s := New(1000, "") // 400 bytes for rows
	for _, step := range []struct {
		bytes int
		fits  bool
	}{{300, true}, {101, false}, {100, true}, {1, false}} {
		if s.Reserve(step.bytes) != step.fits {
			t.Fatalf("%+v went the other way", step)
		}
	}
}

func TestBlocksFillOneFileBeforeTheNext(t *testing.T) {
	s := New(1, t.TempDir())
	var files []*os.File
	for i, offset := range []int64{0, fileSize/2 + 1, 0, fileSize/2 + 1} {
		b, err := s.claim(fileSize/2 + 1) // Claimed and never written, so it takes no disk.
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = b.file.Close() })
		files = append(files, b.file)
		if b.offset != offset || b.file != files[i/2*2] || (b.file == files[0]) != (i < 2) {
			t.Errorf("block %d is at %d, or in the wrong file", i, b.offset)
		}
	}
}
