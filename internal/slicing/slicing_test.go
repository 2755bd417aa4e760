package slicing_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	e "github.com/assay-eval/assay/internal/enginetest"
	"github.com/assay-eval/assay/internal/slicing"
)

func TestKeysReadBack(t *testing.T) {
	by, err := slicing.Parse([]string{"a", "a,b"})
	e.Must(t, err)
	values := []string{`say "1"`, ""}
	name, ok := by.ParseKey(by.Key(1, values))
	e.Expect(t, []any{ok, name.Slicing, name.Values}, []any{true, 1, values})
	for _, key := range []string{``, `1"x"`, `2"x"`, `0"x`, `-1"x"`} {
		if _, ok := by.ParseKey(key); ok {
			t.Errorf("%s is a key", key)
		}
	}
}

func TestNumbersComeBeforeTexts(t *testing.T) {
	e.Expect(t, slicing.InOrder(slices.Values([]string{"b", "10", "A", "9", "-1.5"})), "[-1.5 9 10 A b]")
}

func TestRowsAreNamed(t *testing.T) {
	for _, c := range []struct {
		by     string
		values column.Column
		want   string
	}{
		{"x", e.Of(2, math.NaN(), .5), "2||0.5"},
		{"x:buckets=0/10", e.Of(-1., 0, 10), "<0|[0,10)|>=10"},
		{"x:day", e.Of[int64](-1, 0, 86400), "1969-12-31|1970-01-01|1970-01-02"},
		{"x:week", e.Of("2021-01-03", "2021-01-04 00:00:00+01", "2021-01-04"), "2020-W53|2020-W53|2021-W01"},
	} {
		by, err := slicing.Parse([]string{c.by})
		e.Must(t, err)
		index := slicing.NewIndex(by, 10)
		codes, _ := by.NewCoder(0, index).Codes(c.values.Len(), func(string) column.Column { return c.values }, new(column.Scratch))
		var names []string
		for _, code := range codes {
			names = append(names, index.Keys(0)[code])
		}
		e.Expect(t, strings.Join(names, "|"), c.want)
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	for _, entry := range []string{"a,", "a,a", "a:buckets=2/1", "a:buckets=x"} {
		if _, err := slicing.Parse([]string{entry}); err == nil {
			t.Errorf("%s was taken", entry)
		}
	}
}
