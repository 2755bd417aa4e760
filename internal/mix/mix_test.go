package mix

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	// One slice grows and gets better, one shrinks, one vanishes and one appears.
	now := []Mean{{0.75, 4}, {0.25, 2}, {}, {1, 2}}
	before := []Mean{{0.5, 1}, {0.25, 2}, {0.5, 1}, {}}
	want := []Part{{0.15625, 0.09375, 0.5, 0.25}, {-0.0625, 0, 0.25, 0.5}, {-0.125, 0, 0, 0.25}, {0.25, 0, 0.25, 0}}
	if got := Split(now, before); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for i, p := range Split(before, now) {
		if p.Mix != -want[i].Mix || p.Within != -want[i].Within {
			t.Errorf("backwards, slice %d has %v", i, p)
		}
	}
}
