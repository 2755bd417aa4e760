package find_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/find"
)

// A row is one of a made-up click log, in which two models are equally good but for any harm.
type row struct {
	site, hour      int
	country, device string
	price           float64
	at              time.Time
}

var start = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

var searched = []string{"site", "hour", "country", "device type", "price", "at"}

// A world has users with some rows each, whose errors are alike.
type world struct {
	rows, rowsOfUser int
	offset           float64           // of the log-odds of a click
	harm             func(row) float64 // more noise for the second model; may be nil
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

func (w world) draw(seed uint64) assay.Batch {
	rng := rand.New(rand.NewPCG(seed, 1))
	var label, old, challenger, price []float64
	var user, site, hour []int
	var country, device, at []string
	var r row
	var bias [2]float64
	for i := range w.rows {
		if i%w.rowsOfUser == 0 {
			r.country = []string{"US", "US", "DE", "FR", "Côte d'Ivoire", "JP", "BR", "IN"}[rng.IntN(8)]
			r.device = []string{"phone", "tablet", "desktop", "tv"}[rng.IntN(4)]
			bias = [2]float64{0.2 * rng.NormFloat64(), 0.2 * rng.NormFloat64()}
		}
		r.site, r.hour, r.price = rng.IntN(200), rng.IntN(24), 10*math.Exp(rng.NormFloat64())
		r.at = start.Add(time.Duration(rng.IntN(14*86400)) * time.Second)
		noise := 0.4
		if w.harm != nil {
			noise += w.harm(r)
		}
		z := 1.2*rng.NormFloat64() + w.offset
		label = append(label, math.Floor(rng.Float64()+sigmoid(z)))
		old = append(old, sigmoid(z+bias[0]+0.4*rng.NormFloat64()))
		challenger = append(challenger, sigmoid(z+bias[1]+noise*rng.NormFloat64()))
		user, site, hour, price = append(user, i/w.rowsOfUser), append(site, r.site), append(hour, r.hour), append(price, r.price)
		country, device, at = append(country, r.country), append(device, r.device), append(at, r.at.Format(time.DateTime))
	}
	b := assay.Batch{Label: assay.Col(label), Pred: []assay.Column{assay.Col(old), assay.Col(challenger)}}
	for i, c := range []assay.Column{assay.Col(site), assay.Col(hour), assay.Col(country), assay.Col(device), assay.Col(price), assay.Col(at)} {
		b.Columns = append(b.Columns, c.Named(searched[i]))
	}
	if w.rowsOfUser > 1 {
		b.Group = assay.Col(user)
	}
	return b
}

func harmWhere(size float64, holds func(row) bool) func(row) float64 {
	return func(r row) float64 {
		if holds(r) {
			return size
		}
		return 0
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func config(metrics string) assay.Config {
	return assay.Config{Metrics: []string{metrics}, Models: []assay.Model{{Name: "old"}, {Name: "new"}}, Blocks: true}
}

func load(t *testing.T, cfg assay.Config, batches ...assay.Batch) (*assay.Evaluator, *find.Rows) {
	ev, rows := must(assay.New(cfg)), must(find.Keep(cfg, searched...))
	for _, b := range batches {
		if err := errors.Join(ev.Add(b), rows.Add(b)); err != nil {
			t.Fatal(err)
		}
	}
	return ev, rows
}

func losses(t *testing.T, cfg assay.Config, batches ...assay.Batch) *assay.Report {
	ev, rows := load(t, cfg, batches...)
	r := must(compare.Models(t.Context(), ev, compare.Options{}))
	if err := find.Models(t.Context(), r, rows, find.Options{}); err != nil {
		t.Fatal(err)
	}
	return r
}

func changes(t *testing.T, cfg assay.Config, now, before assay.Batch) *assay.Report {
	ev, rows := load(t, cfg, now)
	baseline, baselineRows := load(t, cfg, before)
	r := must(compare.Against(t.Context(), ev, baseline, compare.Options{}))
	if err := find.Against(t.Context(), r, rows, baselineRows, find.Options{}); err != nil {
		t.Fatal(err)
	}
	return r
}

func weakSpots(t *testing.T, cfg assay.Config, b assay.Batch) *assay.Report {
	ev, rows := load(t, cfg, b)
	r := must(ev.Report(t.Context()))
	if err := find.Worst(t.Context(), r, rows, find.Options{}); err != nil {
		t.Fatal(err)
	}
	return r
}

// listed returns the findings' filters.
func listed(r *assay.Report) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, f.Where)
	}
	return strings.Join(all, "; ")
}
