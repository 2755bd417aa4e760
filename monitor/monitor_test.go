package monitor_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/monitor"
)

const file = `
runner: {epochs: 3}
monitors:
  - {name: all, method: AucCalculator, label: y, target: a, phase: JOINING, bucket_size: 1_000, other: [1]}
  - {name: join_mask, method: MaskAucCalculator, label: y, target: a, mask: m, phase: UPDATING}
  - {name: slot, method: CmatchRankAucCalculator, label: y, target: a, cmatch_var: c, cmatch_group: 222_0, phase: JOINING}
  - {name: any_rank, method: CmatchRankAucCalculator, label: y, target: a, cmatch_var: c, cmatch_group: 222_9, ignore_rank: True, phase: JOINING}
  - {name: both, method: CmatchRankMaskAucCalculator, label: y, target: a, cmatch_var: c, cmatch_group: 222_1 223_0, mask: m, phase: JOINING}
  - {name: tasks, method: MultiTaskAucCalculator, label: y, target: b a a, cmatch_var: c, cmatch_group: 223_0 222_1 223_0, phase: JOINING}
  - {name: users, method: WuAucCalculator, label: y, target: a, uid: u, phase: JOINING}
`

func load(t *testing.T, base assay.Config) *monitor.Registry {
	t.Helper()
	specs, err := monitor.ReadSpecs(strings.NewReader(file))
	r := monitor.New(base)
	if err != nil || r.Register(specs...) != nil {
		t.Fatal(err)
	}
	return r
}

// rows has scores whose sum tells which rows were taken, and from which column.
func rows(replace ...assay.Column) assay.Batch {
	return assay.Batch{Columns: append(replace,
		assay.Col([]int8{0, 1, 0, 1}).Named("y"),
		assay.Col([]float32{1. / 256, 2. / 256, 4. / 256, 8. / 256}).Named("a"),
		assay.Col([]float32{16. / 256, 32. / 256, 64. / 256, 128. / 256}).Named("b"),
		assay.Col([]float64{0, -1, 0.5, 0}).Named("m"),
		assay.Col([]uint64{222, 222<<32 | 0xab01, 223, 222 << 32}).Named("c"),
		assay.Col([]string{"u", "u", "v", "w"}).Named("u"))}
}

func value(t *testing.T, r *monitor.Registry, name, metric string) float64 {
	t.Helper()
	report, err := r.Read(t.Context(), name)
	if err != nil || report.Results[0].Name != name {
		t.Fatal(err)
	}
	v, _ := report.Value(metric)
	return v
}

func TestMethodsAndPhases(t *testing.T) {
	r := load(t, assay.Config{})
	err := r.Add(rows())
	if err != nil || r.Phase() != monitor.Join || value(t, r, "join_mask", "count") != 0 {
		t.Fatalf("the registry must start in Join and feed only that phase: %v", err)
	}
	r.FlipPhase()
	if err := r.Add(rows()); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{"all": 15, "join_mask": 6, "slot": 9, "any_rank": 11, "both": 6, "tasks": 66} {
		if got := 256 * value(t, r, name, "predicted_ctr") * value(t, r, name, "count"); got != want {
			t.Errorf("%s took scores that add up to %v, want %v", name, got, want)
		}
	}
	if value(t, r, "users", "wuauc") != 1 || value(t, r, "all", "auc:bins=1000") != .75 {
		t.Error("users or all has the wrong AUC")
	}
	got := fmt.Sprint(r.Names(monitor.Update), r.Names()[:3], len(r.Names(monitor.Join)))
	if got != "[join_mask] [all join_mask slot] 6" {
		t.Errorf("names are %s", got)
	}
	if _, err := r.Read(t.Context(), "task"); err == nil || !strings.Contains(err.Error(), `did you mean "tasks"?`) {
		t.Errorf("got %v", err)
	}
	fresh := monitor.Spec{Name: "new", Method: monitor.AUC, Label: "y", Target: "a"}
	if err := r.Register(fresh, fresh); err == nil || slices.Contains(r.Names(), "new") {
		t.Errorf("a name given twice: %v, and names %v", err, r.Names())
	}
}

func TestARefusedBatchReachesNoMonitor(t *testing.T) {
	for want, bad := range map[string]assay.Column{
		`row 3: column "b": score 2`:                           assay.Col([]int{2, 2, 2, 2}).Named("b"),
		`row 2: column "m": the value that chooses rows`:       assay.Col([]string{"", "", "1", "1"}).Named("m"),
		`row 4: column "c": the value that chooses rows`:       assay.Col([]float64{1, 1, 1, 1.5}).Named("c"),
		`monitor "both": the batch's columns differ in length`: assay.Col([]int{1}).Named("m"),
	} {
		r := load(t, assay.Config{})
		err := r.Add(rows(bad))
		if err == nil || !strings.HasPrefix(err.Error(), want) || value(t, r, "all", "count") != 0 {
			t.Errorf("got %v, want %s and no rows taken", err, want)
		}
	}
	r := load(t, assay.Config{SkipMissing: true})
	err := r.Add(rows(assay.Col([]string{"", "", "1", "1"}).Named("m")))
	if err != nil || value(t, r, "both", "count") != 1 {
		t.Errorf("skipping a missing mask: %v", err)
	}
}

func TestWindowsStepWithEachAdd(t *testing.T) {
	r := load(t, assay.Config{Window: &assay.Window{Steps: 2}})
	for range 5 {
		if err := r.Add(rows()); err != nil {
			t.Fatal(err)
		}
	}
	if got := value(t, r, "tasks", "count"); got != 4 {
		t.Errorf("two steps hold %v rows, want 4", got)
	}
}

