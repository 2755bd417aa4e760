package assay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
)

func ExampleEvaluate() {
	report, err := assay.Evaluate(context.Background(), assay.Config{Metrics: []string{"auc", "gauc"}}, assay.Batch{
		Label: assay.Col([]int8{1, 0, 1, 0}),
		Pred:  []assay.Column{assay.Col([]float32{0.9, 0.6, 0.4, 0.1})},
		Group: assay.Col([]string{"a", "a", "b", "b"}),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range report.Results {
		fmt.Println(r.Metric, r.Value)
	}
	// Output:
	// auc 0.75
	// gauc 1
}

// Each worker here holds one class and has no AUC of its own. Together they do.
func ExampleEvaluator_Merge() {
	worker := func(label bool, scores ...float64) *assay.Evaluator {
		ev, err := assay.New(assay.Config{Metrics: []string{"auc"}})
		if err != nil {
			log.Fatal(err)
		}
		if err := ev.Add(assay.Batch{Label: assay.Col([]bool{label, label}), Pred: []assay.Column{assay.Col(scores)}}); err != nil {
			log.Fatal(err)
		}
		return ev
	}
	all := worker(true, 0.9, 0.4)
	if err := all.Merge(worker(false, 0.6, 0.1)); err != nil {
		log.Fatal(err)
	}
	report, err := all.Report(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Value("auc"))
	// Output: 0.75 true
}

// A custom metric is defined as the built-in ones are, and shares their states.
func Example_customMetric() {
	gini := metric.Def{
		Name:   "gini",
		Better: metric.Higher,
		Needs:  metric.Needs{Label: metric.Binary, Score: metric.Ordered},
		Read:   metric.OverPairs(func(p metric.Pairs) float64 { return (2*p.Right+p.Tied)/p.All - 1 }),
	}
	report, err := assay.Evaluate(context.Background(), assay.Config{Metrics: []string{"gini"}, Custom: []metric.Def{gini}}, assay.Batch{
		Label: assay.Col([]int{1, 0, 1, 0}),
		Pred:  []assay.Column{assay.Col([]float64{0.9, 0.6, 0.4, 0.1})},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Value("gini"))
	// Output: 0.5 true
}
