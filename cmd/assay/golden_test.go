package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/testrows"
)

type goldenReport struct {
	Rows    int
	Results []struct {
		Name, Metric, Model string
		Slice               map[string]string
		Value               *float64
	}
}

// Every release must open the states in testdata/states, so they are never
// rewritten. Each lies beside the report of the run that saved it.
func TestGoldenStates(t *testing.T) {
	states, _ := filepath.Glob("testdata/states/*.assay")
	if len(states) == 0 {
		t.Fatal("there are no golden states")
	}
	for _, path := range states {
		var got, want goldenReport
		out, err := exec.Command("assay", "merge", path, "--format", "json").Output()
		saved, _ := os.ReadFile(strings.TrimSuffix(path, ".assay") + ".json")
		if err != nil || json.Unmarshal(out, &got) != nil || json.NewDecoder(bytes.NewReader(saved)).Decode(&want) != nil ||
			got.Rows != want.Rows || len(got.Results) != len(want.Results) {
			t.Fatalf("%s does not open as it did: %v", path, err)
		}
		for i, w := range want.Results {
			g := got.Results[i]
			if g.Name+g.Metric+g.Model != w.Name+w.Metric+w.Model || len(g.Slice) != len(w.Slice) ||
				(g.Value == nil) != (w.Value == nil) || w.Value != nil && !testrows.Close(*g.Value, *w.Value) {
				t.Errorf("%s: result %d, %s, has changed", path, i, w.Metric)
			}
		}
	}
}

// A state of version 1 merges with today's of the same flags, unless the reading of its columns has been corrected since.
func TestOldStatesMergeWithNew(t *testing.T) {
	const corrected = "evaluated again"
	for name, tc := range map[string]struct{ flags, refusal string }{
		"v1-positive": {"-m auc,f1,gauc --group user --label word --positive yes --pred p_no,p_yes", ""},
		"v1-tags":     {"-m accuracy,auc:multi=ovr --label y0,y1 --pred p_no,p_yes --missing skip", ""},
		"v1-sklearn":  {"-m accuracy,f1_macro,log_loss --like sklearn --label y0 --pred p_no,p_yes", ""},
		"v1-logits":   {"-m auc,logloss --logits --label y0 --pred p_no,p_yes", corrected},
		"v1-subset":   {"-m accuracy --like sklearn --label y0,y1 --pred p_no,p_yes --missing skip", corrected},
	} {
		old := "testdata/states/" + name + ".assay"
		fresh := t.TempDir() + "/fresh.assay"
		both := t.TempDir() + "/both.assay"
		if _, err := inProcess(t, strings.Fields("eval testdata/states/rows.csv --save "+fresh+" "+tc.flags)...); err != nil {
			t.Fatal(err)
		}
		alone, err := inProcess(t, "merge", old, "--save", both)
		if err != nil || strings.Contains(alone, "format version 1") != (tc.refusal != "") {
			t.Errorf("%s: got %s, %v", name, alone, err)
		}
		// Saved again, it has an identity, and is read as before.
		if again, err := inProcess(t, "merge", both); err != nil || again != alone {
			t.Errorf("%s, saved again: got %s, %v", name, again, err)
		}
		merged, err := inProcess(t, "merge", old, fresh)
		if tc.refusal == "" && (err != nil || !strings.Contains(merged, "\n12 rows")) || tc.refusal != "" && (err == nil || !strings.Contains(err.Error(), tc.refusal)) {
			t.Errorf("%s with a new state: got %s, %v", name, merged, err)
		}
	}
}
