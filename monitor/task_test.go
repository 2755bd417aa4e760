package monitor_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/monitor"
)

const taskFile = `
tasks:
  - {name: all, label: y, pred: a, metrics: sum}
  - &second {name: masked, label: y, pred: {first: a, second: b}, where: m != 0, metrics: [sum]}
  - {<<: *second, name: weighed, pred: [b], weight: a, where: null}
`

func loadTasks(t *testing.T, base assay.Config) *monitor.Registry {
	t.Helper()
	file, err := monitor.ReadFile(strings.NewReader(taskFile))
	r := monitor.New(base)
	if err := errors.Join(err, r.RegisterTasks(file.Tasks...)); err != nil {
		t.Fatal(err)
	}
	return r
}

// taskTotals lists each task's totals of its scores, in 256ths.
func taskTotals(t *testing.T, r *monitor.Registry) (text string) {
	t.Helper()
	for _, name := range r.Names() {
		report, err := r.Read(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		for _, res := range report.Results {
			text += fmt.Sprintf("%s/%s=%.4g ", res.Name, res.Model, 256*res.Details["total"].(float64))
		}
	}
	return text
}

func TestEachTaskTakesItsOwnColumnsAndRowsInBothPhases(t *testing.T) {
	r := loadTasks(t, assay.Config{})
	r.FlipPhase()
	if err := r.Add(rows()); err != nil {
		t.Fatal(err)
	}
	if got, want := taskTotals(t, r), "all/a=15 masked/first=6 masked/second=96 weighed/b=5.312 "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASavedRegistryKeepsItsBase(t *testing.T) {
	where, _ := filter.Parse("y == 1")
	r := loadTasks(t, assay.Config{Where: where})
	var file bytes.Buffer
	_, err := r.WriteTo(&file)
	loaded, loadErr := monitor.Load(&file)
	if err := errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	later := monitor.Task{Name: "later", Label: []string{"y"}, Pred: []monitor.Model{{Name: "a", Columns: []string{"a"}}}, Metrics: []string{"sum"}}
	if err := errors.Join(r.Add(rows()), loaded.Merge(r), loaded.RegisterTasks(later), loaded.Add(rows())); err != nil {
		t.Fatal(err)
	}
	if got, want := taskTotals(t, loaded), "all/a=20 masked/first=4 masked/second=64 weighed/b=8.5 later/a=10 "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := loaded.Merge(r); err == nil {
		t.Error("registries with unlike tasks were merged")
	}
}

func TestATaskTakesTheLengthOfItsFirstLists(t *testing.T) {
	withList := func(length int) assay.Batch {
		var elements []assay.Column
		for i := range length {
			elements = append(elements, assay.Col([]float64{1, 0, 0, 0}).Named(fmt.Sprintf("p[%d]", i)))
		}
		return rows(elements...)
	}
	r := monitor.New(assay.Config{})
	task := monitor.Task{Name: "t", Label: []string{"y"}, Pred: []monitor.Model{{Name: "p", Columns: []string{"p"}}}, Metrics: []string{"sum"}}
	errs := []error{r.RegisterTasks(task), nil, nil, nil}
	var wg sync.WaitGroup
	for i := 1; i < len(errs); i++ {
		wg.Go(func() { errs[i] = r.Add(withList(3)) })
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	if err := r.Add(withList(4)); err == nil || !strings.Contains(err.Error(), "another length") {
		t.Errorf("a longer list gave %v", err)
	}
	if got, want := taskTotals(t, r), "t/p=2304 "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFaultsOfATaskFile(t *testing.T) {
	const start = "tasks:\n- name: a\n  label: y\n  pred: p\n"
	const whole = start + "  metrics: auc\n"
	for text, want := range map[string]string{
		start:                             `line 2: task "a": metrics is missing`,
		start + "  metric: auc":           `line 5: task "a": there is no key "metric"; did you mean "metrics"?`,
		whole + "  logits: maybe":         `line 6: task "a": logits cannot be that; give true or false`,
		whole + "  negative-rate: 0":      `negative-rate cannot be that; give a share above 0`,
		whole + "  missing: drop":         `give error or skip`,
		whole + "  label: z":              `has each key once`,
		whole + whole[len("tasks:\n"):]:   `line 6: task "a" is given twice`,
		"tasks: {name: a}":                `tasks is not a list`,
		"tasks: [{name: 'a:b'}]":          `a gate could not name it`,
		"tasks: [{name: a, pred: [[p]]}]": `pred cannot be that`,
		"epochs: 3":                       `there are no monitors and no tasks`,
	} {
		_, err := monitor.ReadFile(strings.NewReader(text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestATrainersOwnTasksAreIgnored(t *testing.T) {
	for _, own := range []string{"tasks: 3", "tasks: [ctr, cvr]", "tasks: [{name: ctr, loss: log}]"} {
		got, err := monitor.ReadFile(strings.NewReader(file + own))
		if err != nil || len(got.Monitors) != 7 || got.Tasks != nil {
			t.Errorf("%s: got %+v, %v", own, got, err)
		}
	}
}
