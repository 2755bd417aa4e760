//go:build cuda && linux

package gpu_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/gpu"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

var mostRows = flag.Int("rows", 70_000, "the rows of the largest trials; a real GPU can take millions")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// batch has no document order, which the GPU lacks.
func batch(rng *rand.Rand, rows testrows.Rows, from, to int) assay.Batch {
	b := rows.Batch(rng, from, to)
	b.DocOrder = nil
	return b
}

func inBatches(ctx context.Context, cfg assay.Config, batches ...assay.Batch) (*assay.Report, error) {
	ev, err := assay.New(cfg)
	for i := 0; i < len(batches) && err == nil; i++ {
		err = ev.Add(batches[i])
	}
	if err != nil {
		return nil, err
	}
	return ev.Report(ctx)
}

// Every route by which rows reach the GPU.
var routes = map[string]func(context.Context, assay.Config, assay.Batch) (*assay.Report, error){
	"direct": assay.Evaluate,
	"states": func(ctx context.Context, cfg assay.Config, b assay.Batch) (*assay.Report, error) {
		return inBatches(ctx, cfg, b.Slice(0, b.Len()/3), b.Slice(b.Len()/3, b.Len()))
	},
}

func checkRoutes(t *testing.T, what string, cfg assay.Config, b assay.Batch, rows testrows.Rows) {
	t.Helper()
	want := must(assay.Evaluate(t.Context(), cfg, b))
	cfg.Device = assay.CUDA
	for name, route := range routes {
		testrows.CompareReports(t, what+", "+name, must(route(t.Context(), cfg, b)), want, rows)
	}
}

var families = []struct {
	needs metric.Needs
	specs string
}{
	{metric.Needs{Label: metric.Soft, Score: metric.Ordered}, "auc,aucpr,ap,auc:max_fpr=0.3"},
	{metric.Needs{Label: metric.Binary, Score: metric.Ordered}, "auc,ks,gauc,uauc,gauc:by=clicks,aucpr:per=group"},
	{metric.Needs{Label: metric.Binary, Score: metric.Ordered}, "gauc,ndcg@3,map"},
	{metric.Needs{Label: metric.Grade, Score: metric.Ordered}, "ndcg@1,ndcg@7:ties=average,map@4:ties=worst,pre@5:ties=best,pre@2:relevant_from=2"},
	{metric.Needs{Label: metric.Grade, Score: metric.Ordered}, "ndcg,ndcg:gain=linear:ties=average,map,pre,mrr,rprec,recall@3,hit@2,bpref"},
}

// Sizes lie around those of a warp, a block and a tile, and of the one range that few scores make.
func TestValuesEqualTheCPUs(t *testing.T) {
	sizes := []int{0, 1, 2, 31, 33, 255, 257, 1000, 4095, 4096, 4097, 8192, 8193, *mostRows}
	if testing.Short() {
		sizes = []int{1, 33, 4097}
	}
	for f, family := range families {
		for _, n := range sizes {
			for seed := range uint64(1 + 2*min(300/(n+1), 1)) {
				rng := rand.New(rand.NewPCG(seed, uint64(10*n+f)))
				rows := testrows.Awkward(rng, family.needs, n, testrows.Pick(rng, 1, 1, 3))
				checkRoutes(t, fmt.Sprintf("%s, seed %d, %d rows", family.specs, seed, n), rows.Config(family.specs), batch(rng, rows, 0, n), rows)
			}
		}
	}
}

// plain returns rows with distinct scores, integer ids, and no weights.
func plain(n, groups int) (testrows.Rows, assay.Batch) {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	label, score, group := make([]float64, n), make([]float32, n), make([]int32, n)
	for i := range label {
		score[i], group[i] = rng.Float32(), int32(rng.IntN(groups)-groups/2)
		label[i] = math.Floor(float64(score[i])/2 + rng.Float64())
	}
	return testrows.Rows{Label: label}, assay.Batch{Label: assay.Col(label), Pred: []assay.Column{assay.Col(score)}, Group: assay.Col(group)}
}

