package jsonl

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/source/internal/text"
)

func someValue(rng *rand.Rand, depth int) string {
	scalars := []string{"0", "-1.50", "12345678901234567890", "2E+3", "1e-7", "true", "false", "null", `""`, `"a longer téxt"`, `"a\"\u00e9\n"`}
	switch kind := rng.IntN(6); {
	case kind == 0 && depth < 3:
		return someObject(rng, depth+1)
	case kind == 1 && depth < 3:
		elements := make([]string, rng.IntN(4))
		for i := range elements {
			elements[i] = someValue(rng, depth+1)
		}
		return "[" + strings.Join(elements, " ,"[rng.IntN(2):]) + "]"
	}
	return scalars[rng.IntN(len(scalars))]
}

func someObject(rng *rand.Rand, depth int) string {
	keys := []string{"y", "m", "p", "m.p", "yy", "", "list", "type", "values", `\u0079`}
	members := make([]string, rng.IntN(4))
	for i := range members {
		members[i] = `"` + keys[rng.IntN(len(keys))] + `":` + " "[rng.IntN(2):] + someValue(rng, depth)
	}
	return "{" + strings.Join(members, ",\t"[:1+rng.IntN(2)]) + "}"
}

func TestTheScannerAgreesWithTheParser(t *testing.T) {
	r := &reader{keys: []string{"y", "m.p", "list", "y"}, widths: []int{1, 1, 2, 1}, starts: []int{0, 1, 2, 4}}
	rng := rand.New(rand.NewPCG(1, 0))
	const lines = 60_000
	scanned := 0
	for range lines {
		line := []byte(someObject(rng, 0) + "\r"[rng.IntN(2):])
		const typos = "\"\\,:{}[]0.-e \x01u"
		switch at := rng.IntN(len(line)); rng.IntN(6) {
		case 0:
			line[at] = typos[rng.IntN(len(typos))]
		case 1:
			line = slices.Delete(line, at, at+1)
		case 2:
			line = line[:at]
		}
		got := make([]text.Cell, 5)
		if !r.scan(string(line), got) {
			continue
		}
		scanned++
		want := make([]text.Cell, 5)
		if _, err := r.anyRow(string(line), 1, want); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s is scanned as %v, and parsed as %v, %v", line, got, want, err)
		}
	}
	if scanned < lines/4 {
		t.Errorf("only %d lines were scanned", scanned)
	}
}
