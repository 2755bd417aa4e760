package source_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/source"
	"github.com/parquet-go/parquet-go"
)

type loggedRow struct {
	Label int32     `parquet:"label"`
	Pred  float32   `parquet:"pred"`
	At    time.Time `parquet:"at,timestamp(millisecond)"`
	Site  string    `parquet:"site,dict"`
	Hash  uint64    `parquet:"hash"`
	Cents int64     `parquet:"price,decimal(2:12)"`
	Age   *int32    `parquet:"age,optional"`
}

const groupRows = 5000

// loggedDays returns a file with a row group for each of four days. The last has missing ages.
func loggedDays(t *testing.T) string {
	var rows []loggedRow
	for i := range 4 * groupRows {
		day := i / groupRows
		r := loggedRow{
			Label: int32(i % 2), Pred: float32(i%7) / 7,
			At:   time.Date(2026, 1, 1+day, 0, 0, i%groupRows, 0, time.UTC),
			Site: fmt.Sprint([]string{"a", "b", "c", "é"}[day], i%3),
			Hash: uint64(day)<<62 + uint64(i), Cents: int64(i - groupRows),
		}
		if day < 3 || i%2 == 0 {
			r.Age = new(int32(day))
		}
		rows = append(rows, r)
	}
	var buf bytes.Buffer
	if err := parquet.Write(&buf, rows, parquet.MaxRowsPerRowGroup(groupRows)); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

// checkSkipping holds that telling Read of a filter changes no outcome, and leaves it some number of rows to read.
func checkSkipping(t *testing.T, path, expr string, wantRead int64) {
	t.Helper()
	where, err := filter.Parse(expr)
	if err != nil {
		t.Fatal(err)
	}
	var read atomic.Int64
	outcome := func(told assay.Filter) string {
		ev, err := assay.New(assay.Config{Metrics: []string{"auc,count"}, Where: where})
		if err != nil {
			t.Fatal(err)
		}
		read.Store(0)
		opt := source.Options{Label: []string{"label"}, Pred: []string{"pred"}, Columns: where.Columns(), Where: told, Threads: 1}
		err = source.Read(t.Context(), []string{path}, opt, func(b assay.Batch) error {
			read.Add(int64(b.Len()))
			return ev.Add(b)
		})
		report, _ := ev.Report(t.Context())
		return fmt.Sprint(report, err)
	}
	want := outcome(nil)
	if got := outcome(where); got != want || read.Load() != wantRead {
		t.Errorf("%s: read %d rows, want %d; got %s\nwant %s", expr, read.Load(), wantRead, got, want)
	}
}

func TestRowGroupsAreSkippedByTheirStatistics(t *testing.T) {
	const first = 4096 // rows of the input are always read
	path := save(t, "log.parquet", loggedDays(t))
	for expr, read := range map[string]int64{
		"at < '2026-01-02'":                groupRows,
		"at >= '2026-01-04'":               first + groupRows,
		"at > '2027-01-01'":                first,
		"site > 'z'":                       first + groupRows,
		"site in ('b1', 'bb')":             first + groupRows,
		"hash >= 9223372036854775808":      first + 2*groupRows,
		"price < 0 or price == 149.99":     2 * groupRows,
		"age == 0":                         2 * groupRows,
		"age is null":                      first + groupRows,
		"age == 0 and at < '2026-01-04'":   groupRows,
		"pred > 2":                         4 * groupRows,
		"pred > 0.5 and at < '2026-01-02'": groupRows,
		"site > 1 and at > '2027-01-01'":   groupRows, // and is refused
	} {
		checkSkipping(t, path, expr, read)
	}
}

func TestFoldersAreSkippedByTheirNames(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"day=2026-01-01/n=1/part.csv":                 "label,pred\n1,0.5\n",
		"day=2026-01-02/n=2/part.csv":                 "label,pred\n1,0.5\n0,0.1\n",
		"day=2026-01-03/n=3/part.csv":                 "label,pred,n\n1,0.5,9\n0,0.1,3\n0,0.6,9\n0,0.1,3\n",
		"day=2026-01-04/n=4/part.parquet":             loggedDays(t),
		"day=__HIVE_DEFAULT_PARTITION__/n=5/part.csv": "label,pred\n" + strings.Repeat("1,0.5\n", 8),
	} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for expr, read := range map[string]int64{
		"day == '2026-01-02'":          1 + 2 + 8,
		"day is null":                  1 + 8,
		"n == 9":                       1 + 4,
		"n < 5 and day > '2026-01-03'": 1 + 4 + 4*groupRows, // A file's own column may hold what is no number.
	} {
		checkSkipping(t, root, expr, read)
	}
}