func TestShapes(t *testing.T) {
	rows, b := plain(20_000, 9000)
	checkRoutes(t, "more groups than one transfer", assay.Config{Metrics: []string{"aucpr,ap,gauc,aucpr:per=group,ndcg@2"}}, b, rows)
	checkRoutes(t, "spilled, with cuts in many transfers", assay.Config{Metrics: []string{"aucpr,ap,gauc"}, Memory: &assay.Memory{Bytes: 10_000}}, b, rows)

	rows, b = plain(9000, 2)
	checkRoutes(t, "groups past the memory cap", assay.Config{Metrics: []string{"gauc,aucpr:per=group,ndcg@5"}, Memory: &assay.Memory{Bytes: 10_000}}, b, rows)
	b.Group = assay.Column{}
	checkRoutes(t, "one list", assay.Config{Metrics: []string{"ndcg,map@300"}}, b, rows)

	rows, b = plain(300, 7)
	b.Pred = append(b.Pred, b.Group)
	two := assay.Config{Metrics: []string{"auc,gauc,ndcg@3"}, Models: []assay.Model{{Name: "a"}, {Name: "b"}}}
	checkRoutes(t, "two models", two, b, rows)
	two.By, b.Columns = []string{"site"}, []assay.Column{b.Label.Named("site")}
	checkRoutes(t, "slices", two, b, rows)

	rows, b = plain(300, 7)
	rows.Weight = slices.Repeat([]float64{1e308}, 300)
	b.Weight = assay.Col(rows.Weight)
	checkRoutes(t, "weights that overflow", assay.Config{Metrics: []string{"auc,ap,uauc,ndcg"}}, b, rows)
}

// More tiles than a block has threads, so that each thread scans several tiles' sums.
func TestManyTiles(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	label, score := make([]float64, 257*4096+5), make([]uint8, 257*4096+5)
	for i := range label {
		label[i], score[i] = float64(i%7/5), uint8(i*i%5+i%7)
	}
	cfg := assay.Config{Metrics: []string{"auc,ap"}}
	b := assay.Batch{Label: assay.Col(label), Pred: []assay.Column{assay.Col(score)}}
	want := must(assay.Evaluate(t.Context(), cfg, b))
	cfg.Device = assay.CUDA
	testrows.CompareReports(t, "many tiles", must(assay.Evaluate(t.Context(), cfg, b)), want, testrows.Rows{})
}

func TestInputIsCheckedAsOnTheCPU(t *testing.T) {
	col := assay.Col[float64]
	for name, b := range map[string]assay.Batch{
		"NaN score":        {Label: col([]float64{0, 1}), Pred: []assay.Column{col([]float64{.1, math.NaN()})}},
		"label 2":          {Label: col([]float64{0, 2}), Pred: []assay.Column{col([]float64{.1, .2})}},
		"soft label":       {Label: col([]float64{0, .5}), Pred: []assay.Column{col([]float64{.1, .2})}},
		"-1 and 0":         {Label: col([]float64{0, -1}), Pred: []assay.Column{col([]float64{.1, .2})}},
		"negative weight":  {Label: col([]float64{0, 1}), Pred: []assay.Column{col([]float64{.1, .2})}, Weight: col([]float64{1, -1})},
		"rounded integers": {Label: col([]float64{0, 1}), Pred: []assay.Column{assay.Col([]int64{1 << 53, 1<<53 + 1})}},
		"fractional id":    {Label: col([]float64{0, 1}), Pred: []assay.Column{col([]float64{.1, .2})}, Group: col([]float64{1, 1.5})},
	} {
		_, want := assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"ks"}}, b)
		_, got := assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"ks"}, Device: assay.CUDA}, b)
		if want == nil || fmt.Sprint(got) != want.Error() {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	signed := assay.Batch{Label: col([]float64{-1, 1, -1, 1}), Pred: []assay.Column{col([]float64{.1, .2, .3, math.NaN()})}}
	checkRoutes(t, "-1 and a skipped row", assay.Config{Metrics: []string{"auc"}, SkipMissing: true}, signed, testrows.Rows{})
}

