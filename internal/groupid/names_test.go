package groupid

import (
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/spill"
)

// randomIDs returns texts or codes. Some spell integers, and a few columns have one that Names does not take.
func randomIDs(rng *rand.Rand) column.Column {
	forms := [][]string{{"%d"}, {"u%d"}, {"%d", "-1%d", "u%d", "0%d"}, {"u%d", "1844674407370955%04d"}}[rng.IntN(4)]
	texts := make([]string, 1+rng.IntN(300))
	for i := range texts {
		texts[i] = fmt.Sprintf(forms[rng.IntN(len(forms))], rng.IntN(1+rng.IntN(400)))
	}
	if rng.IntN(2) == 0 {
		return column.Of(texts)
	}
	codes := make([]uint32, 1+rng.IntN(300))
	for i := range codes {
		codes[i] = rng.Uint32N(uint32(len(texts)))
	}
	return column.OfCodes(codes, column.NewDictionary(texts))
}

func TestNamedIDsAreTheSameGroups(t *testing.T) {
	for trial := range uint64(200) {
		rng := rand.New(rand.NewPCG(trial, 0))
		choices := []*Names{NewNames(nil), NewNames(spill.New(40_000, "")), nil}[:1+rng.IntN(3)]
		named, tagged := make([]IDs, 6), make([]IDs, 6)
		var wg sync.WaitGroup
		for i := range named {
			c, names := randomIDs(rng), choices[rng.IntN(len(choices))]
			tagged[i] = New(c, new(column.Scratch))
			wg.Go(func() { named[i] = names.IDs(c, new(column.Scratch)) })
		}
		wg.Wait()
		var appended IDs
		for i, ids := range named {
			appended.Append(ids, len(ids.Keys))
			for row := range ids.Keys {
				if ids.Stable(row) != tagged[i].Stable(row) || ids.Fingerprint(row) != tagged[i].Fingerprint(row) {
					t.Fatalf("trial %d: the id %q has another hash", trial, ids.Tag(row))
				}
			}
		}
		want := numbered(tagged...)
		if !slices.Equal(numbered(named...), want) || !slices.Equal(numbered(appended), want) {
			t.Fatalf("trial %d: named ids are numbered otherwise", trial)
		}
	}
}

func TestNamesLeaveRowsOnlyTheirKeys(t *testing.T) {
	ids := NewNames(nil).IDs(column.Of([]string{"a", "7", "a"}), new(column.Scratch))
	if ids.Ends != nil || string(ids.Tag(2)) != "sa" || len(ids.Tag(1)) > 0 || ids.Keys[1] != 7 {
		t.Errorf("got %+v", ids)
	}
}

func TestAnIntegerThatIsTheKeyOfATextStaysApart(t *testing.T) {
	twin := strconv.FormatInt(int64(maphash.String(textSeed, "a")), 10)
	names, s := NewNames(nil), new(column.Scratch)
	got := numbered(names.IDs(column.Of([]string{"a"}), s), names.IDs(column.Of([]string{twin, "a"}), s))
	if !slices.Equal(got, []uint32{0, 1, 0}) {
		t.Errorf("ids are numbered %v", got)
	}
}
