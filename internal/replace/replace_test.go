package replace

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writing(content string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return errors.Join(err, failure)
	}
}

func checkOnly(t *testing.T, want string) {
	t.Helper()
	got, err := os.ReadFile("f")
	must(t, err)
	entries, err := os.ReadDir(".")
	must(t, err)
	if string(got) != want || len(entries) != 1 {
		t.Errorf("the file holds %q among %v, want %q alone", got, entries, want)
	}
}

func TestWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, File(t.Context(), "f", writing("old", nil)))
	checkOnly(t, "old")

	if err := File(t.Context(), "f", writing("half", io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("a failed write gave %v", err)
	}
	checkOnly(t, "old")

	discarded, err := Prepare(t.Context(), "f", writing("discarded", nil))
	must(t, err)
	discarded.Discard()
	checkOnly(t, "old")

	committed, err := Prepare(t.Context(), "f", writing("new", nil))
	must(t, err)
	must(t, committed.Commit())
	checkOnly(t, "new")
	if discarded.Done() || !committed.Done() {
		t.Error("only the committed file should be done")
	}
}

func TestErrorNamesTheTarget(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "f")
	err := File(t.Context(), path, writing("", nil))
	if err == nil || !strings.HasPrefix(err.Error(), path+": ") || strings.Contains(err.Error(), ".part") {
		t.Errorf("got %v", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
