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
