package assay_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
)

var midnight = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func hourly(cfg assay.Config, window int) assay.Config {
	cfg.Clock = &assay.Clock{Column: "ts", Step: time.Hour}
	cfg.Window = &assay.Window{Steps: window}
	return cfg
}

// inHour gives each row of a batch some time in an hour after midnight.
func inHour(rng *rand.Rand, b assay.Batch, hour int) assay.Batch {
	seconds := make([]int64, b.Len())
	for i := range seconds {
		seconds[i] = midnight.Unix() + int64(3600*hour+testrows.Pick(rng, 0, 3599, rng.IntN(3600)))
	}
	b.Columns = append(b.Columns, assay.Col(seconds).Named("ts"))
	return b
}

// Each window of a clock gives what one pass over its rows gives, whichever worker had an hour, and in any order.
func TestClockLaw(t *testing.T) {
	eachSpec(t, 5, func(t *testing.T, rng *rand.Rand, spec string, seed int) {
		checkClockLaw(t, rng, trial(rng, spec, 200), spec, seed%4, 8)
	})
}

// Past 256 steps, slices go from being merged anew to a window that slides.
func TestALongWindowOfSlices(t *testing.T) {
	for _, size := range []int{0, 256, 257} {
		rng := rand.New(rand.NewPCG(1, 2))
		rows := trial(rng, "auc", 600)
		rows.Site = nil
		for range rows.Len() {
			rows.Site = append(rows.Site, testrows.Pick(rng, "web", "app"))
		}
		checkClockLaw(t, rng, rows, "auc", size, 270)
	}
}

func checkClockLaw(t *testing.T, rng *rand.Rand, rows testrows.Rows, spec string, size, hours int) {
	cfg := rows.Config(spec)
	timed := hourly(cfg, size)
	if rng.IntN(2) == 0 {
		timed.Memory = smallCap(rng, spec, rows.Len())
	}
	starts := []int{0, rows.Len()} // of each hour's rows; the first and the last hour have some
	for range hours - 1 {
		starts = append(starts, 1+rng.IntN(rows.Len()-1))
	}
	slices.Sort(starts)
	workers := []*assay.Evaluator{must(assay.New(timed)), must(assay.New(timed)), must(assay.New(timed))}
	for _, hour := range rng.Perm(hours) {
		if err := testrows.Pick(rng, workers...).Add(inHour(rng, rows.Batch(rng, starts[hour], starts[hour+1]), hour)); err != nil {
			t.Fatal(err)
		}
	}
	ev := perhapsReloaded(rng, mergeInRandomTree(t, rng, workers))

	check := func(window *assay.Evaluator, hour int) {
		first := 0
		if size > 0 {
			first = max(hour+1-size, 0)
		}
		got := must(window.Report(t.Context()))
		want := must(assay.Evaluate(t.Context(), cfg, rows.Batch(nil, starts[first], starts[hour+1])))
		got.Notices, want.Notices = aboutValues(got), aboutValues(want) // The others are about all rows.
		testrows.CompareReports(t, fmt.Sprintf("%s, window of %d, hour %d", spec, size, hour), got, want, rows)
		r := got.Results[0]
		bounds := []time.Duration{r.Start.Sub(midnight) / time.Hour, r.End.Sub(midnight) / time.Hour}
		if fmt.Sprintf("%d %d %t", *r.Step, bounds, r.Empty) != fmt.Sprintf("%d [%d %d] %t", hour, first, hour+1, starts[hour] == starts[hour+1]) {
			t.Errorf("%s, window of %d, hour %d: got %+v", spec, size, hour, r)
		}
	}
	visited := 0
	err := ev.EachStep(func(window *assay.Evaluator) error {
		check(window, visited)
		visited++
		return nil
	})
	if err != nil || visited != hours {
		t.Fatalf("%s: %d of %d steps, %v", spec, visited, hours, err)
	}
	check(ev, hours-1)
}

func timed(times ...string) assay.Batch {
	ones := slices.Repeat([]float64{1}, len(times))
	return assay.Batch{Pred: []assay.Column{floats(ones...)}, Columns: []assay.Column{texts(times...).Named("ts")}}
}

