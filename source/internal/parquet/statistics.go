package parquet

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// rulesOut reports whether the statistics of a group show that none of its rows is wanted.
func (r *Reader) rulesOut(group *rowGroup) bool {
	return r.RulesOut != nil && r.RulesOut(func(want int) column.Extent { return r.extent(group, r.leaves[want]) })
}

func (r *Reader) extent(group *rowGroup, l *leaf) column.Extent {
	stats := &group.Columns[l.index].MetaData.Statistics
	x := column.Extent{Complete: l.maxDef == 0 || stats.NullCount != nil && *stats.NullCount == 0}
	orders := r.meta.ColumnOrders
	ordered := l.index < len(orders) && orders[l.index].OfType != nil && l.hasKnownOrder()
	if ordered && stats.Min != nil && stats.Max != nil {
		x.Ends = l.ends(stats.Min, stats.Max)
	}
	mayComeAsText := l.stored == column.String && l.kind.IsText()
	if x.Ends.Kind == column.None && !mayComeAsText {
		x.Ends = new(column.Scratch).Column(l.kind, 0)
	}
	return x
}

// hasKnownOrder reports whether statistics order the values as they are ordered once read.
func (l *leaf) hasKnownOrder() bool {
	switch {
	case l.kind == column.Float32 || l.kind == column.Float64 || l.Type.V == format.Int96:
		return false
	case l.stored != column.String || l.kind == column.Decimal:
		return true
	}
	switch l.LogicalType.Value.(type) {
	case *format.StringType, *format.EnumType, *format.UUIDType:
		return true
	case nil:
		return !l.ConvertedType.Valid || l.converted(deprecated.UTF8, deprecated.Enum)
	}
	return false
}

// ends returns two values of the statistics as the column's rows would come, or no column if they cannot.
func (l *leaf) ends(least, greatest []byte) column.Column {
	var c column.Column
	size := l.stored.Width()
	if l.Type.V == format.FixedLenByteArray {
		size = int(l.TypeLength.V)
	}
	switch {
	case l.Type.V != format.ByteArray && (len(least) != size || len(greatest) != size):
		return c
	case l.stored == column.Bool:
		c = column.Of([]bool{least[0]&1 != 0, greatest[0]&1 != 0})
	case l.stored == column.String:
		c = column.Of([]string{string(least), string(greatest)})
	default:
		c = new(column.Scratch).Column(l.stored, 2)
		copy(c.Bytes(), slices.Concat(least, greatest))
	}
	if l.convert == nil {
		return c
	}
	err := table.Contain(func() error {
		c = l.convert(c, new(column.Scratch))
		return nil
	})
	_, isUUID := l.LogicalType.Value.(*format.UUIDType)
	if err != nil || c.Kind == column.String && !isUUID { // Decimals that come as text are not in the order of their bytes.
		return column.Column{}
	}
	return c
}
