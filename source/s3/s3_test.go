package s3_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/replace"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/internal/testfiles"
	"github.com/assay-eval/assay/internal/teststore"
	"github.com/assay-eval/assay/source"
	_ "github.com/assay-eval/assay/source/s3"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %q", err, text)
	}
	if strings.Contains(err.Error(), teststore.KeyID) || strings.Contains(err.Error(), "secret+key") {
		t.Errorf("%q holds a key", err)
	}
}

// sum returns that of the column pred, in the rows that a filter keeps.
func sum(t *testing.T, path, where string, memory *assay.Memory) (float64, error) {
	t.Helper()
	cfg := assay.Config{Metrics: []string{"sum"}}
	opt := source.Options{Pred: []string{"pred"}, Memory: memory, Threads: 3}
	if where != "" {
		parsed, err := filter.Parse(where)
		must(t, err)
		cfg.Where, opt.Where, opt.Columns = parsed, parsed, parsed.Columns()
	}
	ev, err := assay.New(cfg)
	must(t, err)
	if err := source.Read(t.Context(), []string{path}, opt, ev.Add); err != nil {
		return 0, err
	}
	report, err := ev.Report(t.Context())
	must(t, err)
	return math.Round(report.Results[0].Value * float64(report.Rows)), nil // Paddle's sum is a mean.
}

func wantSum(t *testing.T, path, where string, memory *assay.Memory, want float64) {
	t.Helper()
	got, err := sum(t, path, where, memory)
	if err != nil || got != want {
		t.Errorf("%s where %q: the sum is %v, %v, want %v", path, where, got, err, want)
	}
}

type row struct {
	Group int64    `parquet:"group"`
	Pred  float64  `parquet:"pred"`
	Noise [24]byte `parquet:"noise"`
}

// parquetFile has 8 bytes a row of pred, in 40. Each row's is its group's number.
func parquetFile(t *testing.T, groups, rows int) []byte {
	var out bytes.Buffer
	w := parquet.NewGenericWriter[row](&out)
	for group := range groups {
		_, err := w.Write(slices.Repeat([]row{{Group: int64(group), Pred: float64(group)}}, rows))
		must(t, err)
		must(t, w.Flush())
	}
	must(t, w.Close())
	return out.Bytes()
}

func TestParquetFetchesOnlyWhatIsNeeded(t *testing.T) {
	const groups, rows = 8, 50_000
	store := teststore.Start(t)
	store.Put("f.parquet", parquetFile(t, groups, rows))
	for _, tc := range []struct {
		where         string
		sum           float64
		needed, spare int64
	}{
		{"", 28 * rows, 8 * groups * rows, 64 << 10},
		{"group == 0 or group == 7", 7 * rows, 16 * 2 * rows, 64 << 10},
		{"group == 5", 5 * rows, 16 * rows, 640 << 10}, // The first pages of the file are read for its shape.
	} {
		store.Sent.Store(0)
		wantSum(t, "s3://logs/f.parquet", tc.where, nil, tc.sum)
		sent := store.Sent.Load()
		t.Logf("where %q: %d of %d bytes", tc.where, sent, len(store.Get("f.parquet")))
		if sent < tc.needed || sent > tc.needed+tc.spare {
			t.Errorf("where %q: %d bytes were fetched, and %d are needed", tc.where, sent, tc.needed)
		}
	}
}

// Its tasks each walk the pages from the start, and under the cap those wait on disk.
func TestALargeRowGroupIsFetchedOnce(t *testing.T) {
	const rows = 1_200_000
	store := teststore.Start(t)
	store.Put("f.parquet", parquetFile(t, 2, rows/2))
	wantSum(t, "s3://logs/f.parquet", "", &assay.Memory{Bytes: 2 << 20, TempDir: t.TempDir()}, rows/2)
	if sent := store.Sent.Load(); sent > 8*rows+128<<10 {
		t.Errorf("%d bytes were fetched, and %d are needed", sent, 8*rows)
	}
}

// The server answers no request for a range of pages until it has four, more than there are threads.
func TestRangesAreFetchedInParallel(t *testing.T) {
	store := teststore.Start(t)
	store.Put("f.parquet", parquetFile(t, 8, 20_000))
	var gets atomic.Int64
	enough := make(chan struct{})
	store.Before = func(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
		if r.Header.Get("Range") == "" {
			return w
		}
		pages := gets.Add(1) - 2 // after the head and the tail
		if pages == 4 {
			close(enough)
		}
		if pages > 0 {
			select {
			case <-enough:
			case <-time.After(10 * time.Second):
				t.Error("a request waited alone")
			}
		}
		return w
	}
	wantSum(t, "s3://logs/f.parquet", "", nil, 28*20_000)
}

func TestPartitionsThatAreRuledOutAreNotOpened(t *testing.T) {
	store := teststore.Start(t)
	for day := range 1100 {
		store.Put(fmt.Sprintf("t/day=%04d/part.csv", day), fmt.Appendf(nil, "pred\n%d\n", day))
	}
	wantSum(t, "s3://logs/t", "", nil, 1099*1100/2)
	store.Gets.Store(0)
	wantSum(t, "s3://logs/t/", "day >= 1098", nil, 1098+1099)
	if gets := store.Gets.Load(); gets != 3 {
		t.Errorf("%d objects were fetched, want the first and the last two", gets)
	}
}