// windowsOf spells each one's start, end and rows.
func windowsOf(t *testing.T, ev *assay.Evaluator) string {
	var windows []string
	err := ev.EachStep(func(window *assay.Evaluator) error {
		r := must(window.Report(t.Context())).Results[0]
		windows = append(windows, fmt.Sprint(r.Start.Format("15-"), r.End.Format("15:"), r.Rows))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(windows, " ")
}

func TestARollingStateKeepsItsWindowAlone(t *testing.T) {
	cfg := hourly(config("sum"), 1)
	all := filled(cfg, timed("2026-03-01 03:00", "2026-03-01 00:59:59.999", "2026-03-01T03:00+02:00", "2026-03-01 03:30"))
	rolling := must(assay.LoadWith(saved(all), assay.Config{Window: &assay.Window{Steps: 3}}))
	if got := windowsOf(t, rolling); got != "00-01:1 00-02:2 00-03:2 01-04:3" {
		t.Errorf("with another window: %s", got)
	}
	rolled := must(assay.Load(saved(rolling)))
	if got := windowsOf(t, rolled); got != "01-04:3" {
		t.Errorf("saved so: %s", got)
	}
	if err := rolled.Merge(filled(hourly(config("sum"), 3), timed("2026-03-01 04:00", "2026-03-01 00:10"))); err != nil {
		t.Fatal(err)
	}
	if got := windowsOf(t, rolled); got != "01-04:3 02-05:3" {
		t.Errorf("with a later hour, and one that has left the window: %s", got)
	}
	longer := must(must(assay.LoadWith(saved(rolled), assay.Config{Window: &assay.Window{Steps: 5}})).Report(t.Context()))
	if longer.Rows != 4 || !hasNotice(longer, "dropped") {
		t.Errorf("a window that reaches back to dropped steps: %+v", longer)
	}
}

func TestWhatAClockRefuses(t *testing.T) {
	cfg := hourly(config("sum"), 2)
	ev := filled(cfg, timed("2026-03-01 00:00"))
	wantError(t, ev.Add(timed("2026-03-01 01:00", "03/01/2026")), `row 2: column "ts": "03/01/2026" is not a time`)
	wantError(t, ev.Add(timed("2026-03-01 01:00", "")), "--missing skip")
	wantError(t, ev.Add(timed("0001-01-01 00:00")), "leave the cell empty")
	wantError(t, ev.Add(timed("1970-01-01 00:00")), "limit of 100000 steps")
	wantError(t, ev.Merge(filled(cfg, timed("1970-01-01 00:00"))), "limit of 100000 steps")
	daily := cfg
	daily.Clock = &assay.Clock{Column: "ts", Step: 24 * time.Hour}
	wantError(t, ev.Merge(must(assay.New(daily))), "--step")
	if got := windowsOf(t, ev); got != "00-01:1" {
		t.Errorf("after the refusals: %s", got)
	}

	wantError(t, ev.EachStep(func(window *assay.Evaluator) error { return window.Add(timed("2026-03-01 00:00")) }), "only reports")
	wantError(t, must(assay.New(config("sum"))).EachStep(nil), "Config.Clock")
	stop := errors.New("stop")
	if err := ev.EachStep(func(*assay.Evaluator) error { return stop }); !errors.Is(err, stop) {
		t.Errorf("the visitor's error became %v", err)
	}
}

func TestStepsAreGatheredWhole(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	rows := trial(rng, "gauc", 400)
	cfg := hourly(rows.Config("auc,gauc"), 2)
	all, workers := must(assay.New(cfg)), []*assay.Evaluator{must(assay.New(cfg)), must(assay.New(cfg))}
	for part := range 8 {
		b := inHour(rng, rows.Batch(nil, 50*part, 50*part+50), part%3)
		if err := errors.Join(all.Add(b), workers[part%2].Add(b)); err != nil {
			t.Fatal(err)
		}
	}
	driver, _ := shuffle(t, workers, []float64{.3, .6}, 2)
	gathered := must(driver.Evaluator(t.Context()))
	testrows.CompareReports(t, "the newest window", must(gathered.Report(t.Context())), must(all.Report(t.Context())), rows)
	if got := windowsOf(t, gathered); got != "00-01:150 00-02:300 01-03:250" {
		t.Errorf("got %s", got)
	}
}
