package column

import "unsafe"

// An Array is a vector in a GPU's memory, which only package gpu can read.
type Array struct {
	Kind    Kind
	Address uint64
	Stride  int64 // in bytes
	// Stream is the one that writes it, or 0 if that is not known.
	Stream uint64
}

// OfArray returns a Remote column of n rows.
func OfArray(a *Array, n int) Column { return Column{Kind: Remote, data: unsafe.Pointer(a), n: n} }

// Array returns what a Remote column refers to, and nil for any other.
func (c Column) Array() *Array {
	if c.Kind != Remote {
		return nil
	}
	return (*Array)(c.data)
}

// ElementKind is Kind, or that of a Remote column's elements.
func (c Column) ElementKind() Kind {
	if a := c.Array(); a != nil {
		return a.Kind
	}
	return c.Kind
}