func TestEveryRowIsInOneResetReport(t *testing.T) {
	const feeders, batches = 4, 200
	r := load(t, assay.Config{})
	var wg sync.WaitGroup
	for range feeders {
		wg.Go(func() {
			for range batches {
				if err := r.Add(rows()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	var seen int64
	for i := range 50 {
		value(t, r, "users", "uauc")
		if i == 49 {
			wg.Wait()
		}
		report, err := r.ReadAndReset(t.Context(), "all")
		if err != nil {
			t.Fatal(err)
		}
		seen += report.Rows
	}
	if seen != 4*feeders*batches || value(t, r, "all", "count") != 0 {
		t.Errorf("the reports hold %d rows, want %d", seen, 4*feeders*batches)
	}
}

func TestLoadRefuses(t *testing.T) {
	for want, edit := range map[string][2]string{
		`line 4: monitor "all": there is no method "AUCCalculator"; did you mean "AucCalculator"?`: {" AucC", " AUCC"},
		`line 6: monitor "all" is given twice`:                                                     {"name: slot", "name: all"},
		`"join_mask": mask is missing`:                                                             {"mask: m, ", ""},
		`"users": uid is missing`:                                                                  {"uid: u", "uid: "},
		`cannot hold "222"; write 222_0`:                                                           {"222_0", "222"},
		`cannot hold "222_256"`:                                                                    {"222_0", "222_256"},
		"target lists 2 columns and cmatch_group":                                                  {"b a a", "b a"},
		`bucket_size cannot be "0"`:                                                                {"1_000", "0"},
		"there are no monitors":                                                                    {"monitors", "monitor"},
		"correct the YAML":                                                                         {"label: y", "label: [y]"},
	} {
		_, err := monitor.ReadSpecs(strings.NewReader(strings.Replace(file, edit[0], edit[1], 1)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

// twice is a Collective of two workers that hold the same rows.
type twice struct{}

func (twice) AllGather(_ context.Context, data []byte) ([][]byte, error) {
	return [][]byte{data, data}, nil
}

func TestRegistriesSaveMergeAndReduce(t *testing.T) {
	r := load(t, assay.Config{SkipMissing: true})
	if err := r.Add(rows()); err != nil {
		t.Fatal(err)
	}
	r.FlipPhase()
	all, err := assay.AllReduce(t.Context(), twice{}, r)
	if err != nil || all.Add(rows()) != nil || all.Merge(r) != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(value(t, all, "tasks", "count"), value(t, all, "join_mask", "count"), value(t, r, "tasks", "count"))
	if got != "6 2 2" {
		t.Errorf("the counts are %s, want 6 2 2", got)
	}
	signed := load(t, assay.Config{SkipMissing: true})
	signed.FlipPhase()
	if err := signed.Add(rows(assay.Col([]int{-1, 1, -1, 1}).Named("y"))); err != nil {
		t.Fatal(err)
	}
	if err := signed.Merge(all); err == nil || value(t, signed, "all", "count") != 0 {
		t.Errorf("a merge that one monitor refuses must change none: %v", err)
	}
}

func TestFeedingAllocatesNothing(t *testing.T) {
	r := monitor.New(assay.Config{})
	b := assay.Batch{Columns: []assay.Column{assay.Col(make([]int64, 256)).Named("y"), assay.Col(make([]float32, 256)).Named("p")}}
	err := r.Register(monitor.Spec{Name: "m", Method: monitor.AUC, Label: "y", Target: "p", Phase: monitor.Join, BucketSize: 100})
	n := testing.AllocsPerRun(100, func() { err = errors.Join(err, r.Add(b)) })
	if err != nil || n > 0 && !testing.Short() { // The race detector empties pools.
		t.Errorf("a batch allocates %v times; error %v", n, err)
	}
}

func TestLoadedRegistryGoesOn(t *testing.T) {
	r, file := load(t, assay.Config{}), new(bytes.Buffer)
	if err := r.Add(rows()); err != nil {
		t.Fatal(err)
	}
	r.FlipPhase()
	if _, err := r.WriteTo(file); err != nil {
		t.Fatal(err)
	}
	loaded, err := monitor.Load(file)
	if err != nil || loaded.Phase() != monitor.Update || loaded.Add(rows()) != nil {
		t.Fatal(err)
	}
	all, masked := value(t, loaded, "all", "count"), value(t, loaded, "join_mask", "count")
	if all != 4 || masked != 2 {
		t.Errorf("counts are %v and %v, want 4 and 2", all, masked)
	}
}

func TestPackedSlotsAsText(t *testing.T) {
	r := load(t, assay.Config{})
	err := r.Add(rows(assay.Col([]string{"222", fmt.Sprint(222<<32 | 0xab01), "223.0", "-222"}).Named("c")))
	if err != nil {
		t.Fatal(err)
	}
	slot, tasks := value(t, r, "slot", "count"), value(t, r, "tasks", "count")
	if slot != 1 || tasks != 2 {
		t.Errorf("the counts are %v and %v, want 1 and 2", slot, tasks)
	}
}

func TestOnlyTheSameMonitorsMerge(t *testing.T) {
	of := func(targets ...string) *monitor.Registry {
		r := monitor.New(assay.Config{})
		for i, target := range targets {
			err := r.Register(monitor.Spec{Name: fmt.Sprint("m", i), Method: monitor.AUC, Label: "y", Target: target})
			if err != nil {
				t.Fatal(err)
			}
		}
		return r
	}
	r := of("a", "b")
	for want, other := range map[string]*monitor.Registry{"2 here and 1 there": of("a"), "number 2 is": of("a", "c"), "with itself": r, "with nil": nil} {
		err := r.Merge(other)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
