package trec

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
	"github.com/assay-eval/assay/source/internal/text"
)

func TestRuns(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"TREC", "# note\nq1 Q0 d9 1 0.5 tag\n", "2: q1 d9 0.5"},
		{"MS MARCO", "q1\td9\t3\n", "1: q1 d9 3"},
		{"short line", "q1 Q0 d9 1 0.5\nq1 Q0 d8 2\n", `1: q1 d9 0.5 | f:2: column "pred": the line ends before this field…`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			req := tabletest.Request(table.Wants(table.ID, "--group", "q"), table.Wants(table.Text, "--doc", "d"), table.Wants(table.Number, "--pred", "p"))
			tabletest.Check(t, tabletest.Read(Open(req, text.Input{Stream: strings.NewReader(tc.text)})), tc.want)
		})
	}
}

func TestJudgements(t *testing.T) {
	req := tabletest.Request(table.Wants(table.Text, "--doc", "d"), table.Wants(table.Number, "--label", "y"))
	for lines, want := range map[string]string{
		"q1 0 d9 2\n": "1: d9 2",
		"query-id\tcorpus-id\tscore\nq1\td9\t2\n": "2: d9 2",
	} {
		tabletest.Check(t, tabletest.Read(Open(req, text.Input{Stream: strings.NewReader(lines)})), want)
	}
}

// A comment keeps the lines from being read as a grid.
func TestAGridIsReadAsItsLinesAre(t *testing.T) {
	req := tabletest.Request(table.Wants(table.ID, "--group", "q"), table.Wants(table.Text, "--doc", "d"), table.Wants(table.Number, "--pred", "p"))
	read := func(lines string) string {
		return tabletest.Read(Open(req, text.Input{Stream: strings.NewReader(lines)}))
	}
	rng := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		line := []string{"12 Q0 34 5 67 t\n", "12\tQ0\t34\t5\t67\r\n", "12 34 56\n", "12 34 56\r\n"}[rng.IntN(4)]
		lines := []byte(strings.Repeat(line, 4))
		const typos = " \t\r\n#x\x01"
		for range rng.IntN(3) {
			lines[len(line)+rng.IntN(3*len(line)-1)] = typos[rng.IntN(len(typos))]
		}
		if got, want := read(string(lines)), read(string(lines)+"#\n"); got != want {
			t.Fatalf("%q is read as %s, and line by line as %s", lines, got, want)
		}
	}
}
