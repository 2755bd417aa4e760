package survey

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/filter"
)

func batch(label, score []float64) assay.Batch {
	return assay.Batch{Label: assay.Col(label), Pred: []assay.Column{assay.Col(score)}}
}

func grouped(b assay.Batch) assay.Batch {
	b.Group = assay.Col(make([]int, b.Len()))
	return b
}

func TestMetrics(t *testing.T) {
	const clicks = "auc,ap,ks,logloss,actual_ctr,predicted_ctr,copc"
	shares := []float64{.2, .9}
	margins := []float64{-3, 4}
	binary := batch([]float64{0, 1}, shares)
	positiveX, err := filter.Parse("x > 0")
	if err != nil {
		t.Fatal(err)
	}
	filtered := batch([]float64{7.5, 1}, shares)
	filtered.Columns = []assay.Column{assay.Col([]int{0, 1}).Named("x")}

	type batches = []assay.Batch
	for _, tc := range []struct {
		name          string
		config        assay.Config
		batches       batches
		specs, labels string
	}{
		{"no rows", assay.Config{}, nil, clicks, Binary},
		{"probabilities", assay.Config{}, batches{binary}, clicks, Binary},
		{"margins", assay.Config{}, batches{batch([]float64{0, 1}, margins)}, "auc,ap,ks", Binary},
		{"logits", assay.Config{Logits: true}, batches{batch([]float64{0, 1}, margins)}, clicks, Binary},
		{"groups", assay.Config{}, batches{grouped(binary)}, clicks + ",gauc,ndcg@10", Binary},
		{"signed groups", assay.Config{}, batches{grouped(batch([]float64{-1, 1}, margins))}, "auc,ap,ks,gauc", Binary},
		{"grades", assay.Config{}, batches{grouped(batch([]float64{0, 3}, margins))}, "ndcg@10,map@10,mrr", "relevance grades"},
		{"soft labels", assay.Config{}, batches{batch(shares, shares)}, "auc,logloss,rmse,mae", "probabilities"},
		{"a later batch", assay.Config{}, batches{binary, batch(margins, shares)}, "rmse,mae,r2", "real numbers"},
		{"ignored label", assay.Config{IgnoreLabel: "-100"}, batches{batch([]float64{-100, 1}, shares)}, clicks, Binary},
		{"filtered row", assay.Config{Where: positiveX}, batches{filtered}, clicks, Binary},
		{"three scores", assay.Config{Models: []assay.Model{{Columns: 3}}}, batches{binary}, "accuracy,f1,auc:multi=ovr,mlogloss", "classes"},
		{"two labels", assay.Config{LabelColumns: 2}, batches{binary}, "accuracy,f1,auc:multi=ovr", "several binary labels"},
		{"two targets", assay.Config{LabelColumns: 2}, batches{batch(shares, shares)}, "rmse,mae,r2", "several real numbers"},
		{"events", assay.Config{Event: "died"}, batches{binary}, "cindex", "survival times"},
	} {
		s := Survey{Config: tc.config}
		for _, b := range tc.batches {
			if err := s.Add(b); err != nil {
				t.Fatalf("%s: %v", tc.name, err)
			}
		}
		specs, labels := s.Metrics()
		if got := strings.Join(specs, ","); got != tc.specs || labels != tc.labels {
			t.Errorf("%s: got %s for %s, want %s for %s", tc.name, got, labels, tc.specs, tc.labels)
		}
	}
}
