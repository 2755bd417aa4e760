package deltalog

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/assay-eval/assay/internal/table/tabletest"
)

func commit(version int) string { return fmt.Sprintf("_delta_log/%020d.json", version) }

func TestReplay(t *testing.T) {
	writeFiles(t, map[string]string{
		commit(0): `{"add":{"path":"a%20b"}} {"add":{"path":"c"}} {"add":{"path":"d"}}`,
		commit(1): `{"add":{"path":"c","deletionVector":{}}} {"remove":{"path":"c"}} {"remove":{"path":"d"}}`,
	})
	got, err := Read(".", nil)
	must(t, err)
	want := &Log{Files: map[string]bool{"a b": true, "c": true}, RemovedFiles: true, DeletedRows: true}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMissingVersion(t *testing.T) {
	writeFiles(t, map[string]string{commit(0): "{}", commit(2): "{}"})
	_, err := Read(".", nil)
	tabletest.Check(t, fmt.Sprint(err), "it lacks version 1")
}

// writeFiles makes the files in a new folder, and goes there.
func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(content), 0o600))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
