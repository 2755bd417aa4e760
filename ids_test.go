package assay_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/testrows"
)

func coded(codes []uint32, entries ...string) assay.Column {
	return assay.Column(column.Wrap(column.OfCodes(codes, column.NewDictionary(entries))))
}

// The dictionary has each id twice, and entries that no row has and that would be refused.
func TestIDsInADictionaryGiveWhatTheirTextsGive(t *testing.T) {
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(seed, 12))
		const spec = "ndcg@3:ties=input"
		rows := trial(rng, "gauc", 20_000)
		entries := []string{"NA", strings.Repeat("x", groupid.MaxBytes+1)}[:seed%3]
		unused := len(entries)
		for i := range 600 {
			entries = append(entries, "u"+strconv.Itoa(i/2))
		}
		codes := make([]uint32, rows.Len())
		rows.Group = make([]string, rows.Len())
		for i := range codes {
			codes[i] = uint32(unused + rng.IntN(600))
			rows.Group[i] = entries[codes[i]]
		}
		cfg := rows.Config(spec, "gauc")
		b := rows.Batch(nil, 0, rows.Len())
		want := must(assay.Evaluate(t.Context(), cfg, b))
		b.Group = coded(codes, entries...)
		if seed%2 == 0 {
			cfg.Memory = &assay.Memory{Bytes: 1 << 17}
		}
		ev := filled(cfg, b.Slice(0, 7000))
		must(0, ev.Merge(perhapsReloaded(rng, filled(cfg, b.Slice(7000, b.Len())))))
		testrows.CompareReports(t, "in a dictionary", must(ev.Report(t.Context())), want, rows)
	}
}

// Long ids make the chunks short.
func TestALongIDIsRefusedAtItsRow(t *testing.T) {
	codes := make([]uint32, 3000)
	codes[2345] = 1
	b := batch(assay.Col(make([]int, len(codes))), assay.Col(make([]float32, len(codes))))
	b.Group = coded(codes, strings.Repeat("x", groupid.MaxBytes), strings.Repeat("x", groupid.MaxBytes+1))
	_, err := assay.Evaluate(t.Context(), config("gauc"), b)
	wantError(t, err, "2346")
	wantError(t, err, "the group id is longer than 16384 bytes")
}
