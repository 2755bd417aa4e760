// Package bench times the library on seeded rows in memory.
package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/monitor"
)

const rows = 10_000_000

type data struct {
	label  []int8
	pred   []float32
	wide   []float64
	weight []float32
	group  []int64
}

// clicks has scattered, heavy-tailed users of about 20 rows.
func clicks(meanLogit float64) (d data) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range rows {
		p := 1 / (1 + math.Exp(-meanLogit-rng.NormFloat64()))
		d.label = append(d.label, int8(rng.Float64()+p))
		d.pred = append(d.pred, float32(p))
		d.wide = append(d.wide, p)
		d.weight = append(d.weight, rng.Float32())
		d.group = append(d.group, 1_000_003*int64(rows/20*math.Pow(rng.Float64(), 1/0.3)))
	}
	return d
}

// searches has adjacent queries of about 100 rows.
func searches() (d data) {
	rng := rand.New(rand.NewPCG(2, 2))
	for query := int64(0); len(d.label) < rows; query++ {
		for range min(20+rng.IntN(161), rows-len(d.label)) {
			grade := min(rng.IntN(5), rng.IntN(5), rng.IntN(5))
			d.label = append(d.label, int8(grade))
			d.group = append(d.group, query)
			d.pred = append(d.pred, float32(0.5*float64(grade)+rng.NormFloat64()))
		}
	}
	return d
}

func (d data) batch(change func(*assay.Batch)) assay.Batch {
	b := assay.Batch{Label: assay.Col(d.label), Pred: []assay.Column{assay.Col(d.pred)}, Group: assay.Col(d.group)}
	if change != nil {
		change(&b)
	}
	return b
}

func BenchmarkEvaluate(b *testing.B) {
	rare, balanced, ranked := clicks(-3.6), clicks(0), searches()
	for _, w := range []struct {
		name, metrics string
		batch         assay.Batch
	}{
		{"auc", "auc", rare.batch(nil)},
		{"auc-balanced", "auc", balanced.batch(nil)},
		{"auc-float64", "auc", rare.batch(func(b *assay.Batch) { b.Pred[0] = assay.Col(rare.wide) })},
		{"auc-weighted", "auc", rare.batch(func(b *assay.Batch) { b.Weight = assay.Col(rare.weight) })},
		{"ap", "ap", rare.batch(nil)},
		{"binned-auc", "auc:bins=4096", rare.batch(nil)},
		{"ctr", "ctr", rare.batch(nil)},
		{"logloss", "logloss", rare.batch(nil)},
		{"gauc", "gauc", rare.batch(nil)},
		{"ndcg", "ndcg@10", ranked.batch(nil)},
	} {
		b.Run(w.name, func(b *testing.B) { evaluate(b, w.metrics, w.batch) })
	}
}

func evaluate(b *testing.B, metrics string, batch assay.Batch) {
	for b.Loop() {
		if _, err := assay.Evaluate(b.Context(), assay.Config{Metrics: []string{metrics}}, batch); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkOneGroup shows that no metric is quadratic in the size of a group.
func BenchmarkOneGroup(b *testing.B) {
	d := clicks(0)
	specs := []string{"gauc", "rankauc", "aucpr:per=group", "ndcg", "map:ties=average", "ams@0", "pnpair", "cindex", "cox-nloglik"}
	for _, spec := range specs {
		batch := d.batch(func(b *assay.Batch) { b.Group = assay.Col(make([]int8, rows)) })
		if def, _ := metric.Lookup(spec); def.Label == metric.Real {
			batch.Label = assay.Col(d.weight) // nearly all distinct
		}
		for _, n := range []int{500_000, 5_000_000} {
			b.Run(fmt.Sprint(spec, "/", n), func(b *testing.B) { evaluate(b, spec, batch.Slice(0, n)) })
		}
	}
}

// BenchmarkWindow shows that a step and its report cost the same whatever the window's length.
func BenchmarkWindow(b *testing.B) {
	const step = 1000
	d := clicks(-3.6)
	batch := d.batch(func(b *assay.Batch) { b.Weight = assay.Col(d.weight) })
	for _, steps := range []int{10, 100, 5000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			ev, err := assay.New(assay.Config{Metrics: []string{"auc:thresholds=4095,logloss"}, Window: &assay.Window{Steps: steps}})
			for from := 0; err == nil && (from < steps*step || b.Loop()); from += step {
				err = ev.Add(batch.Slice(from%rows, from%rows+step))
				if err == nil && from >= steps*step {
					_, err = ev.Report(b.Context())
				}
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}

// BenchmarkWindowValue is the step of a training loop that logs its AUC each time.
func BenchmarkWindowValue(b *testing.B) {
	const step = 256
	d := clicks(-3.6)
	batch := d.batch(func(*assay.Batch) {})
	ev, err := assay.New(assay.Config{Metrics: []string{"auc:thresholds=4095"}, Window: &assay.Window{Steps: 20}})
	b.ReportAllocs()
	for from := 0; err == nil && b.Loop(); from = (from + step) % (rows - step) {
		err = ev.Add(batch.Slice(from, from+step))
		if err == nil {
			_, err = ev.Report(b.Context())
		}
	}
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkLoop is a training loop's batches, which must allocate nothing.
func BenchmarkLoop(b *testing.B) {
	d := clicks(-3.6)
	monitors := monitor.New(assay.Config{})
	err := monitors.Register(monitor.Spec{Name: "m", Method: monitor.AUC, Label: "y", Target: "p", Phase: monitor.Join})
	window, windowErr := assay.New(assay.Config{Metrics: []string{"auc:thresholds=4095"}, Window: &assay.Window{Steps: 20}})
	if err != nil || windowErr != nil {
		b.Fatal(err, windowErr)
	}
	for _, n := range []int{256, 4096} {
		var batches []assay.Batch
		for from := 0; from < 1<<20; from += n {
			y := assay.Col(d.label[from : from+n]).Named("y")
			p := assay.Col(d.pred[from : from+n]).Named("p")
			batches = append(batches, assay.Batch{Label: y, Pred: []assay.Column{p}, Columns: []assay.Column{y, p}})
		}
		for name, add := range map[string]func(assay.Batch) error{"ctr": monitors.Add, "window": window.Add} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for i := 0; i < len(batches) || b.Loop(); i++ { // The first round warms up.
					if err := add(batches[i%len(batches)]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
