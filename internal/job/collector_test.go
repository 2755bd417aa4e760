package job

import (
	"math"
	"runtime"
	"testing"
)

func TestCollectorLimit(t *testing.T) {
	for _, c := range []struct{ limit, live, want int64 }{{1000, 10, 900}, {1000, 880, 928}, {1000, 5000, 1032}, {1, 10, 48}} {
		if got := collectorLimit(c.limit<<20, c.live<<20) >> 20; got != c.want {
			t.Errorf("%v: got %d MiB", c, got)
		}
	}
	if collectorLimit(math.MaxInt64, 1<<30) < 1<<62 {
		t.Error("no cap gives a limit")
	}
}

func TestEachCollectionIsSeen(t *testing.T) {
	seen := make(chan bool, 1)
	afterEachCollection(func() {
		select {
		case seen <- true:
		default:
		}
	})
	for count, tries := 0, 0; count < 3; tries++ {
		if tries == 10_000 {
			t.Fatalf("%d collections were seen", count)
		}
		runtime.GC()
		select {
		case <-seen:
			count++
		default:
		}
	}
}
