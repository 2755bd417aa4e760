package number

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestUsualTimesAreReadAsAnyAre(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	layouts := []string{time.DateTime, time.RFC3339Nano, time.DateTime + ".000-07", time.DateTime + ".000000 MST", time.DateTime + ".0000000001"}
	const typos = "0123456789369 :-+.,TZx"
	usual := 0
	for range 100_000 {
		at := time.Unix(rng.Int64N(1e11)-5e10, rng.Int64N(1e9)).In(time.FixedZone("UTC", 1800*rng.IntN(3)))
		text := []byte(at.Format(layouts[rng.IntN(len(layouts))]))
		for range rng.IntN(3) {
			text[rng.IntN(len(text))] = typos[rng.IntN(len(typos))]
		}
		got, ok := Time(string(text))
		want, valid := anyTime(string(text))
		if ok != valid || ok && !got.Equal(want) {
			t.Fatalf("%s: got %v, %t; want %v, %t", text, got, ok, want, valid)
		}
		if _, _, taken := usualTime(string(text)); taken {
			usual++
		}
	}
	if usual < 30_000 {
		t.Errorf("only %d took the quick way", usual)
	}
}
