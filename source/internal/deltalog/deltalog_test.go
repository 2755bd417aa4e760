package deltalog

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/assay-eval/assay/internal/table/tabletest"
	"github.com/assay-eval/assay/internal/testfiles"
)

func commit(version int) string { return fmt.Sprintf("_delta_log/%020d.json", version) }

func TestReplay(t *testing.T) {
	testfiles.Write(t, map[string]string{
		commit(0): `{"add":{"path":"a%20b"}} {"add":{"path":"c"}} {"add":{"path":"d"}}`,
		commit(1): `{"add":{"path":"c","deletionVector":{}}} {"remove":{"path":"c"}} {"remove":{"path":"d"}}`,
	})
	got, err := Read(nil, ".", nil)
	must(t, err)
	want := &Log{Files: map[string]bool{"a b": true, "c": true}, RemovedFiles: true, DeletedRows: true}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMissingVersion(t *testing.T) {
	testfiles.Write(t, map[string]string{commit(0): "{}", commit(2): "{}"})
	_, err := Read(nil, ".", nil)
	tabletest.Check(t, fmt.Sprint(err), "it lacks version 1")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
