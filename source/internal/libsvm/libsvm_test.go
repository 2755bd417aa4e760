package libsvm

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
	"github.com/assay-eval/assay/source/internal/text"
)

func TestRows(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"weights and queries", "2:0.5 qid:7 1:0.74 # note\n# note\n0 3:1\n", "1: 2 0.5 7 | 3: 0 1 -"},
		{"no pair", "1 2:3\n1 x\n", `1: 1 1 - | f:2: "x" follows the label…`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			req := tabletest.Request(table.Wants(table.Number, "", "label", "weight", "qid"))
			tabletest.Check(t, tabletest.Read(Open(req, text.Input{Stream: strings.NewReader(tc.text)})), tc.want)
		})
	}
}

func TestAColumnOfTimesIsNotLibSVM(t *testing.T) {
	for head, want := range map[string]bool{
		"# note\n\n1\n-1.5:2 3:0.5\n": true,
		"ts\n2026-03-01 09:50\n":      false,
		"2026-03-01 09:50\n":          false,
		"01.03.2026 09:50\n":          false,
	} {
		if Is([]byte(head)) != want {
			t.Errorf("%q: want %t", head, want)
		}
	}
}
