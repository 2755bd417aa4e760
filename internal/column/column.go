// Package column holds a typed slice behind one type, so that rows travel as
// the caller has them and without an allocation.
package column

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// A Kind is the type of a column's elements.
type Kind uint8

// The kinds. None marks a column that is absent.
const (
	None Kind = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	String
	Coded   // text, as uint32 codes into a Dictionary
	Time    // int64 ticks since 1970 in UTC; see OfTimes
	Decimal // int64 digits; see OfDecimals
	Remote  // see Array, whose elements alone may be of the kinds that follow
	Float16
	BFloat16
)

var widths = [...]int{
	Bool: 1,
	Int8: 1, Int16: 2, Int32: 4, Int64: 8,
	Uint8: 1, Uint16: 2, Uint32: 4, Uint64: 8,
	Float16: 2, BFloat16: 2, Float32: 4, Float64: 8,
	String: int(unsafe.Sizeof("")), Coded: 4, Time: 8, Decimal: 8,
}

// Width returns the size of one element in bytes.
func (k Kind) Width() int { return widths[k] }

// IsText reports whether a row means what its Text says, as a cell of a CSV file does. The kinds
// besides String only hold that text in a form that is quicker to use, and Scratch.Plain writes it out.
func (k Kind) IsText() bool { return k >= String && k <= Decimal }

// Element lists the types that a column can hold.
type Element interface {
	bool | int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | float32 | float64 | string
}

// A Column is a view of a slice. It does not own the memory.
type Column struct {
	Name    string
	Kind    Kind
	Missing []bool // If not nil, marks the rows that hold no value.

	data unsafe.Pointer
	n    int

	dictionary *Dictionary // of Coded
	scale      int64       // of Time, the nanoseconds in a tick; of Decimal, the digits after the point
}

// Of returns a view of values.
func Of[T Element](values []T) Column {
	return Column{Kind: kindOf[T](), data: unsafe.Pointer(unsafe.SliceData(values)), n: len(values)}
}

var kindsByType = [...]Kind{
	reflect.Bool: Bool, reflect.String: String, reflect.Float32: Float32, reflect.Float64: Float64,
	reflect.Int: kindOf[int](), reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64,
	reflect.Uint: kindOf[uint](), reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64,
}

// OfUnderlying is Of for a type whose underlying type is an Element.
func OfUnderlying[T comparable](values []T) Column {
	return Column{Kind: kindsByType[reflect.TypeFor[T]().Kind()], data: unsafe.Pointer(unsafe.SliceData(values)), n: len(values)}
}

// Optional is Of, except that nil gives an absent column.
func Optional[T Element](values []T) Column {
	if values == nil {
		return Column{}
	}
	return Of(values)
}

// AsOptional undoes Optional.
func AsOptional[T Element](c Column) []T {
	if c.Kind == None {
		return nil
	}
	return As[T](c)
}

func kindOf[T Element]() Kind {
	const narrowInt = Kind(1 - math.MaxInt>>62) // 1 where int has 32 bits
	switch any((*T)(nil)).(type) {
	case *bool:
		return Bool
	case *int8:
		return Int8
	case *int16:
		return Int16
	case *int32:
		return Int32
	case *int64:
		return Int64
	case *int:
		return Int64 - narrowInt
	case *uint8:
		return Uint8
	case *uint16:
		return Uint16
	case *uint32:
		return Uint32
	case *uint64:
		return Uint64
	case *uint:
		return Uint64 - narrowInt
	case *float32:
		return Float32
	case *float64:
		return Float64
	}
	return String
}

// As returns the column's memory as a slice of T, which must be its own type or
// a numeric type of the same width.
func As[T Element](c Column) []T {
	k := kindOf[T]()
	if k.Width() != c.Kind.Width() || (k == String) != (c.Kind == String) {
		panic("column: viewed as a type of another size")
	}
	return unsafe.Slice((*T)(c.data), c.n)
}

// Bytes returns the memory of a column that is not of strings.
func (c Column) Bytes() []byte {
	return unsafe.Slice((*byte)(c.data), c.n*c.Kind.Width())
}

// BytesOf returns the memory of some numbers.
func BytesOf[T uint16 | uint32 | uint64 | float64](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// Over returns a column of a numeric kind whose memory is b, suitably aligned.
func Over(k Kind, b []byte) Column {
	return Column{Kind: k, data: unsafe.Pointer(unsafe.SliceData(b)), n: len(b) / k.Width()}
}

// Len returns the number of rows.
func (c Column) Len() int { return c.n }

// Slice returns rows [from, to). An absent column stays absent.
func (c Column) Slice(from, to int) Column {
	if c.Kind == None {
		return c
	}
	if from < 0 || from > to || to > c.n {
		panic("column: slice out of range")
	}
	if from < to {
		c.data = unsafe.Add(c.data, from*c.Kind.Width())
	}
	if c.Missing != nil {
		c.Missing = c.Missing[from:to]
	}
	c.n = to - from
	return c
}

// With returns values under c's name.
func (c Column) With(values Column) Column {
	values.Name = c.Name
	return values
}

// A Handle is the public face of a Column: other packages of this module can look inside, and users cannot.
type Handle struct{ c Column }

// Wrap returns a handle on c.
func Wrap(c Column) Handle { return Handle{c} }

// Unwrap returns the column behind a handle.
func Unwrap[H ~struct{ c Column }](h H) Column { return Handle(h).c }

// IsMissing reports whether row i is marked as holding no value.
func (c Column) IsMissing(i int) bool { return c.Missing != nil && c.Missing[i] }

// CheckLen refuses a column that is present and has not as many rows as the longest beside it.
func (c Column) CheckLen(longest int) error {
	switch {
	case c.Kind == None:
		return nil
	case c.n != longest:
		return fmt.Errorf("column %q has %d rows and the longest %d; give columns of one length", c.Name, c.n, longest)
	case c.Missing != nil && len(c.Missing) != longest:
		return fmt.Errorf("column %q has %d rows and %d marks of missing; give one mark for each row", c.Name, longest, len(c.Missing))
	}
	return nil
}

// TextOver returns a text whose memory is b.
func TextOver(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// BytesOver undoes TextOver.
func BytesOver(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
