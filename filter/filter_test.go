package filter_test

import (
	"math"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/filter"
)

var columns = []assay.Column{
	assay.Col([]string{"a", "b", "c", "d"}).Named("row"),
	assay.Col([]int8{8, 9, 10, 0}).WithMissing([]bool{false, false, false, true}).Named("hour"),
	assay.Col([]string{"web", "app", "it's", ""}).WithMissing([]bool{false, false, false, true}).Named("site"),
	assay.Col([]float32{0.1, 0.5, float32(math.NaN()), float32(math.Inf(1))}).Named("pred"),
	assay.Col([]int64{1 << 53, 1<<53 + 1, -(1<<53 + 1), 7}).Named("id"),
	assay.Col([]uint64{math.MaxUint64, math.MaxUint64 - 1, 0, 7}).Named("hash"),
	assay.Col([]string{"9.0", "10", "007", "9007199254740993"}).Named("as text"),
	assay.Col([]string{"2024-05-01 09:00:00", "2024-05-01T11:00:00+02:00", "2024-05-01 00:00:00", "2024-05-01 09:00:00.5"}).Named("ts"),
	assay.Col([]string{"1714554000000000001", "1714554000000", "1714521599.5", "NA"}).Named("epoch"),
	assay.Col([]string{"1", "NA", " NA", "2"}).Named("na"),
	assay.Col([]int32{20240430, 20240501, 20240502, 20240503}).Named("day"),
	assay.Col([]string{"latest", "2024-05-01_v2", "02/05/2024", "2024/05/02"}).Named("slashed"),
	assay.Col([]bool{true, false, true, false}).Named("notable"),
}

// kept returns the rows that an expression keeps, and any notice.
func kept(t *testing.T, expr string) (rows, notice string, err error) {
	where, err := filter.Parse(expr)
	if err != nil {
		return "", "", err
	}
	report, err := assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"count"}, Where: where, By: []string{"row"}}, assay.Batch{Columns: columns})
	if err != nil {
		return "", "", err
	}
	for _, r := range report.Results {
		rows += r.Slice["row"]
	}
	return rows, strings.Join(report.Notices, ""), nil
}

func TestExpressions(t *testing.T) {
	for expr, want := range map[string]string{
		"hour >= 9": "bc", "hour>9": "c", "9 >= hour": "ab", "hour = 9": "b", "hour <> 9": "ac", "hour < 8.5": "a", "hour > -1e1": "abc",
		"site != 'web'": "bc", `site == "app"`: "b", "site == 'it''s'": "c", "site < 'j'": "bc",
		"site in ('web', 'app')": "ab", "site NOT IN ['web']": "bc", "hour in (8, 10.0)": "ac", "hour not in (8)": "bc", "id in ('7', 1)": "d",
		"hour == 8 or hour == 9 and site == 'app'": "ab", "(hour == 8 or hour == 9) and site == 'app'": "b",
		"not hour == 8 and not (site == 'app')": "c", "not not hour == 8": "a",
		"hour is null": "d", "pred is not null": "abd", "hour > 9 or id == 7": "cd", "not (hour > 9 and id == 0)": "abcd",
		"pred == 0.1": "a", "pred in (0.1, inf)": "ad", "pred != 0.5": "ad", "pred < 1e300": "ab",
		"id == 9007199254740993": "b", "id > 9007199254740992": "b", "id < -9007199254740992": "c", "id in (9007199254740992)": "a",
		"hash == 18446744073709551614": "b", "hash == id": "d", "site > row": "ac",
		"`as text` > 9": "bd", "`as text` == 7": "c", "`as text` == '7'": "", "`as text` > 9007199254740992": "d", "hour < `as text`": "ab",
		"ts == '2024-05-01T09:00'": "ab", "ts > '2024-05-01'": "abd",
		"ts in ('2024-05-01 09:00:00+00', '2024-04-01')": "ab", "ts not in ('2024-05-01 05:30:00+0530')": "abd", "ts >= epoch": "bc", "epoch < ts": "c",
		"epoch > '2024-05-01 09:00:00 UTC'": "a", "epoch in ('2024-05-01 09:00')": "b", "epoch < '2024-05-01'": "c",
		"na > 1": "d", "not na > 1": "a", "na not in (1)": "d", "na == 'NA'": "b", "na is null": "", "na == na": "abd", "day > 20240501": "cd", "na < hour": "a",
		"notable == true": "ac",
	} {
		got, _, err := kept(t, expr)
		if got != want || err != nil {
			t.Errorf("%s keeps %q, %v; want %q", expr, got, err, want)
		}
	}
}

func TestUndecidedRowsAreCounted(t *testing.T) {
	if _, notice, _ := kept(t, "hour > 0 and pred > 0"); !strings.Contains(notice, "left out 2 rows") {
		t.Errorf("the notice is %q", notice)
	}
}

func TestRefusals(t *testing.T) {
	for expr, want := range map[string]string{
		"":                       "ends too early",
		"hour >":                 "ends too early",
		"(hour > 1":              "ends too early",
		"hour > 1 && hour < 5":   `from "&& hour < 5" on`,
		"1 < hour < 5":           `from "< 5" on`,
		"site == 'web":           `from "'web" on`,
		`"as text" > 1`:          "names no column",
		"site in (web)":          "put quotes around web",
		"hour == null":           "is null",
		"hour < 1e999":           "too large",
		"site > 3":               `row 1: column "site": the filter compares "web" with a number`,
		"ts > 1714554000":        "write a time in quotes",
		"day > '2024-05-01'":     "compare it with a number",
		"hash > '2024-05-01'":    "seconds since 1970",
		"slashed > '2024-05-01'": `"02/05/2024" with a time; write it as in`,
		"huor > 3":               `no column "huor"`,
		strings.Repeat("(", 200): "nests deeper",
	} {
		_, _, err := kept(t, expr)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want an error with %q", expr, err, want)
		}
	}
}

func TestRowsThatAreFilteredOutAreNotChecked(t *testing.T) {
	where, err := filter.Parse("hour >= 9")
	if err != nil {
		t.Fatal(err)
	}
	_, err = assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"actual_ctr"}, Where: where},
		assay.Batch{Label: assay.Col([]string{"junk", "1", "5", "junk"}), Columns: columns})
	if err == nil || !strings.HasPrefix(err.Error(), `row 3: column "label": label 5`) {
		t.Errorf("got %v", err)
	}
}

func FuzzExpressions(f *testing.F) {
	f.Add("not (hour >= 9 or `as text` in (1, 'a''b')) and pred is not null and id != hash and ts < '2024-05-01'")
	f.Fuzz(func(t *testing.T, expr string) {
		rows, _, err := kept(t, expr)
		others, _, otherErr := kept(t, "not ("+expr+")")
		if err == nil && otherErr == nil && strings.ContainsAny(rows, others) {
			t.Errorf("%q keeps %q, and its opposite %q", expr, rows, others)
		}
	})
}
