// Package groupid holds the ids of groups, whether integers or text, and hashes, numbers and saves them.
package groupid

import (
	"hash/maphash"
	"strconv"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
)

// IDs is a list of group ids. Two ids are the same if key and tag are. An int64
// is its own key, with an empty tag. Text is tagged with itself, under a hash.
type IDs struct {
	Keys []uint64 // nil puts every row in one group

	Ends []uint32 // of each tag in Tags; nil if all are empty
	Tags []byte
	// Names, if set, has the tag of each key, and Ends is nil. Whoever keeps the keys must keep it with them.
	Names *Names

	starts []uint32 // what Stretches last gave
	rows   int      // that it was asked about
}

// MaxBytes keeps the tags of a run addressable in 32 bits.
const MaxBytes = 1 << 14

// The first byte of a tag.
const (
	tagLarge = 'u' // an integer of 2^63 or more
	tagText  = 's'
)

// New reads a column of integers or text. Text that spells an integer in
// the plain way is that integer.
func New(c column.Column, s *column.Scratch) IDs {
	switch c.Kind {
	case column.None:
		return IDs{}
	case column.Int64:
		return IDs{Keys: column.As[uint64](c)}
	case column.String, column.Coded:
		return textIDs(column.As[string](s.Plain(c)), s)
	case column.Uint64:
		return unsignedIDs(column.As[uint64](c), s)
	}
	keys := column.Take[int64](s, c.Len())
	column.ConvertInts(keys, c)
	return IDs{Keys: column.As[uint64](column.Of(keys))}
}

func unsignedIDs(keys []uint64, s *column.Scratch) IDs {
	ids := IDs{Keys: keys, Ends: column.Take[uint32](s, len(keys)), Tags: column.Take[byte](s, len(keys))}
	var end uint32
	for i, key := range keys {
		ids.Tags[end] = tagLarge
		end += uint32(key >> 63)
		ids.Ends[i] = end
	}
	return ids.trimmed(int(end))
}

func textIDs(texts []string, s *column.Scratch) IDs {
	size := len(texts)
	for _, text := range texts {
		size += len(text)
	}
	ids := IDs{
		Keys: column.Take[uint64](s, len(texts))[:0],
		Ends: column.Take[uint32](s, len(texts))[:0],
		Tags: column.Take[byte](s, size)[:0],
	}
	for _, text := range texts {
		ids.pushText(text)
	}
	return ids.trimmed(len(ids.Tags))
}

func (d *IDs) push(key uint64, large bool) {
	if large {
		d.Tags = append(d.Tags, tagLarge)
	}
	d.Keys = append(d.Keys, key)
	d.Ends = append(d.Ends, uint32(len(d.Tags)))
}

// keyOf returns the key of a text, and the first byte of its tag, or 0 if it has none.
func keyOf(text string) (key uint64, kind byte) {
	key, negative, ok := number.Integer(text)
	switch {
	case !ok:
		return maphash.String(textSeed, text), tagText
	case negative:
		return -key, 0
	case key >= 1<<63:
		return key, tagLarge
	}
	return key, 0
}

func (d *IDs) pushText(text string) {
	key, kind := keyOf(text)
	if kind == tagText {
		d.Tags = append(append(d.Tags, tagText), text...)
	}
	d.push(key, kind == tagLarge)
}

func (d IDs) trimmed(tagBytes int) IDs {
	if tagBytes == 0 {
		return IDs{Keys: d.Keys, Names: d.Names}
	}
	d.Tags = d.Tags[:tagBytes]
	return d
}

// Tag returns what tells id i from others with its key. It is empty for an int64.
func (d *IDs) Tag(i int) []byte {
	switch {
	case d.Names != nil:
		return d.Names.tag(d.Keys[i])
	case d.Ends == nil:
		return nil
	case i == 0:
		return d.Tags[:d.Ends[0]]
	}
	return d.Tags[d.Ends[i-1]:d.Ends[i]]
}

// AppendText appends id i as a user would write it.
func (d *IDs) AppendText(dst []byte, i int) []byte {
	tag := d.Tag(i)
	switch {
	case len(tag) == 0:
		return strconv.AppendInt(dst, int64(d.Keys[i]), 10)
	case tag[0] == tagLarge:
		return strconv.AppendUint(dst, d.Keys[i], 10)
	}
	return append(dst, tag[1:]...)
}

// Reset empties the list, and keeps its memory.
func (d *IDs) Reset() { *d = IDs{Keys: d.Keys[:0], Tags: d.Tags[:0]} }
