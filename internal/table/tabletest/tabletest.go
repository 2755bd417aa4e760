// Package tabletest shows what a reader gives as text, for tests.
package tabletest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/table"
)

// Request asks the file "f" for some columns.
func Request(wants ...[]table.Want) table.Request {
	return table.Request{Path: "f", Wants: slices.Concat(wants...), Threads: 1, Progress: func(int64) {}}
}

// Rows writes each row of a block as its number and its values, as in "2: 1 0.5". A missing value is "-".
func Rows(b *table.Block) []string {
	var rows []string
	for i := range b.Len {
		row := fmt.Sprint(b.RowNumber(i), ":")
		for _, c := range b.Columns {
			if c.IsMissing(i) {
				row += " -"
			} else {
				row += " " + c.Text(i)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Read takes what an Open returns, and gives its Rows and then any error, joined by " | ".
func Read(r table.Reader, err error) string {
	if err != nil {
		return err.Error()
	}
	rows, err := readAll(r)
	if err != nil {
		rows = append(rows, err.Error())
	}
	return strings.Join(rows, " | ")
}

func readAll(r table.Reader) (rows []string, err error) {
	memory := new(table.Memory)
	for {
		task, err := r.Next(memory)
		if task == nil {
			return rows, err
		}
		err = task(func(b *table.Block) error {
			rows = append(rows, Rows(b)...)
			return nil
		})
		if err != nil {
			return rows, err
		}
	}
}

// Check fails the test unless got is want. A want that ends in "…" need only start it.
func Check(t testing.TB, got, want string) {
	t.Helper()
	start, open := strings.CutSuffix(want, "…")
	if got == want || open && strings.HasPrefix(got, start) {
		return
	}
	t.Errorf("got  %s\nwant %s", got, want)
}
