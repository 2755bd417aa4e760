package assay_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/wire"
	"github.com/assay-eval/assay/metric"
)

func filled(cfg assay.Config, batches ...assay.Batch) *assay.Evaluator {
	ev := must(assay.New(cfg))
	for _, b := range batches {
		must(0, ev.Add(b))
	}
	return ev
}

var small = assay.Batch{Label: floats(1, 0, 1, 0), Pred: []assay.Column{floats(.9, .6, .4, .1)}, Group: texts("a", "a", "7", "7"),
	Columns: []assay.Column{texts("x", "y", "x", "x").Named("site")}}

func TestAnyDamageIsRefused(t *testing.T) {
	file := saved(filled(config("auc,gauc,ctr"), small)).Bytes()
	for i := range file {
		_, err := assay.Load(bytes.NewReader(file[:i]))
		wantError(t, err, "cut short")
		damaged := slices.Clone(file)
		damaged[i] ^= 1 << (i % 8)
		_, err = assay.Load(bytes.NewReader(damaged))
		wantError(t, err, "damaged")
	}
	file[8]++
	binary.LittleEndian.PutUint32(file[12:], crc32.Checksum(file[:12], crc32.MakeTable(crc32.Castagnoli)))
	_, err := assay.Load(bytes.NewReader(file))
	wantError(t, err, "format version 3")
}

// payload returns what lies between the header and the checksums of a small saved state.
func payload(ev *assay.Evaluator) []byte {
	file := saved(ev).Bytes()
	return file[20 : len(file)-12]
}

// framed is the reverse of payload.
func framed(payload []byte) *bytes.Buffer {
	var file bytes.Buffer
	w := wire.NewWriter(&file, wire.Evaluator)
	w.Raw(payload)
	must(w.Close())
	return &file
}

func TestImpossibleWeightsAreRefusedUnderRightChecksums(t *testing.T) {
	bits := func(v float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)) }
	b := small
	b.Weight = floats(1, .123, 1, 1)
	for _, spec := range []string{"auc", "auc:bins=1000", "gauc"} {
		for _, weight := range []float64{-1, inf, nan} {
			_, err := assay.Load(framed(bytes.ReplaceAll(payload(filled(config(spec), b)), bits(.123), bits(weight))))
			wantError(t, err, "out of range")
		}
	}
}

func TestIDsAtTheEdgesOfInt64SurviveSaving(t *testing.T) {
	of := func(ids assay.Column) assay.Batch {
		return assay.Batch{Label: floats(1, 1, 1), Pred: []assay.Column{floats(1, 2, 3)}, Group: ids}
	}
	unsigned := of(assay.Col([]uint64{1<<63 - 1, 1 << 63, 1<<64 - 1}))
	ev := must(assay.Load(saved(filled(config("mrr"), unsigned, of(assay.Col([]int64{1<<63 - 1, -1 << 63, -1}))))))
	for range 2 { // as loaded, and with the same ids again
		if groups := must(ev.Report(t.Context())).Results[0].Details["groups"]; groups != int64(5) {
			t.Errorf("there are %v groups, want 5", groups)
		}
		must(0, ev.Add(unsigned))
	}
}

func TestLoadStopsAtTheEnd(t *testing.T) {
	stream := saved(filled(config("auc"), small))
	stream.WriteString("next")
	must(assay.Load(stream))
	if stream.String() != "next" {
		t.Errorf("Load left %q", stream)
	}
}

func TestCustomMetricsMustComeAlong(t *testing.T) {
	mine := func(read metric.Formula) assay.Config {
		return assay.Config{Metrics: []string{"mine"}, Custom: []metric.Def{{Name: "mine", Needs: metric.Needs{Label: metric.Binary, Score: metric.Probability}, Read: read}}}
	}
	cfg := mine(metric.OverPairs(func(p metric.Pairs) float64 { return p.All }))
	ev := filled(cfg, small)
	if got := asJSON(t, must(assay.LoadWith(saved(ev), cfg))); got != asJSON(t, ev) {
		t.Errorf("got %s", got)
	}
	_, err := assay.Load(saved(ev))
	wantError(t, err, `metric "mine"`)
	_, err = assay.LoadWith(saved(ev), mine(metric.OverRows{}))
	wantError(t, err, "pass the Custom")
}

func TestReportOn(t *testing.T) {
	for _, pair := range [][2]string{{"auc", "ks,ap,ams@0.5"}, {"ndcg@1", "map@5,gauc,mrr"}, {"rmse", "mse"}, {"ctr", "auc:bins=1000000,mse"}, {"accuracy", "f1,mcc"}} {
		got := must(must(assay.Load(saved(filled(config(pair[0]), small)))).ReportOn(t.Context(), pair[1]))
		if text, want := string(must(json.Marshal(got))), asJSON(t, filled(config(pair[1]), small)); text != want {
			t.Errorf("%s from %s: got %s, want %s", pair[1], pair[0], text, want)
		}
	}
	soft, graded := small, small
	soft.Label, graded.Label = floats(1, .5, 0, 0), floats(2, 0, 1, 0)
	for _, tc := range []struct {
		saved, asked, want string
		batch              assay.Batch
	}{
		{"auc", "logloss", "do not hold", small}, {"auc", "auc:labels=sign", "do not hold", small}, {"gauc", "ndcg", "do not hold", small},
		{"auc", "ks", "the rows had others", soft}, {"ndcg", "gauc", "the rows had others", graded},
		{"last-column-sum", "predicted_ctr", "the rows had others", batch(floats(1), floats(2))},
		{"ndcg", "gauc", "no group ids", batch(floats(1), floats(2))}, {"ndcg", "ndcg:ties=doc", "no document ids", small},
	} {
		_, err := must(assay.Load(saved(filled(config(tc.saved), tc.batch)))).ReportOn(t.Context(), tc.asked)
		wantError(t, err, tc.want)
	}
}