func TestNamesFindWhatTheyDoOnDisk(t *testing.T) {
	store := teststore.Start(t)
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	files := map[string]string{}
	for range 150 {
		key := pick("", "a/", "a-b/", "_x/", "d=1/") + pick("", "a/", ".h/", "b c+%20é/", "_d=2/") + pick("f.csv", "g.csv", "a.txt", "_SUCCESS", "f.crc")
		files[key] = pick("", "1", "22")
	}
	testfiles.Write(t, files)
	for key, text := range files {
		store.Put(key, []byte(text))
		store.Put(filepath.ToSlash(filepath.Dir(key))+"/", nil) // as consoles mark folders
	}
	for range 200 {
		name := pick("", "a/", "*/", "a*/", "**/", "d=?/", "_*/") + pick("", "a/", "*/", "b c+%20é/") + pick("*", "**", "*.csv", "f.csv", "[fg].csv", "a", "a/")
		ctx, end := storage.Begin(t.Context())
		list := func(root string) string {
			found, notices, err := paths.Expand(ctx, []string{root + name})
			var names []string
			for _, f := range found {
				names = append(names, filepath.ToSlash(strings.TrimPrefix(f.Path, root)), fmt.Sprint(f.Size))
			}
			return fmt.Sprint(names, len(notices), err != nil)
		}
		if disk, remote := list(""), list("s3://logs/"); disk != remote {
			t.Errorf("%s is\n%s on disk, and\n%s in a bucket", name, disk, remote)
		}
		end()
	}
}

func TestKeysThatNoDiskHas(t *testing.T) {
	store := teststore.Start(t)
	for key, pred := range map[string]int{"a//x.csv": 1, "a/y.csv": 2, "b": 4, "b/x.csv": 8} {
		store.Put(key, fmt.Appendf(nil, "pred\n%d\n", pred))
	}
	store.Put("a", nil)
	wantSum(t, "s3://logs/a", "", nil, 3)
	wantSum(t, "s3://logs/b", "", nil, 4)
	wantSum(t, "s3://logs/b/", "", nil, 8)
	_, err := sum(t, "s3://logs", "", nil)
	wantError(t, err, "s3://logs/b: this is both an object and a folder")
}

func TestAReplacedPartOfADeltaTableIsNotRead(t *testing.T) {
	store := teststore.Start(t)
	store.Put("t/old.parquet", parquetFile(t, 2, 1))
	store.Put("t/stray.parquet", parquetFile(t, 3, 1))
	store.Put("t/_delta_log/00000000000000000000.json", []byte(`{"add":{"path":"old.parquet"}}`))
	wantSum(t, "s3://logs/t", "", nil, 1)
	store.Put("t/_delta_log/00000000000000000001.json", []byte(`{"remove":{"path":"old.parquet"}}`))
	_, err := sum(t, "s3://logs/t", "", nil)
	wantError(t, err, "s3://logs/t is a table in the Delta format")
}

// largeFiles puts one of each way of reading, whose sums are all 600,000.
func largeFiles(t *testing.T, store *teststore.Store) []string {
	text := []byte("pred,other\n" + strings.Repeat("1,abcde\n", 600_000))
	var zipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&zipped, gzip.NoCompression)
	_, err := w.Write(text)
	must(t, errors.Join(err, w.Close()))
	store.Put("f.csv", text)
	store.Put("f.csv.gz", zipped.Bytes())
	store.Put("f.parquet", parquetFile(t, 4, 100_000))
	return []string{"f.csv", "f.csv.gz", "f.parquet"}
}

func isMiddle(r *http.Request) bool {
	var from, to int
	_, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &from, &to)
	return err == nil && from > 1<<20 && to-from > 64<<10
}

func TestACutConnection(t *testing.T) {
	store := teststore.Start(t)
	var after atomic.Int64
	store.Before = func(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
		if isMiddle(r) {
			return teststore.Cut(w, int(after.Load()))
		}
		return w
	}
	for _, key := range largeFiles(t, store) {
		after.Store(700_001)
		wantSum(t, "s3://logs/"+key, "", nil, 600_000)
		after.Store(0)
		_, err := sum(t, "s3://logs/"+key, "", nil)
		wantError(t, err, "s3://logs/"+key+": the connection was cut")
		if strings.Contains(err.Error(), "damaged") {
			t.Errorf("the file is blamed: %v", err)
		}
	}
}

