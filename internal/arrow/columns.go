package arrow

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// A stretch is rows [from, to) of a batch.
type stretch struct {
	batch    arrow.RecordBatch
	from, to int64
}

// A field says how to read one column of a batch.
type field struct {
	path  []int // through structs
	use   table.Use
	width int                       // of its lists; 0 until one shows its length
	texts func() *column.Dictionary // nil unless it is read as Coded
}

// appendColumns adds the rows of one column to b. For a list, it returns what it made of them.
func appendColumns(b *table.Block, rows stretch, f field, s *column.Scratch) (*table.Lists, error) {
	arrays := follow(rows.batch, f.path)
	for i, a := range arrays {
		arrays[i] = array.NewSlice(a, rows.from, rows.to)
		defer arrays[i].Release() // Memory that came through the C interface is freed by its count.
	}
	own := arrays[len(arrays)-1]
	n := int(rows.to - rows.from)
	add, kind, err := listAdder(own)
	if err != nil {
		return nil, err
	}
	if add == nil {
		c, err := f.convert(own, s)
		for _, parent := range arrays[:len(arrays)-1] {
			markNulls(&c, parent)
		}
		b.Columns = append(b.Columns, c)
		return nil, err
	}
	out := table.NewLists(max(f.width, 1), n, s)
	for i := range n {
		if slices.ContainsFunc(arrays, func(a arrow.Array) bool { return a.IsNull(i) }) {
			out.Add(nil)
		} else {
			add(out, i)
		}
	}
	b.Columns = out.Append(b.Columns, kind, s)
	return out, nil
}

func (f field) convert(a arrow.Array, s *column.Scratch) (column.Column, error) {
	if f.texts == nil {
		return convert(a, f.use)
	}
	return coded(a.(*array.Dictionary), f.texts(), s)
}

// listAdder returns how to add a row of lists or vectors, and the kind of their elements. For another column add is nil.
func listAdder(a arrow.Array) (add func(to *table.Lists, row int), elements column.Kind, err error) {
	switch a := a.(type) {
	case array.ListLike:
		lists, err := readLists(a)
		return func(to *table.Lists, row int) { to.Add(lists.at(row)) }, lists.kind, err
	case *array.Struct:
		vectors, err := readVectors(a)
		return func(to *table.Lists, row int) { to.AddVector(vectors.at(row)) }, vectors.values.kind, err
	}
	return nil, column.None, nil
}

func markNulls(c *column.Column, a arrow.Array) {
	if a.NullN() <= 0 || c.Len() == 0 {
		return
	}
	if c.Missing == nil {
		c.Missing = make([]bool, c.Len())
	}
	for i := range c.Len() {
		c.Missing[i] = c.Missing[i] || a.IsNull(i)
	}
}

var fixedKinds = map[arrow.Type]column.Kind{
	arrow.INT8: column.Int8, arrow.INT16: column.Int16, arrow.INT32: column.Int32, arrow.INT64: column.Int64,
	arrow.UINT8: column.Uint8, arrow.UINT16: column.Uint16, arrow.UINT32: column.Uint32, arrow.UINT64: column.Uint64,
	arrow.FLOAT16: column.Uint16, arrow.FLOAT32: column.Float32, arrow.FLOAT64: column.Float64,
	arrow.DATE32: column.Int32, arrow.DATE64: column.Int64, arrow.TIMESTAMP: column.Int64, arrow.DURATION: column.Int64,
	arrow.DECIMAL32: column.Int32, arrow.DECIMAL64: column.Int64,
}

// raw returns the bytes of an array of values of one size.
func raw(a arrow.Array, size int) []byte {
	if a.Len() == 0 {
		return nil
	}
	return slices.Clip(a.Data().Buffers()[1].Bytes())[a.Data().Offset()*size:][:a.Len()*size]
}

func each[T column.Element](a arrow.Array, at func(int) T) column.Column {
	values := make([]T, a.Len())
	for i := range values {
		if a.IsValid(i) {
			values[i] = at(i)
		}
	}
	return column.Of(values)
}

func convertSlice(a arrow.Array, from, to int64, use table.Use) (column.Column, error) {
	a = array.NewSlice(a, from, to)
	defer a.Release()
	return convert(a, use)
}

// convertFixed reads numbers, times and decimals. For another type it returns no column.
func convertFixed(a arrow.Array, use table.Use) (c column.Column) {
	if kind, ok := fixedKinds[a.DataType().ID()]; ok {
		c = column.Over(kind, raw(a, kind.Width()))
	}
	s := new(column.Scratch)
	switch t := a.DataType().(type) {
	case *arrow.Float16Type:
		return table.Halves(column.As[uint16](c))
	case *arrow.Date32Type:
		return table.Times(c, column.Day, use, s)
	case *arrow.Date64Type:
		return millisecondDates(c, use, s)
	case *arrow.TimestampType:
		return table.Times(c, t.Unit.Multiplier(), use, s)
	case arrow.DecimalType:
		if c.Kind == column.None {
			c = littleEndian(a, t.(arrow.FixedWidthDataType).Bytes())
		}
		markNulls(&c, a)
		return table.Decimals(c, t.GetScale(), s)
	}
	return c
}

func millisecondDates(c column.Column, use table.Use, s *column.Scratch) column.Column {
	if use == table.Number {
		return table.Times(c, time.Millisecond, use, s)
	}
	const perDay = int64(column.Day / time.Millisecond)
	days := column.Take[int64](s, c.Len())
	for i, millis := range column.As[int64](c) {
		days[i] = millis / perDay
		if millis%perDay < 0 {
			days[i]--
		}
	}
	return column.OfTimes(days, column.Day)
}

// littleEndian returns integers that are wider than 64 bits as the big-endian bytes that table.Decimals reads.
func littleEndian(a arrow.Array, size int) column.Column {
	reversed := slices.Clone(raw(a, size))
	slices.Reverse(reversed)
	all := string(reversed)
	return each(a, func(i int) string { return all[len(all)-(i+1)*size:][:size] })
}

// convert returns an array that holds no lists as a column.
func convert(a arrow.Array, use table.Use) (c column.Column, err error) {
	c = convertFixed(a, use)
	switch typed := a.(type) {
	case *array.Null:
		c = column.Of(make([]uint8, a.Len()))
		c.Missing = slices.Repeat([]bool{true}, a.Len())
	case *array.Boolean:
		c = each(a, typed.Value)
	case interface{ Value(int) string }, interface{ Value(int) []byte }:
		c = each(a, textAt(a))
	case *array.Dictionary:
		c, err = lookUp(typed, use)
	case *array.RunEndEncoded:
		c, err = expandRuns(typed, use)
	}
	if c.Kind == column.None && err == nil {
		err = fmt.Errorf("type %v cannot be read", a.DataType())
	}
	markNulls(&c, a)
	return c, err
}

// expandRuns converts only the runs that these rows lie in.
func expandRuns(a *array.RunEndEncoded, use table.Use) (column.Column, error) {
	if a.Len() == 0 {
		return convertSlice(a.Values(), 0, 0, use)
	}
	first := a.GetPhysicalIndex(0)
	last := a.GetPhysicalIndex(a.Len() - 1)
	values, err := convertSlice(a.Values(), int64(first), int64(last+1), use)
	if err != nil {
		return values, err
	}
	rows := make([]uint32, a.Len())
	for i := range rows {
		run := a.GetPhysicalIndex(i)
		if run < first || run > last {
			return values, errors.New("its runs are out of order")
		}
		rows[i] = uint32(run - first)
	}
	return new(column.Scratch).Pick(values, rows), nil
}
