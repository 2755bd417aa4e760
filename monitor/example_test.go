package monitor_test

import (
	"context"
	"log"
	"os"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/monitor"
	"github.com/assay-eval/assay/render"
)

// A training loop feeds every batch to the registry. After each pass it logs and
// resets that phase's monitors, and flips the phase.
func Example_trainingLoop() {
	registry := monitor.New(assay.Config{})
	err := registry.Register(
		monitor.Spec{Name: "join", Phase: monitor.Join, Method: monitor.AUC, Label: "click", Target: "ctr"},
		monitor.Spec{Name: "users", Phase: monitor.Update, Method: monitor.WuAUC, Label: "click", Target: "ctr", UID: "user"},
	)
	if err != nil {
		log.Fatal(err)
	}
	for range 2 { // passes
		for range 10 { // batches
			err := registry.Add(assay.Batch{Columns: []assay.Column{
				assay.Col([]int64{1, 0, 1, 0}).Named("click"),
				assay.Col([]float32{0.75, 0.5, 0.25, 0.125}).Named("ctr"),
				assay.Col([]uint64{7, 7, 8, 8}).Named("user"),
			}})
			if err != nil {
				log.Fatal(err)
			}
		}
		for _, name := range registry.Names(registry.Phase()) {
			report, err := registry.ReadAndReset(context.Background(), name)
			if err == nil {
				err = render.Paddle(os.Stdout, report)
			}
			if err != nil {
				log.Fatal(err)
			}
		}
		registry.FlipPhase()
	}
	// Output:
	// join: AUC=0.750000 BUCKET_ERROR=0.000000 MAE=0.406250 RMSE=0.471865 Actual CTR=0.500000 Predicted CTR=0.406250 COPC=1.230769 INS Count=40
	// users: User Count=2 INS Count=40 UAUC=1.000000 WUAUC=1.000000
}