func TestAnObjectThatChanges(t *testing.T) {
	for _, heedsConditions := range []bool{true, false} {
		store := teststore.Start(t)
		var changed sync.Map
		store.Before = func(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
			if !heedsConditions {
				r.Header.Del("If-Match")
			}
			if !isMiddle(r) {
				return w
			}
			key := filepath.Base(r.URL.Path)
			change, _ := changed.LoadOrStore(key, sync.OnceFunc(func() { store.Put(key, bytes.ToUpper(store.Get(key))) }))
			change.(func())()
			return w
		}
		for _, key := range largeFiles(t, store) {
			_, err := sum(t, "s3://logs/"+key, "", nil)
			wantError(t, err, "s3://logs/"+key+": the object was replaced or deleted while it was being read")
		}
	}
}

func TestAServerThatIgnoresRanges(t *testing.T) {
	store := teststore.Start(t)
	store.Before = func(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
		r.Header.Del("Range")
		return w
	}
	_, err := sum(t, "s3://logs/"+largeFiles(t, store)[0], "", nil)
	wantError(t, err, "other bytes than were asked for")
}

func TestRefusalsHoldACureAndNoSecret(t *testing.T) {
	store := teststore.Start(t)
	store.Before = func(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
		var status int
		var code string
		if _, err := fmt.Sscanf(r.URL.Path, "/%d-%s", &status, &code); err != nil {
			return w
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
		teststore.Refuse(w, status, strings.Split(code, "/")[0])
		return nil
	}
	for path, want := range map[string]string{
		"s3://other/f.csv":                  "s3://other/f.csv: there is no such bucket",
		"s3://logs/f.csv":                   "s3://logs/f.csv: no object has this name",
		"s3://logs/*.csv":                   "s3://logs/*.csv: no object has this name",
		"s3://403-AccessDenied/f":           "access is denied; use keys that are allowed s3:ListBucket",
		"s3://403-InvalidAccessKeyId/f":     "does not accept the keys",
		"s3://400-ExpiredToken/f":           "have expired",
		"s3://301-PermanentRedirect/f":      "set AWS_REGION to eu-west-1",
		"s3://500-InternalError/f":          "answered 500 (InternalError)",
		"s3://lo*/f":                        "this names no bucket",
		"s3:/logs/f":                        "a str and no Path",
		"gs://logs/f":                       "set AWS_ENDPOINT_URL",
		"s3://id:test/secret+key@logs/f":    "s3://...: a path cannot hold keys",
		"s3://logs/f?secret_key=secret+key": "s3://logs/f?...: a path cannot hold keys",
		"https://id:secret+key@host/f":      "https://...: the only kind of URL",
	} {
		_, err := sum(t, path, "", nil)
		wantError(t, err, want)
	}
}

func TestSettingsThatFailHoldNoSecret(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(config, []byte("[default]\ncredential_process = echo "+teststore.Secret+"\n"), 0o600))
	for _, tc := range []struct{ settings, want string }{
		{"AWS_ACCESS_KEY_ID= AWS_SECRET_ACCESS_KEY=", "there are no AWS credentials"},
		{"AWS_ACCESS_KEY_ID= AWS_SECRET_ACCESS_KEY= AWS_CONFIG_FILE=" + config, "there are no AWS credentials"},
		{"AWS_PROFILE=absent", `there is no AWS profile "absent"`},
		{"AWS_ENDPOINT_URL=http://id:secret+key@127.0.0.1:port", "AWS_ENDPOINT_URL"},
	} {
		teststore.Start(t)
		for setting := range strings.FieldsSeq(tc.settings) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		_, err := sum(t, "s3://logs/f.csv", "", nil)
		wantError(t, err, tc.want)
	}
}

func writing(text string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	}
}

func TestAWriteIsWholeOrNotAtAll(t *testing.T) {
	store := teststore.Start(t)
	ctx, end := storage.Begin(t.Context())
	defer end()
	must(t, replace.File(ctx, "s3://logs/f", writing("old", nil)))
	err := replace.File(ctx, "s3://logs/f", writing(strings.Repeat("half", 1<<16), io.ErrUnexpectedEOF))
	if !errors.Is(err, io.ErrUnexpectedEOF) || string(store.Get("f")) != "old" {
		t.Errorf("a failed write gave %v, and left %d bytes", err, len(store.Get("f")))
	}
}

// The other job writes at the last moment, so that only the condition of the PUT itself can tell.
func TestAnObjectThatWasReadIsReplacedOnlyIfItIsTheSame(t *testing.T) {
	store := teststore.Start(t)
	store.Put("total", []byte("a"))
	var otherJob atomic.Bool
	store.Before = func(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
		if r.Method == http.MethodPut && otherJob.Load() {
			store.Put("total", []byte("theirs"))
		}
		return w
	}
	ctx, end := storage.Begin(t.Context())
	defer end()
	_, err := storage.ReadFile(ctx, "s3://logs/total")
	must(t, err)
	must(t, replace.File(ctx, "s3://logs/total", writing("ab", nil)))
	must(t, replace.File(ctx, "s3://logs/total", writing("abc", nil)))
	otherJob.Store(true)
	wantError(t, replace.File(ctx, "s3://logs/total", writing("ours", nil)), "another job has replaced the object")
	if got := string(store.Get("total")); got != "theirs" {
		t.Errorf("the object holds %q", got)
	}
}
