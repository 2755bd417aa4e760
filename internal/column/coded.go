package column

import (
	"sync"
	"sync/atomic"
)

// A Dictionary is the texts that the codes of a Coded column stand for. It never changes, so goroutines share it.
// A text may come twice, and a text that no row has may be there.
type Dictionary struct {
	texts   []string
	id      uint64
	derived sync.Map // for each key of Derive, a function that gives the value
}

var dictionaries atomic.Uint64

// NewDictionary takes over some texts. An empty one gets the text "", so that 0 is always a code.
func NewDictionary(texts []string) *Dictionary {
	if len(texts) == 0 {
		texts = []string{""}
	}
	return &Dictionary{texts: texts, id: dictionaries.Add(1)}
}

// Texts returns the text of each code. Like those of any column, they may lie in a caller's memory.
func (d *Dictionary) Texts() []string { return d.texts }

// ID returns a number above 0 that no other dictionary has. Unlike a pointer, it keeps no memory alive.
func (d *Dictionary) ID() uint64 { return d.id }

// Derive returns what compute gave when it was first asked with this key, so that work on the
// entries is done once for all chunks and goroutines. The value lives as long as the dictionary.
func Derive[T any](d *Dictionary, key any, compute func() T) T {
	once, ok := d.derived.Load(key)
	if !ok {
		once, _ = d.derived.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}

// OfCodes returns a Coded column. Every code must be in d, also that of a missing row, which means nothing.
func OfCodes(codes []uint32, d *Dictionary) Column {
	c := Of(codes)
	c.Kind = Coded
	c.dictionary = d
	return c
}

// Dictionary returns that of a Coded column, whose codes As[uint32] gives, and nil for any other.
func (c Column) Dictionary() *Dictionary { return c.dictionary }

// longestText is the key of a dictionary's Longest.
type longestText struct{}

// Longest returns the most bytes that a row of a String or Coded column may have, and 0 for any other.
func (c Column) Longest() int {
	switch c.Kind {
	case Coded:
		return Derive(c.dictionary, longestText{}, Of(c.dictionary.texts).Longest)
	case String:
		longest := 0
		for _, text := range As[string](c) {
			longest = max(longest, len(text))
		}
		return longest
	}
	return 0
}