// checkFallback expects cuda to fail with a reason, and auto to give it in a notice beside the CPU's values.
// On the routes of onHost, auto never asks the GPU, and says so instead.
func checkFallback(t *testing.T, cfg assay.Config, b assay.Batch, onCPU, reason string, onHost ...string) {
	t.Helper()
	for name, route := range routes {
		cfg.Device = assay.CPU
		want := must(route(t.Context(), cfg, b))
		cfg.Device = assay.CUDA
		_, err := route(t.Context(), cfg, b)
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: cuda gave %v, want %q", name, err, reason)
		}
		cfg.Device = assay.Auto
		got := must(route(t.Context(), cfg, b))
		why := reason
		if slices.Contains(onHost, name) {
			why = "already partitioned on the host"
		}
		told := slices.ContainsFunc(got.Notices, func(notice string) bool {
			return strings.HasPrefix(notice, onCPU+" ran on the CPU") && strings.Contains(notice, why)
		})
		if !told {
			t.Fatalf("%s: auto gave the notices %q, want %q for %s", name, got.Notices, why, onCPU)
		}
		got.Notices = slices.DeleteFunc(got.Notices, func(notice string) bool { return strings.Contains(notice, " ran on the CPU") })
		testrows.CompareReports(t, name, got, want, testrows.Rows{})
	}
}

func TestWhatTheGPULacks(t *testing.T) {
	_, b := plain(200, 5)
	checkFallback(t, assay.Config{Metrics: []string{"auc,auc:bins=10,count,ams@0,gauc,pnpair"}}, b, "auc, auc:bins=10, count, ams@0, pnpair", "only the exact metrics of order")
	checkFallback(t, assay.Config{Metrics: []string{"auc"}, KeepRows: true}, b, "auc", "lacks intervals")
	b.Judgements = make([]assay.Judgement, 200)
	checkFallback(t, assay.Config{Metrics: []string{"auc,map"}}, b, "auc, map", "lacks judgements", "direct", "states")

	_, b = plain(2000, 1)
	checkFallback(t, assay.Config{Metrics: []string{"ndcg"}, Memory: &assay.Memory{Bytes: 10_000}}, b, "ndcg", "too many for the memory cap", "states")
}