func TestExactAUCTakesUnderTwoBytesARow(t *testing.T) {
	const n = 1 << 20
	rng := rand.New(rand.NewPCG(1, 1))
	label, pred := make([]bool, n), make([]float32, n)
	for i := range pred {
		pred[i] = float32(1 / (1 + math.Exp(3.6-rng.NormFloat64())))
		label[i] = rng.Float32() < pred[i]
	}
	if size := saved(filled(config("auc"), batch(assay.Col(label), assay.Col(pred)))).Len(); size >= 2*n {
		t.Errorf("%d rows take %d bytes", n, size)
	}
}

func TestGroupsThatAreNotAdjacentAreRefused(t *testing.T) {
	of := func(ids string) assay.Batch {
		n := len(ids)
		return assay.Batch{Label: assay.Col(make([]int, n)), Pred: []assay.Column{assay.Col(make([]int, n))}, Group: texts(strings.Split(ids, "")...)}
	}
	ev := filled(assay.Config{Metrics: []string{"gauc"}, AdjacentGroups: true}, of("aabbc"))
	for ids, want := range map[string]string{"xyzyw": "row 4", "cdb": "row 3", "cad": "row 2", "bx": "row 1"} {
		wantError(t, ev.Add(of(ids)), want+`: column "group": this group also has rows elsewhere`)
	}
	must(0, ev.Add(of("cdxyzw")))
	_, err := ev.ReportOn(t.Context(), "uauc")
	wantError(t, err, "sealed")
}

// A ring is a Collective for goroutines.
type ring struct {
	rank    int
	parts   [][]byte
	arrived *sync.WaitGroup
}

func (r ring) AllGather(_ context.Context, data []byte) ([][]byte, error) {
	r.parts[r.rank] = data
	r.arrived.Done()
	r.arrived.Wait()
	return r.parts, nil
}

func TestAllReduce(t *testing.T) {
	cfg := config("auc,gauc,mrr")
	locals := []*assay.Evaluator{filled(cfg, small.Slice(0, 1)), filled(cfg), filled(cfg, small.Slice(1, 4))}
	for range 2 { // The second time must count no row twice.
		var arrived, done sync.WaitGroup
		arrived.Add(len(locals))
		parts := make([][]byte, len(locals))
		for rank, local := range locals {
			done.Go(func() {
				all, err := assay.AllReduce(t.Context(), ring{rank, parts, &arrived}, local)
				if err != nil || asJSON(t, all) != asJSON(t, filled(cfg, small)) {
					t.Errorf("worker %d differs from one pass: %v", rank, err)
				}
			})
		}
		done.Wait()
	}
}

// FuzzLoad frames its input rightly, so that it gets past the checksums. What
// loads must also report, merge and save without a panic.
func FuzzLoad(f *testing.F) {
	weighted := small
	weighted.Weight = floats(1, 2, 0, .5)
	weighted.Pred = []assay.Column{assay.Col([]float32{.1, .2, .3, .3})}
	for _, cfg := range []assay.Config{config("auc,ams@0,r2"), config("ndcg@2,pnpair,gauc"), config("ece:bins=2,auc:bins=99,confusion"),
		{Metrics: []string{"count,mrr"}, By: []string{"site"}, Window: &assay.Window{Steps: 2}, AdjacentGroups: true}} {
		f.Add(payload(filled(cfg, small, weighted)))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		ev, err := assay.Load(framed(payload))
		if err != nil {
			return
		}
		if _, err := ev.Report(t.Context()); err != nil {
			t.Fatal(err)
		}
		_ = ev.Merge(must(assay.Load(saved(ev)))) // A count may overflow.
	})
}

// The check forgets old groups to stay small, and must never forget recent ones or refuse new ones.
func TestRecentGroupsAreRemembered(t *testing.T) {
	of := func(first, n int) assay.Batch {
		ids := make([]int, n)
		for i := range ids {
			ids[i] = first + i
		}
		return assay.Batch{Label: assay.Col(make([]int, n)), Pred: []assay.Column{assay.Col(ids)}, Group: assay.Col(ids)}
	}
	ev := must(assay.New(assay.Config{Metrics: []string{"gauc"}, AdjacentGroups: true, Memory: &assay.Memory{Bytes: 1 << 20, TempDir: t.TempDir()}}))
	for next := 0; next < 20000; next += 700 {
		must(0, ev.Add(of(next, 700)))
		wantError(t, ev.Add(of(max(next-320, 1), 1)), "this group also has rows elsewhere")
	}
}
