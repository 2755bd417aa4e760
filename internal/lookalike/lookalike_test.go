package lookalike

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/column"
)

func TestPairs(t *testing.T) {
	for ids, want := range map[string]string{
		"7|7.0": "7|7.0", "7|12.00": "12.00|7", "u1|U9": "U9|u1", "7| 7": " 7|7", "ann|bob|Ann": "Ann|ann", "7|007": "7|007", "u07|u9": "u9|u07",
		"caf\u00e9|cafe\u0301": "cafe\u0301|caf\u00e9",
		"7|8|100":              "", "007|123|045": "", "u01|u99|u100": "", "1.0|2.0": "", "ann|Bob": "", "a1|b2": "", "1.5|15|2.25": "", "a1b2|A3B4": "", "-7|7": "",
	} {
		var sample, copied IDs
		sample.Sample(column.Of(strings.Split(ids, "|")))
		for _, id := range sample.Examples() {
			copied.Note(id)
		}
		got := strings.Join(sample.Pair(), "|")
		if got != want || !slices.Equal(copied.Pair(), sample.Pair()) {
			t.Errorf("%q: got %q, and %q from the examples, want %q", ids, got, copied.Pair(), want)
		}
	}
}

func TestCleanIDsHaveNoPair(t *testing.T) {
	const base62 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	rng := rand.New(rand.NewPCG(1, 2))
	for name, next := range map[string]func() string{
		"hex":    func() string { return fmt.Sprintf("%016x", rng.Uint64()) },
		"short":  func() string { return fmt.Sprintf("%x", rng.Uint32()) },
		"padded": func() string { return fmt.Sprintf("user_%08d", rng.IntN(1e8)) },
		"base62": func() string {
			id := make([]byte, 11)
			for i := range id {
				id[i] = base62[rng.IntN(len(base62))]
			}
			return string(id)
		},
	} {
		ids := make([]string, 100_000)
		for i := range ids {
			ids[i] = next()
		}
		var sample IDs
		sample.Sample(column.Of(ids))
		if sample.Pair() != nil {
			t.Errorf("%s: got %q", name, sample.Pair())
		}
	}
}

func TestALaterStretchIsSampled(t *testing.T) {
	ids := make([]string, 50_000)
	for i := range ids {
		ids[i] = fmt.Sprint(i, map[bool]string{true: ".0"}[i > 48_000])
	}
	var sample IDs
	sample.Sample(column.Of(ids))
	if sample.Pair() == nil {
		t.Error("no pair was found")
	}
}

func TestSameName(t *testing.T) {
	if !SameName(" Score", "score ") || SameName("score", "score.") {
		t.Error("only case and padding may differ")
	}
}
