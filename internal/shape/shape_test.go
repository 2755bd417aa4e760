package shape

import (
	"fmt"
	"testing"

	"github.com/assay-eval/assay"
)

func TestFit(t *testing.T) {
	var cfg assay.Config
	Fit(&cfg, []Model{{"named", []string{"cat", "dog"}}, {"list", []string{"p"}}}, []int{1}, []int{1, 1, 2})
	got := fmt.Sprintf("%v %q %q", cfg.Models, cfg.ScoreNames, cfg.Classes)
	if want := `[{named 2} {list 2}] ["cat" "dog" "" ""] ["cat" "dog"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestProvisionalShapesAreAccepted(t *testing.T) {
	for _, spec := range []string{"auc", "auc:column=4", "f1:class=3", "lrap", "f1:average=samples"} {
		cfg, err := Provisional(assay.Config{Metrics: []string{spec}, Models: []assay.Model{{Name: "a"}, {Name: "b"}}})
		if err == nil {
			_, err = assay.New(cfg)
		}
		if err != nil {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestRefitKeepsTheSteps(t *testing.T) {
	empty, err := assay.New(assay.Config{Metrics: []string{"accuracy"}, Window: &assay.Window{Steps: 3}})
	if err != nil {
		t.Fatal(err)
	}
	empty.EndStep()
	ev, err := Refit(empty, &assay.Config{Models: []assay.Model{{Name: "p", Columns: 5}}})
	if err != nil || ev.Steps() != 1 || ev.Config().Models[0].Columns != 5 {
		t.Errorf("got %v, %v", ev, err)
	}
}
