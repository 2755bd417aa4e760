package assay_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

func TestADiskThatRefusesLosesNothing(t *testing.T) {
	rows := testrows.Awkward(rand.New(rand.NewPCG(3, 3)), metric.Needs{Label: metric.Binary, Score: metric.Ordered}, 50_000, 1)
	b, dir := rows.Batch(nil, 0, rows.Len()), filepath.Join(t.TempDir(), "later")
	cfg := config("gauc")
	cfg.Memory = &assay.Memory{Bytes: 1 << 20, TempDir: dir}
	ev := filled(cfg, b)
	wantError(t, ev.Add(b), "cannot write a temporary file")
	must(0, os.Mkdir(dir, 0o700))
	must(0, ev.Add(b))
	got := must(ev.Report(t.Context()))
	want := must(filled(config("gauc"), b, b).Report(t.Context()))
	if got.Rows != want.Rows || !testrows.Close(got.Results[0].Value, want.Results[0].Value) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestJudgementsStreamToo(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	rows := testrows.Awkward(rng, metric.Needs{Label: metric.Grade, Score: metric.Probability}, 3000, 1)
	rows.Group = nil
	for i := range rows.Label { // Ties, so that their order shows.
		rows.Label[i], rows.Scores[0][i] = float64(rng.IntN(3)), float64(rng.IntN(40))
	}
	b := rows.Batch(nil, 0, rows.Len())
	for range rows.Len() {
		b.Judgements = append(b.Judgements, testrows.Pick(rng, assay.Judged, assay.Judged, assay.Unretrieved))
	}
	cfg := config("ndcg@20:ties=doc,map:ties=doc,map,bpref:ties=average,rprec,recall@50")
	want := must(assay.Evaluate(t.Context(), cfg, b))
	cfg.Memory = &assay.Memory{Bytes: 1 << 10}
	testrows.CompareReports(t, "under a cap", must(filled(cfg, b).Report(t.Context())), want, rows)
}

func TestAGroupTooLargeToCompareIsRefusedWithASizeThatWorks(t *testing.T) {
	cfg := config("cindex")
	b := batch(assay.Col(make([]int, 60_000)), assay.Col(make([]float32, 60_000)))
	cfg.Memory = &assay.Memory{Bytes: 1 << 10}
	_, err := assay.Evaluate(t.Context(), cfg, b)
	_, advice, _ := strings.Cut(fmt.Sprint(err), "cindex holds a whole group in memory, and one has 60000 rows; give --memory ")
	var mebibytes int64
	if n, _ := fmt.Sscanf(advice, "%dMiB", &mebibytes); n != 1 {
		t.Fatalf("got %v", err)
	}
	cfg.Memory = &assay.Memory{Bytes: mebibytes << 20}
	if _, err := assay.Evaluate(t.Context(), cfg, b); err != nil {
		t.Errorf("with %d MiB: %v", mebibytes, err)
	}
}

// Past the cap, runs grow longer than they ever are in memory.
func TestLongRunsOnDiskChangeNoValue(t *testing.T) {
	const n = 1_500_000
	rng := rand.New(rand.NewPCG(1, 2))
	label, score, group := make([]uint8, n), make([]float32, n), make([]int32, n)
	for i := range n {
		score[i] = float32(rng.IntN(5000)) / 5000
		label[i] = uint8(score[i]/4 + rng.Float32())
		group[i] = rng.Int32N(3000)
	}
	b := batch(assay.Col(label), assay.Col(score))
	b.Group = assay.Col(group)
	for _, specs := range []string{"auc,ap", "gauc,ndcg@5:ties=input"} {
		cfg := config(specs)
		want := asJSON(t, filled(cfg, b))
		cfg.Threads = 1
		cfg.Memory = &assay.Memory{Bytes: 1 << 20, TempDir: t.TempDir()}
		ev := filled(cfg, b.Slice(0, n/2))
		must(ev.Report(t.Context()))
		must(0, ev.Add(b.Slice(n/2, n)))
		if asJSON(t, ev) != want || asJSON(t, must(ev.Restore(saved(ev)))) != want {
			t.Errorf("%s: got %s, want %s", specs, asJSON(t, ev), want)
		}
	}
}
