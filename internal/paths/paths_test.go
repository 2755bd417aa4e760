package paths

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/testfiles"
)

func TestExpand(t *testing.T) {
	testfiles.Write(t, map[string]string{"d/a.csv": "1", "d/e/b.csv": "22", "d/c.txt": "333", "d/_SUCCESS": "x", "d/.old/z.csv": "x", "d/empty": ""})
	for given, want := range map[string]string{
		"d":               "d/a.csv d/c.txt d/e/b.csv",
		"d/*.csv":         "d/a.csv",
		"d/**/*.csv":      "d/a.csv d/e/b.csv",
		"d/empty d/a.csv": "d/a.csv passed over files that are empty: d/empty",
		"d/a.csv d/a.csv": "d/a.csv is given twice, so its rows would count twice; give it once",
		"d/a.csv d":       "d/a.csv (from d) is the same file as d/a.csv, so its rows would count twice; give it once",
	} {
		files, notices, err := Expand(t.Context(), strings.Fields(given))
		var said []string
		for _, f := range files {
			said = append(said, f.Path)
		}
		said = append(said, notices...)
		if err != nil {
			said = append(said, err.Error())
		}
		if got := filepath.ToSlash(strings.Join(said, " ")); got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
	if got := Size(t.Context(), []string{"d"}); got != 6 {
		t.Errorf("the folder's size is %d, want 6", got)
	}
	if got := Size(t.Context(), []string{"d", "absent"}); got != -1 {
		t.Errorf("the size with an absent file is %d, want -1", got)
	}
}
