package render

import (
	"encoding/csv"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
)

// titles names the column of ids and then each of values, all differently.
func titles(id string, g *assay.PerGroup) []string {
	severalModels := slices.ContainsFunc(g.Columns, func(c assay.GroupValues) bool { return c.Model != g.Columns[0].Model })
	names := []string{id}
	for _, c := range g.Columns {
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

// PerGroupCSV writes a row for each group, under a column named id. An undefined value is empty.
func PerGroupCSV(w io.Writer, id string, g *assay.PerGroup) error {
	out := csv.NewWriter(w)
	record := titles(id, g)
	for i, name := range record {
		record[i] = escape.CSV(name)
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for row := range g.IDs {
		record[0] = escape.CSV(g.IDs[row])
		for i, c := range g.Columns {
			record[1+i] = exactly(c.Values[row])
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// orderedGroup keeps its fields in the order given, where a parquet.Group sorts them.
type orderedGroup struct {
	parquet.Group
	names []string
}

func (o orderedGroup) Fields() []parquet.Field {
	fields := o.Group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int {
		return slices.Index(o.names, a.Name()) - slices.Index(o.names, b.Name())
	})
	return fields
}

// PerGroupParquet is PerGroupCSV for Parquet. Ids are text, and an undefined value is null.
func PerGroupParquet(w io.Writer, id string, g *assay.PerGroup) error {
	root := orderedGroup{parquet.Group{id: parquet.String()}, titles(id, g)}
	for _, name := range root.names[1:] {
		root.Group[name] = parquet.Optional(parquet.Leaf(parquet.DoubleType))
	}
	schema := parquet.NewSchema("groups", root)
	out := parquet.NewWriter(w, schema, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<20))
	row := make(parquet.Row, len(root.names))
	for i, id := range g.IDs {
		row[0] = parquet.ByteArrayValue([]byte(id)).Level(0, 0, 0)
		for k, c := range g.Columns {
			row[1+k] = parquet.DoubleValue(c.Values[i]).Level(0, 1, 1+k)
			if math.IsNaN(c.Values[i]) {
				row[1+k] = parquet.NullValue().Level(0, 0, 1+k)
			}
		}
		if _, err := out.WriteRows([]parquet.Row{row}); err != nil {
			return err
		}
	}
	return out.Close()
}