func TestSavedStatesAndWindows(t *testing.T) {
	rows, b := plain(500, 9)
	ev := must(assay.New(assay.Config{Metrics: []string{"auc,gauc"}, Window: &assay.Window{Steps: 2}}))
	for from := 0; from < 500; from += 100 {
		if err := ev.Add(b.Slice(from, from+100)); err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	must(ev.WriteTo(&file))
	loaded := must(assay.LoadWith(&file, assay.Config{Device: assay.CUDA}))
	testrows.CompareReports(t, "loaded", must(loaded.ReportOn(t.Context(), "ap,uauc")), must(ev.ReportOn(t.Context(), "ap,uauc")), rows)
	_, err := loaded.ReportOn(t.Context(), "ams@0")
	if err == nil || !strings.Contains(err.Error(), "GPU cannot compute ams@0") {
		t.Errorf("got %v", err)
	}
}

func TestTooLittleMemory(t *testing.T) {
	s := gpu.NeedStandIn(t)
	defer s.Capacity(math.MaxInt64)
	s.Capacity(20_000)
	_, b := plain(1000, 5)
	checkFallback(t, assay.Config{Metrics: []string{"auc,ndcg"}}, b, "auc, ndcg", "too little free memory", "states")
	if s.Held() != 0 {
		t.Errorf("%d allocations or streams are left", s.Held())
	}
}

// Whichever call fails, nothing is left on the device, cuda says so, and auto still has the value.
func TestEveryFailure(t *testing.T) {
	s := gpu.NeedStandIn(t)
	defer s.Fail(0)
	b := assay.Batch{Label: assay.Col([]int8{0, 1, 1, 0}), Pred: []assay.Column{assay.Col([]float32{2, 3, 2, 3})}, Group: assay.Col([]int8{2, 2, 3, 3})}
	cfg := assay.Config{Metrics: []string{"ap,aucpr:per=group,ndcg@1"}}
	want := must(assay.Evaluate(t.Context(), cfg, b))
	for name, route := range routes {
		for nth, left := 1, 0; left <= 0; nth++ {
			cfg.Device = []assay.Device{assay.CUDA, assay.Auto}[min(nth%5, 1)^1]
			if name == "states" {
				cfg.Device = assay.CUDA
			}
			s.Fail(nth)
			got, err := route(t.Context(), cfg, b)
			left = s.Fail(0)
			switch {
			case s.Held() != 0:
				t.Fatalf("%s, call %d: %d allocations or streams are left", name, nth, s.Held())
			case left > 0 && nth < 100:
				t.Fatalf("%s: there were only %d calls", name, nth)
			case left <= 0 && cfg.Device == assay.CUDA:
				if err == nil || !strings.Contains(err.Error(), "the GPU cannot compute") {
					t.Errorf("%s, call %d: got %v", name, nth, err)
				}
			default:
				must(got, err).Notices = want.Notices
				testrows.CompareReports(t, fmt.Sprint(name, ", call ", nth), got, want, testrows.Rows{})
			}
		}
	}
}

// stopsAt is canceled once some kernels have been launched.
type stopsAt struct {
	context.Context
	launches func() int
	at       int
}

func (c stopsAt) Err() error {
	if c.launches() >= c.at {
		return context.Canceled
	}
	return nil
}

func TestCancel(t *testing.T) {
	s := gpu.NeedStandIn(t)
	_, b := plain(100, 5)
	for name, route := range routes {
		ctx := stopsAt{t.Context(), s.Launches, s.Launches() + 9}
		_, err := route(ctx, assay.Config{Metrics: []string{"gauc"}, Device: assay.CUDA}, b)
		if !errors.Is(err, context.Canceled) || s.Launches() != ctx.at || s.Held() != 0 {
			t.Errorf("%s: got %v, %d launches late, with %d things held", name, err, s.Launches()-ctx.at, s.Held())
		}
	}
}

func TestAUCBringsBackAFewNumbers(t *testing.T) {
	s := gpu.NeedStandIn(t)
	_, b := plain(5000, 5)
	for name, route := range routes {
		before := s.BytesToHost()
		must(route(t.Context(), assay.Config{Metrics: []string{"auc"}, Device: assay.CUDA}, b))
		got := s.BytesToHost() - before
		if got == 0 || got > 500 {
			t.Errorf("%s: %d bytes came back", name, got)
		}
	}
}

func TestAutoLeavesStatesToTheCPU(t *testing.T) {
	s := gpu.NeedStandIn(t)
	_, b := plain(100, 5)
	for name, route := range routes {
		before := s.Launches()
		notices := fmt.Sprint(must(route(t.Context(), assay.Config{Metrics: []string{"auc,gauc"}, Device: assay.Auto}, b)).Notices)
		onCPU := name == "states"
		if (s.Launches() == before) != onCPU || strings.Contains(notices, "already partitioned on the host") != onCPU {
			t.Errorf("%s: %d launches, and the notices %s", name, s.Launches()-before, notices)
		}
	}
}

// The stand-in has two GPUs.
func TestWhichGPU(t *testing.T) {
	s := gpu.NeedStandIn(t)
	_, b := plain(100, 5)
	for _, c := range []struct {
		device       assay.Device
		torch, slurm string
		want         int
	}{
		{"cuda", "", "", 0}, {"cuda:1", "", "", 1}, {"cuda:0", "1", "", 0}, {"cuda", "1", "0", 1},
		{"cuda", "2", "", 0}, {"cuda", "", "1", 1}, {"cuda", "-1", "", 0},
	} {
		t.Setenv("LOCAL_RANK", c.torch)
		t.Setenv("SLURM_LOCALID", c.slurm)
		for name, route := range routes {
			must(route(t.Context(), assay.Config{Metrics: []string{"auc"}, Device: c.device}, b))
			if s.LastDevice() != c.want {
				t.Errorf("%v, %s: it took GPU %d", c, name, s.LastDevice())
			}
		}
	}
	_, err := assay.New(assay.Config{Metrics: []string{"auc"}, Device: "cuda:2"})
	if err == nil || !strings.Contains(err.Error(), "there is no cuda:2, since the driver shows 2") {
		t.Errorf("got %v", err)
	}
}
