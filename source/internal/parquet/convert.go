package parquet

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// A converter turns a block's stored values into what they stand for.
type converter func(column.Column, *column.Scratch) column.Column

// converter returns that of the leaf's type, or nil.
func (l *leaf) converter(use table.Use) converter {
	times := func(unit time.Duration) converter {
		return func(c column.Column, s *column.Scratch) column.Column { return table.Times(c, unit, use, s) }
	}
	decimals := func(scale int32) converter {
		return func(c column.Column, s *column.Scratch) column.Column { return table.Decimals(c, scale, s) }
	}
	switch t := l.LogicalType.Value.(type) {
	case *format.DecimalType:
		return decimals(t.Scale)
	case *format.Float16Type:
		return halves
	case *format.UUIDType:
		return uuids
	case *format.DateType:
		return times(column.Day)
	case *format.TimestampType:
		if t.Unit.Value != nil {
			return times(t.Unit.Value.Duration())
		}
	}
	switch {
	case l.converted(deprecated.Decimal):
		return decimals(l.Scale.V)
	case l.converted(deprecated.Date):
		return times(column.Day)
	case l.converted(deprecated.TimestampMillis):
		return times(time.Millisecond)
	case l.converted(deprecated.TimestampMicros):
		return times(time.Microsecond)
	case l.Type.V == format.Int96:
		return func(c column.Column, s *column.Scratch) column.Column { return julianTimes(c, use, s) }
	}
	return nil
}

func halves(c column.Column, s *column.Scratch) column.Column {
	bits := column.Take[uint16](s, c.Len())
	for i, b := range column.As[string](s.Plain(c)) {
		bits[i] = 0
		if !c.IsMissing(i) {
			bits[i] = uint16(b[0]) | uint16(b[1])<<8
		}
	}
	return table.Halves(bits)
}

// spelledUUIDs is the key of a dictionary's entries as text.
type spelledUUIDs struct{}

// uuids spells ids as text files do, so that they are the same groups.
func uuids(c column.Column, _ *column.Scratch) column.Column {
	d := c.Dictionary()
	if d == nil {
		return column.Of(uuidTexts(column.As[string](c)))
	}
	spelled := column.Derive(d, spelledUUIDs{}, func() *column.Dictionary { return column.NewDictionary(uuidTexts(d.Texts())) })
	return column.OfCodes(column.As[uint32](c), spelled)
}

func uuidTexts(ids []string) []string {
	texts := make([]string, len(ids))
	for i, b := range ids {
		if b != "" {
			texts[i] = fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	}
	return texts
}

// julianTimes reads INT96: the nanoseconds of the day, then the Julian day.
func julianTimes(c column.Column, use table.Use, s *column.Scratch) column.Column {
	const unixEpoch = 2440588
	times := make([]time.Time, c.Len())
	for i, value := range column.As[string](s.Plain(c)) {
		if c.IsMissing(i) {
			times[i] = time.Unix(0, 0)
			continue
		}
		b := []byte(value)
		day := int64(int32(binary.LittleEndian.Uint32(b[8:])))
		nanoseconds := int64(binary.LittleEndian.Uint64(b))
		times[i] = time.Unix((day-unixEpoch)*86400, nanoseconds)
	}
	return table.TimesOf(times, use, s)
}
