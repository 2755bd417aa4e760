package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

// inProcess runs the command, and turns a panic into the error that a user would see.
func inProcess(t *testing.T, args ...string) (stdout string, err error) {
	t.Helper()
	defer pendingSave.Store(nil) // The command expects its process to end.
	var out bytes.Buffer
	cmd := newRoot()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(new(bytes.Buffer))
	err = parallel.Guard(func() error { return cmd.ExecuteContext(t.Context()) })
	return out.String(), err
}

// everyKindOfColumn returns a table with three columns of each kind, named as in bin0, bin1 and bin2.
func everyKindOfColumn(rng *rand.Rand, rows int) []byte {
	kinds := []struct {
		name   string
		values []string
	}{
		{"bin", []string{"0", "1"}}, {"sign", []string{"-1", "1"}}, {"class", []string{"0", "1", "2"}}, {"text", []string{"0", "cat", "dog"}},
		{"gaps", []string{"0", "1", "", "NA"}}, {"pad", []string{"0", "1", "-100"}}, {"prob", []string{"0.1", "0.5", "0.75", "1"}},
		{"real", []string{"-2.5", "0", "3", "40"}}, {"wild", []string{"inf", "-inf", "0.5"}}, {"none", []string{""}},
	}
	var text bytes.Buffer
	for row := -1; row < rows; row++ {
		for _, kind := range kinds {
			for i := range 3 {
				if row < 0 {
					fmt.Fprint(&text, kind.name, i, ",")
				} else {
					fmt.Fprint(&text, testrows.Pick(rng, kind.values...), ",")
				}
			}
		}
		fmt.Fprintln(&text, "id", row/4)
	}
	return bytes.Replace(text.Bytes(), []byte("id -1"), []byte("id"), 1)
}

func drawArgs(rng *rand.Rand) []string {
	columns := func(n int, kinds ...string) string {
		kind := testrows.Pick(rng, kinds...)
		return strings.Join([]string{kind + "0", kind + "1", kind + "2"}[:n], ",")
	}
	labels, scores := testrows.Pick(rng, 1, 1, 1, 2, 3), 1+rng.IntN(3)
	if labels > 1 && rng.IntN(8) > 0 {
		scores = labels
	}
	scoreKinds := []string{"prob", "prob", "prob", "real", "bin", "class", "text", "wild", "gaps"}
	args := []string{"--label", columns(labels, "bin", "bin", "bin", "sign", "class", "text", "gaps", "pad", "prob", "real", "none"), "--pred", columns(scores, scoreKinds...)}
	for range rng.IntN(3) {
		args = append(args, "-m", testrows.Pick(rng, testrows.Specs(testrows.Pick(rng, metric.All()...))...))
	}
	for _, flag := range []struct {
		oneIn   int
		choices []string
	}{
		{2, []string{"--group id", "--group id", "--group gaps0"}}, {2, []string{"--missing skip"}}, {8, []string{"--weight prob1", "--weight gaps1"}},
		{4, []string{"--pred-is class", "--pred-is rank"}}, {6, []string{"--positive 0", "--positive 1", "--positive cat"}},
		{10, []string{"--classes 0,1", "--classes 1,0", "--classes 0,1,2", "--classes 0,cat,dog"}}, {5, []string{"--ignore-label -100", "--ignore-label 0", "--ignore-label NA"}},
		{8, []string{"--logits"}}, {12, []string{"--negative-rate 0.5", "--train-negative-rate 0.5"}}, {25, []string{"--event bin2", "--event gaps2"}},
		{5, []string{"--like sklearn", "--like xgboost", "--like paddle"}}, {5, []string{"--by class2", "--where class2>0", "--where class2>5"}},
		{10, []string{"--pred " + columns(1+rng.IntN(3), "prob", "real")}}, {10, []string{"--format html"}},
		{3, []string{"--ci --replicates 3", "--step-rows 5 --window 2", "--memory 1KiB", "--device auto"}},
	} {
		if rng.IntN(flag.oneIn) == 0 {
			args = append(args, strings.Fields(testrows.Pick(rng, flag.choices...))...)
		}
	}
	return args
}

// Any shapes of labels and scores, under any flags, give values or a refusal. What gives values can be saved and read back.
func TestNoCombinationIsAnInternalError(t *testing.T) {
	dir, answered, trials := t.TempDir(), 0, 4000
	if testing.Short() {
		trials = 500
	}
	state := filepath.Join(dir, "saved.assay")
	internal := regexp.MustCompile(`internal error|runtime error|%!`)
	for seed := range uint64(trials) {
		rng := rand.New(rand.NewPCG(seed, 15))
		file := write(t, filepath.Join(dir, "rows.csv"), everyKindOfColumn(rng, testrows.Pick(rng, 0, 1, 24, 24, 24)))
		args := append([]string{"eval", file}, drawArgs(rng)...)
		out, err := inProcess(t, args...)
		if err != nil && internal.MatchString(err.Error()) || err == nil && !strings.Contains(out, "<html") && internal.MatchString(out) {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
		if err != nil {
			continue
		}
		answered++
		if _, err := inProcess(t, append(args, "--save", state)...); err != nil {
			continue // Intervals cannot be saved.
		}
		if _, err := inProcess(t, "merge", state); err != nil {
			t.Fatalf("%v: the state does not open: %v", args, err)
		}
	}
	if answered < trials/6 {
		t.Errorf("only %d of %d combinations had values, too few to have tested much", answered, trials)
	}
}
