package find_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/find"
)

var full = flag.Bool("full", false, "run the simulations with the trials that the docs quote")

var inGermany = harmWhere(1.5, func(r row) bool { return r.country == "DE" })

var planted = []struct {
	want string // a pattern
	harm func(row) float64
}{
	{`country == 'Côte d''Ivoire'`, harmWhere(1, func(r row) bool { return r.country == "Côte d'Ivoire" })},
	{"country == 'DE' and `device type` == 'tv'", harmWhere(1.5, func(r row) bool { return r.country == "DE" && r.device == "tv" })},
	{`price >= (29|30|31)[.\d]*`, harmWhere(1.5, func(r row) bool { return r.price >= 30 })},
	{`hour >= 18 and hour < 22`, harmWhere(1, func(r row) bool { return r.hour >= 18 && r.hour < 22 })},
	{`site == 137`, harmWhere(4, func(r row) bool { return r.site == 137 })},
	{`at >= '2026-03-1(1 2.*|2|2 0[0-3].*)'`, harmWhere(1.5, func(r row) bool { return r.at.Day() >= 12 })},
	{"`device type` == 'phone' and price < (4.[7-9]|5|5.[0-2])\\d*", harmWhere(2, func(r row) bool { return r.device == "phone" && r.price < 5 })},
	{`country == 'DE'; hour == 3`, func(r row) float64 {
		return inGermany(r) + harmWhere(1.5, func(r row) bool { return r.hour == 3 })(r)
	}},
}

func TestPlantedHarmsAreFoundAlone(t *testing.T) {
	runs := 1
	if *full {
		runs = 20
	}
	for _, tc := range planted {
		t.Run(tc.want, func(t *testing.T) {
			t.Parallel()
			right := 0
			for seed := range uint64(runs) {
				got := listed(losses(t, config("auc,logloss"), world{100_000, 4, -1, tc.harm}.draw(seed)))
				if regexp.MustCompile("^" + tc.want + "$").MatchString(got) {
					right++
				} else {
					t.Logf("seed %d finds %q", seed, got)
				}
			}
			t.Logf("right in %d of %d runs", right, runs)
			if right < (runs*8+9)/10 {
				t.Fail()
			}
		})
	}
}

func TestEqualThingsFindNothing(t *testing.T) {
	runs, allowed := 3, 1
	if *full {
		runs, allowed = 400, 20
	}
	cfg := config("auc,logloss,copc")
	for name, w := range map[string]world{"rows": {10_000, 1, -1, nil}, "users": {10_000, 20, -1, nil}, "rare": {30_000, 4, -5, nil}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			alarms := map[string]int{}
			for seed := range uint64(runs) {
				b := w.draw(seed)
				alarms["models"] += min(len(losses(t, cfg, b).Findings), 1)
				alarms["periods"] += min(len(changes(t, cfg, b, w.draw(seed+1000)).Findings), 1)
				alarms["rest"] += min(len(weakSpots(t, cfg, b).Findings), 1)
			}
			t.Logf("alarms in %d runs: %v", runs, alarms)
			if slices.Max(slices.Collect(maps.Values(alarms))) > allowed {
				t.Fail()
			}
		})
	}
}

func TestAnEvenLossIsNoFinding(t *testing.T) {
	r := losses(t, config("auc,logloss"), world{50_000, 4, -1, func(row) float64 { return 1 }}.draw(1))
	if r.Results[1].Details["verdict"] != compare.Worse || r.Findings == nil || len(r.Findings) > 0 {
		t.Errorf("got %v and %q", r.Results[1].Details["verdict"], listed(r))
	}
}

func TestEveryKindOfMetricFindsIt(t *testing.T) {
	b := world{40_000, 8, -1, inGermany}.draw(2)
	for _, metric := range []string{"ap", "auc:bins=4095", "gauc", "ndcg@3", "f1", "accuracy", "precision", "rmse", "r2", "copc", "predicted_ctr"} {
		if got := listed(losses(t, config(metric), b)); got != "country == 'DE'" {
			t.Errorf("%s finds %q", metric, got)
		}
	}
}

