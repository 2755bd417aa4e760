package lists

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
)

// rowsOf spells a table as "query doc value" for each row, or returns the error's text.
func rowsOf(t *testing.T, path string, grades string, view func(Files) table.Source) string {
	t.Helper()
	files, _, err := paths.Expand(t.Context(), []string{path})
	if err != nil {
		t.Fatal(err)
	}
	wants := []table.Want{{Name: "query", Flag: "--group"}, {Name: "doc", Flag: "--doc"}, {Name: "value", Flag: "--pred"}}
	var rows []string
	err = view(Files{Files: files, Recommended: "got", Relevant: "gold", Grades: grades}).Scan(t.Context(), wants, 1, func(b *table.Block) error {
		for i := range b.Len {
			rows = append(rows, fmt.Sprint(b.Columns[0].Text(i), " ", b.Columns[1].Text(i), " ", b.Columns[2].Float(i)))
		}
		return nil
	})
	if err != nil {
		return err.Error()
	}
	return strings.Join(rows, "; ")
}

func TestJSONLines(t *testing.T) {
	for _, tc := range []struct {
		text, grades string
		view         func(Files) table.Source
		want         string
	}{
		{`{"got": ["b", "a"]}` + "\n\n" + `{"got": [7, 8.0, -1]}`, "", Files.Run, "1 b 0; 1 a -1; 2 7 0; 2 8 -1"},
		{"\uFEFF" + `{"got": null}` + "\r\n" + `{"got": [9007199254740993]}`, "", Files.Run, "2 9007199254740993 0"},
		{`{"gold": "a"}` + "\n" + `{"gold": {"c": 2, "b": 0}}`, "", Files.Judgements, "1 a 1; 2 b 0; 2 c 2"},
		{`{"gold": ["a", "b"], "g": [3, 1]}`, "g", Files.Judgements, "1 a 3; 1 b 1"},
		{`{"gold": ["a", "b"], "g": [3]}`, "g", Files.Judgements, "there are 1 grades for 2 ids"},
		{`{"gold": {"a": "high"}}`, "", Files.Judgements, `the grade "high" is not a number`},
		{`{"got": "['a', 'b']"}`, "", Files.Run, "the list is written as one text"},
		{`{"got": [["a", 0.9]]}`, "", Files.Run, "give a list of ids"},
		{`{"gots": []}`, "", Files.Run, `there is no column "got"`},
		{"got,gold\n", "", Files.Run, "line 1 is not a JSON object"},
	} {
		path := filepath.Join(t.TempDir(), "log.jsonl")
		if err := os.WriteFile(path, []byte(tc.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := rowsOf(t, path, tc.grades, tc.view); !strings.HasSuffix(got, tc.want) && !strings.Contains(got, ": "+tc.want) && !strings.Contains(got, "; "+tc.want) {
			t.Errorf("%s: got %q, want %q", tc.text, got, tc.want)
		}
	}
}

func TestParquet(t *testing.T) {
	type row struct {
		Got  []int64  `parquet:"got,list"`
		Gold []string `parquet:"gold,list"`
	}
	path := filepath.Join(t.TempDir(), "log.parquet")
	if err := parquet.WriteFile(path, []row{{[]int64{5, 3, -1}, nil}, {nil, []string{"3"}}}); err != nil {
		t.Fatal(err)
	}
	if got := rowsOf(t, path, "", Files.Run) + " | " + rowsOf(t, path, "", Files.Judgements); got != "1 5 0; 1 3 -1 | 2 3 1" {
		t.Errorf("got %q", got)
	}
}
