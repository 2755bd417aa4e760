// Package inner lets a public type offer methods to this module's other packages
// and not to users, to whom every exported name is a promise for good.
package inner

// A Door is embedded in a public type, under an unexported name.
type Door[T any] struct{ inside T }

// To returns a door to a value that has the further methods.
func To[T any](inside T) Door[T] { return Door[T]{inside} }

func (d *Door[T]) open() T { return d.inside }

func (d *Door[T]) put(inside T) { d.inside = inside }

// Put sets what is behind a public value's door.
func Put[T any](owner interface{ put(T) }, inside T) { owner.put(inside) }

// Of returns what is behind a public value's door.
func Of[T any](owner interface{ open() T }) T { return owner.open() }
