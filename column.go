package assay

import (
	"context"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/gpu"
)

// A Column is a slice of numbers, booleans or strings. The zero Column is absent.
type Column column.Handle

// Col returns a Column that refers to values, without copying them. Strings in a
// column of labels, scores or weights are read as numbers.
func Col[T ~bool | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64 | ~string](values []T) Column {
	return Column(column.Wrap(column.OfUnderlying(values)))
}

// Named returns the column with a name, for error messages and for Batch.Columns.
func (c Column) Named(name string) Column {
	raw := column.Unwrap(c)
	raw.Name = name
	return Column(column.Wrap(raw))
}

// WithMissing returns the column with no value in the rows where missing is
// true. A NaN needs no such mark.
func (c Column) WithMissing(missing []bool) Column {
	raw := column.Unwrap(c)
	raw.Missing = missing
	return Column(column.Wrap(raw))
}

// Len returns the number of rows.
func (c Column) Len() int { return column.Unwrap(c).Len() }

func (c Column) present() bool { return column.Unwrap(c).Kind != column.None }

// raw returns the column, named for its role if it has no name.
func (c Column) raw(role string) column.Column {
	raw := column.Unwrap(c)
	if raw.Name == "" {
		raw.Name = role
	}
	return raw
}

func (c Column) slice(from, to int) Column {
	return Column(column.Wrap(column.Unwrap(c).Slice(from, to)))
}

// fetched returns the column in the host's memory. Only the C interface makes one that is not.
func (c Column) fetched(ctx context.Context) (Column, error) {
	raw, err := gpu.Fetch(ctx, column.Unwrap(c))
	return Column(column.Wrap(raw)), err
}
