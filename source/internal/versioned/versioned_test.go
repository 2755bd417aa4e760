package versioned

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/testfiles"
)

func TestCurrent(t *testing.T) {
	const log = "/_delta_log/00000000000000000000.json"
	testfiles.Write(t, map[string]string{
		"appended" + log: `{"add":{"path":"a.parquet"}}`, "appended/a.parquet": "x", "appended/stray.parquet": "x",
		"changed" + log: `{"remove":{"path":"a.parquet"}}`, "changed/a.parquet": "x",
		"hudi/.hoodie/x": "x", "hudi/a.parquet": "x",
	})
	for _, tc := range []struct{ given, kept, said string }{
		{"appended", "a.parquet", "does not list"},
		{"changed", "", "more than appends"},
		{"changed/a.parquet", "a.parquet", "no current part"},
		{"hudi", "", "in the Hudi format"},
	} {
		files, _, err := paths.Expand(t.Context(), []string{tc.given})
		must(t, err)
		var kept, said string
		files, err = Current(nil, files, nil, func(notice string) { said += notice })
		if err != nil {
			said += err.Error()
		}
		for _, f := range files {
			kept += filepath.Base(f.Path)
		}
		if kept != tc.kept || !strings.Contains(said, tc.said) {
			t.Errorf("%s: kept %q and said %q, want %q and %q", tc.given, kept, said, tc.kept, tc.said)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
