package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
)

type keyAndTime struct {
	a, b string
	time int64
}

func columnsOfKeys(rows []keyAndTime) map[string]string {
	var a, b, times []string
	for _, r := range rows {
		a = append(a, r.a)
		b = append(b, r.b)
		times = append(times, strconv.FormatInt(r.time, 10))
	}
	return map[string]string{"a": strings.Join(a, " "), "b": strings.Join(b, " "), "ts": strings.Join(times, " "), "p": strings.Join(times, " ")}
}

// drawKeys gives some that differ only in how they are written, or in where one part ends.
func drawKeys(rng *rand.Rand, n, distinct int) (rows []keyAndTime) {
	for range n {
		a := []string{"", "0", "x"}[rng.IntN(3)] + strconv.Itoa(rng.IntN(distinct))
		rows = append(rows, keyAndTime{a, []string{"1", "11", "y"}[rng.IntN(3)], 1_772_000_000 + rng.Int64N(40)})
	}
	return rows
}

// labelPlainly tries each row with each click. It returns the labels, and the notices' counts of clicks.
func labelPlainly(rows, clicks []keyAndTime, p Positives) (labels []string, counts map[string]int) {
	within := int64(p.Within.Seconds())
	clicks = slices.SortedFunc(slices.Values(clicks), func(a, b keyAndTime) int { return int(a.time - b.time) })
	fates := slices.Repeat([]string{"match no row"}, len(clicks))
	for _, r := range rows {
		label := "0"
		for i, c := range clicks {
			if c.a != r.a || len(p.Key) == 2 && c.b != r.b {
				continue
			}
			inside := p.Time == "" || r.time <= c.time && c.time <= r.time+within
			switch {
			case inside && label == "0":
				label = "1"
				fates[i] = "first"
			case inside && fates[i] != "first":
				fates[i] = "repeat"
			case fates[i] == "match no row":
				fates[i] = "came before"
			}
		}
		if p.Time != "" && r.time+within > clicks[len(clicks)-1].time {
			label = "too recent"
		}
		labels = append(labels, label)
	}
	counts = map[string]int{}
	for _, fate := range fates {
		counts[fate]++
	}
	delete(counts, "first")
	return labels, counts
}

func TestEachRowGetsItsLabel(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		distinct := 1 + rng.IntN(1<<rng.IntN(11))
		rows, clicks := drawKeys(rng, 1+rng.IntN(3000), distinct), drawKeys(rng, 1+rng.IntN(1500), distinct)
		p := Positives{Paths: []string{"clicks"}, Key: []string{"a", "b"}[:1+seed%2]}
		if seed%4 > 1 {
			p.Time = "ts"
			p.Within = time.Duration(rng.IntN(10)) * time.Second
		}
		var got gathered
		files := fakeFiles{"data": columnsOfKeys(rows), "clicks": columnsOfKeys(clicks)}
		data := files.data(batch.Names{Label: []string{LabelName}, Pred: []string{"p"}}, got.add(func(b *assay.Batch, i int) string {
			if b.Keep != nil && !b.Keep[i] {
				return "too recent"
			}
			return textIn(b.Label, i)
		}))
		var notices string
		data.Notice = func(text string) { notices += "\n" + text }
		capSometimes(t, rng, data)
		want, counts := labelPlainly(rows, clicks, p)
		if err := ByPositives(t.Context(), data, p, Stream); err != nil || !slices.Equal(got.inOrder(), want) {
			t.Fatalf("seed %d: the labels differ, or %v", seed, err)
		}
		for fate, n := range counts {
			if want := fmt.Sprintf("\n%d of %d positives %s", n, len(clicks), fate); !strings.Contains(notices, want) {
				t.Errorf("seed %d: want %s\namong %s", seed, want, notices)
			}
		}
		if strings.Count(notices, fmt.Sprintf(" of %d positives", len(clicks))) != len(counts) {
			t.Errorf("seed %d: want only %v among %s", seed, counts, notices)
		}
	}
}
