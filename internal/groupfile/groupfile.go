// Package groupfile writes the values of each group as CSV or Parquet, a block at a time.
package groupfile

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"

	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/pergroup"
)

// Rows is a table, in order.
type Rows struct {
	ID      string // the name of the column of ids
	Columns []pergroup.Column
	Read    func(visit func(pergroup.Block) error) error
}

// titles names the column of ids and then each of values, all differently.
func (r Rows) titles() []string {
	severalModels := slices.ContainsFunc(r.Columns, func(c pergroup.Column) bool { return c.Model != r.Columns[0].Model })
	names := []string{r.ID}
	for _, c := range r.Columns {
		name := c.Metric
		if severalModels {
			name += " " + c.Model
		}
		for slices.Contains(names, name) {
			name += "_"
		}
		names = append(names, name)
	}
	return names
}

// WriteCSV leaves an undefined value empty.
func (r Rows) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	record := r.titles()
	for i, name := range record {
		record[i] = escape.CSV(name)
	}
	if err := out.Write(record); err != nil {
		return err
	}
	err := r.Read(func(b pergroup.Block) error {
		for row, id := range b.IDs {
			record[0] = escape.CSV(id)
			for i, values := range b.Values {
				record[1+i] = escape.CSVNumber(values[row])
			}
			if err := out.Write(record); err != nil {
				return err
			}
		}
		return nil
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}
