package describe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
)

var gap = metric.Def{
	Name:    "gap",
	Aliases: []string{"spread"},
	Summary: "The `|gap|` between classes.",
	Better:  metric.Higher,
	Options: []metric.Option{{Name: "side", Choices: []string{"left", "right"}, Default: "left", Help: "Which side."}},
}

func wantAll(t *testing.T, got string, err error, parts ...string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

func TestTerminalHasNoMarkdown(t *testing.T) {
	var list, page strings.Builder
	err := Metrics(&list, []metric.Def{gap})
	wantAll(t, list.String(), err, "gap, spread  The |gap| between classes.\n")
	err = Metric(&page, gap)
	wantAll(t, page.String(), err, "Also called: spread\n", "Better: higher\n", "(default left)\n      Which side.\n")
}

func TestReferenceEscapesCells(t *testing.T) {
	var out strings.Builder
	listed := gap
	listed.Family = "Regression"
	listed.Options = []metric.Option{{Name: "side", Default: "left", Help: "Which side of `|gap|`."}}
	err := Reference(&out, []metric.Def{listed})
	wantAll(t, out.String(), err, "| [Regression](#regression) | [`gap`](#gap) |\n", "## Regression\n\n### `gap`\n", "(default `left`) | Which side of `\\|gap\\|`. |\n")
}

func TestWrap(t *testing.T) {
	word := strings.Repeat("x", 38) // Two of them, a space and the indent make 79 columns.
	want := fmt.Sprintf("  %s %[1]s\n  %[1]s\n", word)
	if got := wrap(strings.Repeat(word+" ", 3), "  "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInfos(t *testing.T) {
	ev, err := assay.New(assay.Config{Metrics: []string{"mae", "rmse"}, SkipMissing: true})
	if err != nil {
		t.Fatal(err)
	}
	if err := ev.Add(assay.Batch{Label: assay.Col([]int{0, 1}), Pred: []assay.Column{assay.Col([]int{1, 1})}}); err != nil {
		t.Fatal(err)
	}
	infos := []Info{InfoOf("day", ev)}
	var table, asJSON strings.Builder
	err = Infos(&table, infos, false)
	wantAll(t, table.String(), err, "name            day\nrows            2\nmetrics         mae\n                rmse\n", "missing         skip\n")
	if strings.Contains(table.String(), "window") {
		t.Errorf("a setting that is not made is listed:\n%s", table.String())
	}
	err = Infos(&asJSON, infos, true)
	wantAll(t, asJSON.String(), err, `"name": "day"`, `"rows": 2`)
}
