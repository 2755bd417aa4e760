package render

import (
	"io"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/groupfile"
	"github.com/assay-eval/assay/internal/pergroup"
)

// PerGroupCSV writes a row for each group, under a column named id. An undefined value is empty.
func PerGroupCSV(w io.Writer, id string, g *assay.PerGroup) error {
	return groupRows(id, g).WriteCSV(w)
}

// PerGroupParquet is PerGroupCSV for Parquet. Ids are text, and an undefined value is null.
func PerGroupParquet(w io.Writer, id string, g *assay.PerGroup) error {
	return groupRows(id, g).WriteParquet(w)
}

func groupRows(id string, g *assay.PerGroup) groupfile.Rows {
	rows := groupfile.Rows{ID: id}
	all := pergroup.Block{IDs: g.IDs}
	for _, c := range g.Columns {
		rows.Columns = append(rows.Columns, pergroup.Column{Metric: c.Metric, Model: c.Model})
		all.Values = append(all.Values, c.Values)
	}
	rows.Read = func(visit func(pergroup.Block) error) error { return visit(all) }
	return rows
}
