package arrow

import (
	"io"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// Polars writes integers of 128 bits, and for one of them arrow-go refuses the whole
// schema. Binary values of 16 bytes have the same buffers, and a type whose first
// field is also its width, so the schema is changed to say that before arrow-go sees it.

// wideFields says of each such field, by its name through structs, whether it has a sign.
type wideFields map[string]bool

// A wideField is a Field of Schema.fbs, and its type.
type wideField struct {
	name       string
	field, typ flatbuffers.Table
}

// The members of Schema.fbs's union Type.
const (
	intType             = 2
	unionType           = 14
	fixedSizeBinaryType = 15
)

// disguise changes the fields in place, once all are found, since two may share a type.
func (w wideFields) disguise(found []wideField) {
	for _, f := range found {
		w[f.name] = f.typ.GetBoolSlot(slot(1), false)
		f.field.MutateByteSlot(slot(2), fixedSizeBinaryType)
		f.typ.MutateInt32Slot(slot(0), 16)
	}
}

// wideIntegers reads such values as decimals, which keep every digit.
func wideIntegers(c column.Column, signed bool) column.Column {
	bigEndian := make([]string, c.Len())
	for i, value := range column.As[string](c) {
		bytes := []byte(value)
		if !signed {
			bytes = append(bytes, 0)
		}
		slices.Reverse(bytes)
		bigEndian[i] = string(bytes)
	}
	out := column.Of(bigEndian)
	out.Missing = c.Missing
	return table.Decimals(out, 0, new(column.Scratch))
}

// withFooter is a file whose footer has been changed.
type withFooter struct {
	file   io.ReaderAt
	offset int64
	footer []byte
}

func (f withFooter) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	from := max(offset, f.offset)
	to := min(offset+int64(n), f.offset+int64(len(f.footer)))
	if from < to {
		copy(p[from-offset:to-offset], f.footer[from-f.offset:])
	}
	return n, err
}
