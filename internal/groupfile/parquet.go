package groupfile

import (
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/pergroup"
)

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

// quickSnappy searches less than parquet-go's encoder, which takes three times as long to save a little more.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

// rowGroupBytes, before compression, end a row group, which the writer holds in memory.
const rowGroupBytes = 8 << 20

// WriteParquet writes ids as text, and an undefined value as null.
func (r Rows) WriteParquet(w io.Writer) error {
	root := orderedGroup{parquet.Group{r.ID: parquet.String()}, r.titles()}
	for _, name := range root.names[1:] {
		root.Group[name] = parquet.Optional(parquet.Leaf(parquet.DoubleType))
	}
	out := parquetWriter{Writer: parquet.NewWriter(w, parquet.NewSchema("groups", root), parquet.Compression(quickSnappy{&parquet.Snappy}))}
	if err := r.Read(out.write); err != nil {
		return err
	}
	return out.Close()
}

type parquetWriter struct {
	*parquet.Writer
	values []parquet.Value
	held   int // bytes in this row group
}

func (p *parquetWriter) write(b pergroup.Block) error {
	const step = 1024 // so that the values stay in cache
	for from := 0; from < len(b.IDs); from += step {
		if err := p.writeRows(b, from, min(from+step, len(b.IDs))); err != nil {
			return err
		}
	}
	return nil
}

func (p *parquetWriter) writeRows(b pergroup.Block, from, to int) error {
	p.values = column.Resize(p.values, to-from)
	for i, id := range b.IDs[from:to] {
		p.values[i] = parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(id), len(id))) // It is only read.
		p.held += len(id)
	}
	columns := p.ColumnWriters()
	if _, err := columns[0].WriteRowValues(p.values); err != nil {
		return err
	}
	for k, values := range b.Values {
		null := parquet.NullValue().Level(0, 0, 1+k)
		for i, v := range values[from:to] {
			if math.IsNaN(v) {
				p.values[i] = null
			} else {
				p.values[i] = parquet.DoubleValue(v).Level(0, 1, 1+k)
			}
		}
		if _, err := columns[1+k].WriteRowValues(p.values); err != nil {
			return err
		}
	}
	p.held += 8 * len(columns) * (to - from)
	if p.held < rowGroupBytes {
		return nil
	}
	p.held = 0
	return p.Flush()
}
