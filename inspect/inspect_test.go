package inspect_test

import (
	"io"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/inspect"
)

type printer = func(io.Writer, inspect.Rows, inspect.Options) error

func columns(c ...assay.Column) []assay.Column { return c }

var (
	scores = assay.Batch{
		Label:   assay.Col([]int{1, 1, 0}),
		Pred:    columns(assay.Col([]float32{.1, .5, .3}), assay.Col([]float64{.7, .5, .6}), assay.Col([]int{0, 0, 1})),
		Weight:  assay.Col([]float64{1, 2.5, 1}),
		Group:   assay.Col([]string{"a", "a", "b"}),
		Columns: columns(assay.Col([]int{0, 1, 1}).Named("part"), assay.Col([]string{"x\n", "y", "z"}).Named("id")),
	}
	frames = assay.Batch{Pred: columns(assay.Col([]float64{2, 5, 5, 1})), Group: assay.Col([]int{4, 4, 4, 9})}
	tokens = assay.Batch{Pred: columns(assay.Col([]int{0, 1, 2}).Named("t")), Group: scores.Group, Columns: scores.Columns}
	two    = assay.Batch{Pred: columns(assay.Col([]int{0, 1, 2}), assay.Col([]int{2, 2, 0})), Group: scores.Group}
	beams  = assay.Batch{Pred: columns(assay.Col([]int{2, 0, 1, -1, 0, -1, 1, 2, -1}).Named("t")), Group: assay.Col([]int{0, 0, 0, 0, 0, 0, 1, 1, 1}),
		Columns: columns(assay.Col([]float64{.75, 0, 0, 0, .25, 0, 1, 0, 0}).Named("p"))}
	words = []string{"the", "cat", "猫\x1b"}
)

func TestGolden(t *testing.T) {
	for _, tc := range []struct {
		print printer
		batch assay.Batch
		opt   inspect.Options
		want  string
	}{
		{inspect.Values, scores, inspect.Options{Subgroup: "part"}, "values:\n0.1 0.7 0\n0.5 0.5 0\n0.3 0.6 1\nsequence starts: 0 2 3\nsub-sequence starts: 0 1 2 3\n"},
		{inspect.Gradients, frames, inspect.Options{}, "gradients:\n2\n5\n5\n1\nsequence starts: 0 3 4\n"},
		{inspect.Top, scores, inspect.Options{K: 2}, "1 : 0.7, 0 : 0.1\n0 : 0.5, 1 : 0.5\n2 : 1, 1 : 0.6\n"},
		{inspect.Frames, frames, inspect.Options{K: 2}, "1 : 5, 2 : 5, total 3 frames\n0 : 1, total 1 frames\n"},
		{inspect.Errors, scores, inspect.Options{}, "0 : 0\n1 : 2.5\n2 : 1\nsequence starts: 0 2 3\n"},
		{inspect.Errors, scores, inspect.Options{WrongOnly: true}, "1 : 2.5\n2 : 1\nsequence starts: 0 2 3\n"},
		{inspect.Text, tokens, inspect.Options{}, "0\t 0 1\n1\t 2\n"},
		{inspect.Text, assay.Batch{Pred: tokens.Pred}, inspect.Options{}, "0\t 0\n1\t 1\n2\t 2\n"},
		{inspect.Text, tokens, inspect.Options{ID: "id", Dictionary: words, NoSpace: true}, "x\\n\tthecat\nz\t猫\\x1b\n"},
		{inspect.Text, tokens, inspect.Options{Subgroup: "part"}, "0\t 0\n\t 1\n\n1\t 2\n\n"},
		{inspect.Text, two, inspect.Options{}, "0\t 0 1\t 2 2\n1\t 2\t 0\n"},
		{inspect.Text, beams, inspect.Options{Probability: "p"}, "0\n0\t0.75\t 0 1\n1\t0.25\t\n\n1\n0\t1\t 2\n\n"},
	} {
		n := tc.batch.Len()
		for cut := range n + 1 { // Where a batch ends must not show.
			var out strings.Builder
			err := tc.print(&out, inspect.Batches(tc.batch.Slice(0, cut), tc.batch.Slice(cut, n)), tc.opt)
			if err != nil || out.String() != tc.want {
				t.Errorf("cut at %d: got %q, %v; want %q", cut, &out, err, tc.want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, tc := range []struct {
		print printer
		batch assay.Batch
		opt   inspect.Options
		want  string
	}{
		{inspect.Text, tokens, inspect.Options{Dictionary: words[:2]}, `row 3: column "t": token 2 is not in the dictionary of 2 words`},
		{inspect.Text, scores, inspect.Options{}, "token 0.1 is not a whole number"},
		{inspect.Text, beams.Slice(0, 8), inspect.Options{Probability: "p"}, `row 8: column "t": the sequence ends within a candidate`},
		{inspect.Text, beams.Slice(1, 9), inspect.Options{Probability: "p"}, `row 2: column "t": the candidate should end here`},
		{inspect.Frames, scores, inspect.Options{K: 1}, "one score column"},
		{inspect.Top, scores, inspect.Options{}, "k cannot be 0"},
		{inspect.Top, assay.Batch{Pred: columns(assay.Col([]string{"1", "x"}))}, inspect.Options{K: 1}, `row 2: "x" is not a number`},
		{inspect.Values, assay.Batch{Pred: frames.Pred, Group: scores.Group}, inspect.Options{}, "differ in length"},
		{inspect.Errors, frames, inspect.Options{}, "no labels"},
	} {
		err := tc.print(io.Discard, inspect.Batches(tc.batch), tc.opt)
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want an error with %q", err, tc.want)
		}
	}
}
