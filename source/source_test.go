package source_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/text/encoding/unicode"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/source"
)

func save(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

var columns = source.Options{Label: []string{"label"}, Pred: []string{"pred"}, Group: "user"}

func evaluate(ctx context.Context, opt source.Options, paths ...string) (string, error) {
	ev, err := assay.New(assay.Config{Metrics: []string{"auc,gauc,ndcg@3"}})
	if err == nil {
		err = source.Read(ctx, paths, opt, ev.Add)
	}
	if err != nil {
		return "", err
	}
	report, err := ev.Report(ctx)
	return fmt.Sprint(report), err
}

type row struct {
	Label int32   `parquet:"label"`
	Pred  float32 `parquet:"pred"`
	User  int64   `parquet:"user"`
}

// tiedRows returns rows whose NDCG depends on their order, and the same as lines of CSV.
func tiedRows(n int) (rows []row, lines []string) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range n {
		r := row{int32(rng.IntN(2)), float32(rng.IntN(4)) / 4, int64(rng.IntN(500))}
		rows = append(rows, r)
		lines = append(lines, fmt.Sprintf("%d,%v,%d\n", r.Label, r.Pred, r.User))
	}
	return rows, lines
}

func asCSV(lines []string) string { return "label,pred,user\n" + strings.Join(lines, "") }

func asParquet(t testing.TB, rows []row) string {
	var buf bytes.Buffer
	if err := parquet.Write(&buf, rows, parquet.MaxRowsPerRowGroup(9000)); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

func TestFormatsFilesAndThreadsAgree(t *testing.T) {
	rows, lines := tiedRows(100_000)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asCSV(lines))
	if err != nil {
		t.Fatal(err)
	}
	opt := columns
	opt.Threads = 1
	want, err := evaluate(t.Context(), opt, save(t, "all.csv", asCSV(lines)))
	if err != nil {
		t.Fatal(err)
	}
	opt.Threads = 7
	for name, paths := range map[string][]string{
		"csv":     {save(t, "a.csv", asCSV(lines))},
		"bom":     {save(t, "a.csv", "\ufeff"+asCSV(lines))},
		"utf-16":  {save(t, "a.csv", utf16)},
		"parquet": {save(t, "no-extension", asParquet(t, rows))},
		"mixed": {save(t, "z.csv", asCSV(lines[:40_000])), save(t, "y.csv", asCSV(nil)), save(t, "x.parquet", asParquet(t, nil)),
			save(t, "w.parquet", asParquet(t, rows[40_000:]))},
	} {
		if got, err := evaluate(t.Context(), opt, paths...); got != want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, want)
		}
	}
}

func TestTheFirstErrorWins(t *testing.T) {
	_, lines := tiedRows(200_000)
	lines[3], lines[70_000] = "\n", "1,0.5,\"two\nlines\"\n"
	lines[70_005] = "1,oops,7\n"
	lines[70_009] = "1,2\n"
	lines[110_000] = "5,0.5,7\n"
	lines[150_000] = "\"\n"
	paths := []string{save(t, "a.csv", asCSV(lines)), save(t, "b.csv", "other\n")}
	for threads := 1; threads < 9; threads++ {
		opt := columns
		opt.Threads = threads
		_, err := evaluate(t.Context(), opt, paths...)
		if err == nil || !strings.Contains(err.Error(), `a.csv:70008: column "pred": score "oops"`) {
			t.Errorf("%d threads: got %v", threads, err)
		}
	}
}

func TestReadStopsWhenCancelled(t *testing.T) {
	_, lines := tiedRows(200_000)
	ctx, cancel := context.WithCancel(t.Context())
	batches := 0
	err := source.Read(ctx, []string{save(t, "a.csv", asCSV(lines))}, columns, func(assay.Batch) error {
		batches++
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || batches != 1 {
		t.Errorf("got %v after %d batches, want cancellation after 1", err, batches)
	}
}

func TestJoinedScoresAreNotRounded(t *testing.T) {
	opt := source.Options{Label: []string{"label"}, Pred: []string{"pred"}, PredFiles: []string{save(t, "p.npy", npyOf("'<i8'", "2,", int64(1<<53), int64(1<<53+1)))}}
	got := dump(t, opt, save(t, "a.csv", "label\n1\n0\n"))
	if !strings.Contains(got, `p.npy:2: column "pred": "9007199254740993" is not a number that a float64 holds`) {
		t.Errorf("got %s", got)
	}
}
