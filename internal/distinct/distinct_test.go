package distinct_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/distinct"
)

func TestValuesAreNumberedAsFirstSeen(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	ints := make([]int64, 5000)
	texts := make([]string, len(ints))
	gaps := make([]bool, len(ints))
	for i := range ints {
		ints[i] = rng.Int64N(2000) * 101
		texts[i] = strconv.FormatInt(ints[i], 10)
		gaps[i] = rng.IntN(9) == 0
	}
	withGaps := column.Of(ints)
	withGaps.Missing = gaps
	for _, c := range []column.Column{column.Of(ints), column.Of(texts), withGaps} {
		all := distinct.Values(c, new(column.Scratch))
		keys := map[string]uint32{}
		for row, key := range all.Keys {
			text := texts[row]
			if c.IsMissing(row) {
				text = ""
			}
			if _, seen := keys[text]; !seen {
				keys[text] = uint32(len(keys))
			}
			if key != keys[text] || all.Texts[key] != text {
				t.Fatalf("row %d, %q, got key %d, %q", row, text, key, all.Texts[key])
			}
		}
	}
}
