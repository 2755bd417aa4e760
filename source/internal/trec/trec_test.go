package trec

import (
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
