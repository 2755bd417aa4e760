package jsonl

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
	"github.com/assay-eval/assay/source/internal/text"
)

func TestRows(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"lists", `{"y":1,"m":{"p":[0.2,0.8]}}` + "\n\n" + `{"m":{"p":[1,0]}}`, "1: 1 0.2 0.8 | 3: - 1 0"},
		{"Python's numbers", `{"y":NaN,"m":{"p":-Infinity}}`, "1: - -inf"},
		{"sparse vector", `{"y":0,"m":{"p":{"type":0,"size":3,"indices":[1],"values":[0.5]}}}`, "1: 0 0 0.5 0"},
		{"good rows first", `{"y":1,"m":{"p":2}}` + "\n[]", "1: 1 2 | f:2: the line is not a JSON object…"},
		{"key twice", `{"y":1,"y":0,"m":{"p":2}}`, `f:1: column "y": the key is given twice…`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			req := tabletest.Request(table.Wants(table.Number, "", "y", "m.p"))
			tabletest.Check(t, tabletest.Read(Open(req, text.Input{Stream: strings.NewReader(tc.text)})), tc.want)
		})
	}
}
