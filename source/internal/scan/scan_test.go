package scan

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
	"github.com/assay-eval/assay/internal/testfiles"
)

func read(t *testing.T, threads int, names ...string) ([]string, error) {
	t.Helper()
	files, _, err := paths.Expand(t.Context(), []string{"."})
	must(t, err)
	req := Request{Request: tabletest.Request(table.Wants(table.Text, "", names...))}
	req.Threads = threads
	var mu sync.Mutex
	var rows []string
	err = Blocks(t.Context(), files, req, func(_ int, b *table.Block) error {
		mu.Lock()
		defer mu.Unlock()
		rows = append(rows, tabletest.Rows(b)...)
		return nil
	})
	return rows, err
}

func TestFormatsAndPartitions(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, `{"y":7}`)
	must(t, err)
	must(t, w.Close())
	testfiles.Write(t, map[string]string{"day=1/a.tsv": "x\ty\n4\t5\n", "day=2/no-extension": packed.String()})
	rows, err := read(t, 1, "day", "y")
	must(t, err)
	tabletest.Check(t, strings.Join(rows, " | "), "2: 1 5 | 1: 2 7")
}

func TestEarliestErrorWins(t *testing.T) {
	testfiles.Write(t, map[string]string{"a.csv": "y\n1\n", "b.csv": "y\n1\n1,2\n", "c.csv": "other\n1\n"})
	for range 20 {
		_, err := read(t, 4, "y")
		tabletest.Check(t, fmt.Sprint(err), "b.csv:3: the row has 2 cells…")
	}
}

func TestFilesOpenedAheadKeepTheirTurn(t *testing.T) {
	files := map[string]string{}
	for i := range 40 {
		files[fmt.Sprintf("%02d.csv", i)] = "y\n1\n"
	}
	testfiles.Write(t, files)
	rows, err := read(t, 4, "y")
	must(t, err)
	tabletest.Check(t, fmt.Sprint(len(rows)), "40")
	files["20.csv"] = "y\n1,2\n"
	files["21.csv"] = "other\n1\n"
	testfiles.Write(t, files)
	for range 20 {
		_, err := read(t, 4, "y")
		tabletest.Check(t, fmt.Sprint(err), "20.csv:2: the row has 2 cells…")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