func TestFiguresAreThoseOfTheFilter(t *testing.T) {
	b := world{40_000, 4, -1, inGermany}.draw(3)
	weights := make([]float64, b.Len())
	for i := range weights {
		weights[i] = float64(i % 3)
	}
	b.Weight = assay.Col(weights)
	cfg := config("auc,logloss")
	cfg.Where = must(filter.Parse("hour < 3 or hour > 5"))
	found := losses(t, cfg, b).Findings
	if len(found) != 1 || found[0].Where != "(hour < 3 or hour > 5) and country == 'DE'" || !slices.Equal(found[0].Also, []string{"logloss"}) {
		t.Fatalf("got %+v", found)
	}
	on := func(where string) []assay.Result {
		cfg.Where = must(filter.Parse(where))
		ev, _ := load(t, cfg, b)
		return must(compare.Models(t.Context(), ev, compare.Options{})).Results
	}
	f, inside, outside := found[0], on(found[0].Where), on("(hour < 3 or hour > 5) and country != 'DE'")
	got := fmt.Sprintf("%.10g", []any{float64(f.Rows), f.BaselineValue, f.Value, f.Delta, f.DeltaLow, f.DeltaHigh, *f.DeltaOutside})
	d := inside[1].Details
	want := fmt.Sprintf("%.10g", []any{
		float64(inside[1].Rows), inside[0].Value, inside[1].Value, d["delta"], d["delta_ci_low"], d["delta_ci_high"], outside[1].Details["delta"],
	})
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPeriodsAndTheRest(t *testing.T) {
	harmed, clean := world{60_000, 4, -1, inGermany}.draw(4), world{50_000, 4, -1, nil}.draw(5)
	cfg := config("auc,logloss")
	for want, r := range map[string]*assay.Report{
		"baseline worse":  changes(t, cfg, harmed, clean),
		"baseline better": changes(t, cfg, clean, harmed),
		"rest worse":      weakSpots(t, cfg, harmed),
	} {
		if listed(r) != "country == 'DE'" {
			t.Errorf("%s: got %q", want, listed(r))
		} else if f := r.Findings[0]; f.Against+" "+f.Verdict != want || f.Model != "new" {
			t.Errorf("%s: got %+v", want, f)
		}
	}
}

func TestTheSplitChangesNothing(t *testing.T) {
	b := world{70_000, 1, -1, planted[6].harm}.draw(6)
	want := losses(t, config("auc"), b).Findings
	cfg := config("auc")
	cfg.Threads = 1
	cfg.Memory = &assay.Memory{Bytes: 2 << 20, TempDir: t.TempDir()}
	got := losses(t, cfg, b.Slice(0, 1), b.Slice(1, 30_001), b.Slice(30_001, 70_000)).Findings
	if len(want) != 1 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMissingValuesAreASegment(t *testing.T) {
	var missing []bool
	b := world{30_000, 1, -1, func(r row) float64 {
		missing = append(missing, len(missing)%7 == 0)
		return harmWhere(1.5, func(row) bool { return missing[len(missing)-1] })(r)
	}}.draw(7)
	b.Columns[4] = b.Columns[4].WithMissing(missing)
	if got := listed(losses(t, config("logloss"), b)); got != "price is null" {
		t.Errorf("got %q", got)
	}
}

// A filter that compares the column with a number would be refused, so it must compare text.
func TestOneWordAmongNumbers(t *testing.T) {
	var hours []string
	b := world{20_000, 1, -1, func(r row) float64 {
		hours = append(hours, strconv.Itoa(r.hour))
		return harmWhere(2, func(r row) bool { return r.hour == 3 })(r)
	}}.draw(8)
	noticed := false
	for row := range 6 { // Some of these lie in the sample, and some do not.
		own := slices.Clone(hours)
		own[row] = "noon"
		b.Columns[1] = assay.Col(own).Named("hour")
		r := losses(t, config("logloss"), b)
		noticed = noticed || strings.Contains(strings.Join(r.Notices, ""), "tries no ranges")
		if got := listed(r); got != "hour == '3'" {
			t.Errorf("row %d: got %q", row, got)
		}
	}
	if !noticed {
		t.Error("no row lay outside the sample")
	}
}

func TestFewRows(t *testing.T) {
	for _, rows := range []int{0, 1, 30} {
		b := world{30, 1, 0, nil}.draw(9).Slice(0, rows)
		cfg := config("auc,logloss")
		for _, r := range []*assay.Report{losses(t, cfg, b), changes(t, cfg, b, b), weakSpots(t, cfg, b)} {
			if r.Findings == nil || len(r.Findings) > 0 {
				t.Errorf("%d rows: got %+v", rows, r.Findings)
			}
		}
	}
}

func TestRowsThatAreReadAgain(t *testing.T) {
	b := world{30_000, 4, -1, inGermany}.draw(10)
	cfg := config("auc")
	r := losses(t, cfg, b)
	want := r.Findings
	var asked [][]string
	rows := b.Len()
	read := func(_ context.Context, searched []string, add func(assay.Batch) error) error {
		asked = append(asked, searched)
		return add(b.Slice(0, rows))
	}
	again := must(find.Reread(cfg, read, searched...))
	err := find.Models(t.Context(), r, again, find.Options{})
	if err != nil || len(want) != 1 || !reflect.DeepEqual(r.Findings, want) {
		t.Errorf("got %+v and %v, want %+v", r.Findings, err, want)
	}
	if last := asked[len(asked)-1]; !slices.Equal(last, []string{"country"}) {
		t.Errorf("the last pass asked for %q", last)
	}
	rows--
	err = find.Models(t.Context(), r, again, find.Options{})
	if err == nil || !strings.Contains(err.Error(), "the rows changed") {
		t.Errorf("got %v", err)
	}
}
