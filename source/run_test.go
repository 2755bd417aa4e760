package source_test

import (
	"math"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/source"
)

// An outcome is the value of one metric, and what the reader said on the way.
type outcome struct {
	value   float64
	rows    int64
	notices string
	err     error
}

func measure(t *testing.T, spec string, opt source.Options, paths ...string) (got outcome) {
	t.Helper()
	opt.Notice = func(text string) { got.notices += text + "\n" }
	ev := must(assay.New(assay.Config{Metrics: []string{spec}}))
	got.err = source.Read(t.Context(), paths, opt, ev.Add)
	if got.err == nil {
		result := must(ev.Report(t.Context())).Results[0]
		got.value, got.rows = result.Value, result.Rows
	}
	return got
}

// is checks the value, and that there is a notice with the given words or, without any, none.
func (got outcome) is(t *testing.T, name string, value float64, notice string) {
	t.Helper()
	if got.err != nil || !(math.Abs(got.value-value) < 1e-12) || !strings.Contains(got.notices, notice) || notice == "" && got.notices != "" {
		t.Errorf("%s: got %+v (%v), want %v and the notice %q", name, got, got.err, value, notice)
	}
}

func (got outcome) fails(t *testing.T, name string, words ...string) {
	t.Helper()
	for _, word := range words {
		if got.err == nil || !strings.Contains(got.err.Error(), word) {
			t.Errorf("%s: got %+v (%v), want an error with %q", name, got, got.err, word)
		}
	}
}

func judgedBy(path string) source.Options {
	return source.Options{Pred: []string{"pred"}, Qrels: path}
}

func TestDropSelf(t *testing.T) {
	// Query a is judged relevant to itself, b retrieves nothing else, and c has only a negative grade.
	run := save(t, "run", "a Q0 a 1 9 t\na Q0 x 2 8 t\nb Q0 b 1 9 t\nc Q0 c 1 9 t\n")
	opt := judgedBy(save(t, "qrels", "a 0 a 1\na 0 x 1\nb 0 b 1\nc 0 y -1\n"))
	measure(t, "map:empty=zero", opt, run).is(t, "kept", 2./3, "--drop-self")
	opt.DropSelf = true
	got := measure(t, "map:empty=zero", opt, run)
	got.is(t, "dropped", .5/3, "")
	if got.rows != 1 {
		t.Errorf("%d rows are left, want 1", got.rows)
	}

	own := save(t, "run.csv", "query,doc,label,pred\na,a,1,9\na,x,1,8\nb,b,1,9\n")
	opt = source.Options{Label: []string{"label"}, Pred: []string{"pred"}, DropSelf: true}
	measure(t, "map", opt, own).fails(t, "no ids", "--group and --doc")
	opt.Group, opt.Doc = "query", "doc"
	measure(t, "map", opt, own).is(t, "own labels", .5/2, "")
}

func TestNumbersThatAreEqualByChance(t *testing.T) {
	opt := judgedBy(save(t, "qrels", "1 0 9 1\n2 0 9 1\n3 0 9 1\n"))
	measure(t, "mrr", opt, save(t, "run", "1 Q0 1 1 2 t\n1 Q0 9 2 1 t\n2 Q0 9 1 2 t\n2 Q0 2 2 1 t\n3 Q0 9 1 2 t\n")).is(t, "chance", 2.5/3, "")
	measure(t, "mrr", opt, save(t, "run", "1 Q0 1 1 2 t\n1 Q0 9 2 1 t\n2 Q0 9 2 1 t\n2 Q0 2 1 2 t\n3 Q0 9 1 2 t\n")).is(t, "most", 2./3, "2 of 3 queries")
}

func TestLayoutsOfRunsAndJudgements(t *testing.T) {
	const beir = "query-id\tcorpus-id\tscore\n7\t10\t1\n7\t30\t1\n"
	runs := [][2]string{
		{"run", "7 Q0 10 2 1 t\n7 Q0 20 1 2 t\n"},
		{"run.tsv", "7\tQ0\t10\t2\t1\tt\n7\tQ0\t20\t1\t2\tt\n"},
		{"run.txt", "# three fields\n7 10 1\n7 20 2\n"},
		{"run.tsv", "7\t10\t1\r\n7\t20\t2"},
		{"run.tsv", "Top of 2\nquery\tdoc\tpred\n7\t10\t1\n7\t20\t2\n"},
	}
	judgements := [][2]string{
		{"qrels", "7 0 10 1\n7 0 30 1\n7 0 10 1\n7 0 30 1\n"}, // Repeated lines count once.
		{"qrels.tsv", "7\t0\t10\t1\n7\t0\t30\t1\n"},
		{"qrels.tsv.gz", gzipped("\ufeff7\t0\t10\t1\n7\t0\t30\t1\n")},
		{"qrels.tsv", beir},
		{"qrels.tsv", "Test split\n" + strings.ReplaceAll(beir, "\n", "\tnote\n")},
		{"qrels", strings.ReplaceAll(beir, "\n", "\r\n")},
		{"qrels.jsonl", `{"query-id":"7","corpus-id":"10","score":1}` + "\n" + `{"query-id":"7","corpus-id":"30","score":1}`},
	}
	for _, run := range runs {
		for _, qrels := range judgements {
			measure(t, "map", judgedBy(save(t, qrels[0], qrels[1])), save(t, run[0], run[1])).is(t, run[1]+qrels[1], .25, "")
		}
	}
	opt := judgedBy(save(t, "qrels", beir))
	measure(t, "map", opt, save(t, "run", "7 10 1\n7 Q0 20 1 2 t\n")).fails(t, "mixed", "run:2: the line has more than 3 fields")
	opt.Pred = []string{"rank"}
	measure(t, "sum", opt, save(t, "run", "7 Q0 10 3 0.5 t\n")).is(t, "the rank by name", 3, "")
	measure(t, "map", judgedBy(save(t, "qrels", beir+"7\t40\tx\n")), save(t, "run", runs[0][1])).fails(t, "bad grade", "qrels:4:")
}
