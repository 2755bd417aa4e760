package groupid

import (
	"bytes"
	"hash/fnv"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"strconv"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/radix"
)

// IDs is a list of group ids. Two ids are the same if key and tag are. An int64
// is its own key, with an empty tag. Text is tagged with itself, under a hash.
type IDs struct {
	Keys []uint64 // nil puts every row in one group

	Ends []uint32 // of each tag in tags; nil if all are empty
	Tags []byte

	starts []uint32 // what Stretches last gave, for this many
	rows   int
}

// MaxBytes keeps the tags of a run addressable in 32 bits.
const MaxBytes = 1 << 14

// The first byte of a tag.
const (
	tagLarge = 'u' // an integer of 2^63 or more
	tagText  = 's'
)

// Seeds differ between processes, so that no file can crowd the hash tables.
var textSeed, keySeed = maphash.MakeSeed(), rand.Uint64()

// Mix hashes a key. Its high bits are the best.
func Mix(key uint64) uint64 { return mix(key ^ keySeed) }

func mix(seeded uint64) uint64 {
	hi, lo := bits.Mul64(seeded, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0xd6e8feb86659fd93
}

// New reads a column of integers or strings. Text that spells an integer in
// the plain way is that integer.
func New(c column.Column, s *column.Scratch) IDs {
	switch c.Kind {
	case column.None:
		return IDs{}
	case column.Int64:
		return IDs{Keys: column.As[uint64](c)}
	case column.String:
		return textIDs(column.As[string](c), s)
	case column.Uint64:
		ids := IDs{Keys: column.As[uint64](c), Ends: column.Take[uint32](s, c.Len()), Tags: column.Take[byte](s, c.Len())}
		var end uint32
		for i, key := range ids.Keys {
			ids.Tags[end] = tagLarge
			end += uint32(key >> 63)
			ids.Ends[i] = end
		}
		return ids.trimmed(int(end))
	}
	keys := column.Take[int64](s, c.Len())
	column.ConvertInts(keys, c)
	return IDs{Keys: column.As[uint64](column.Of(keys))}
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

func (d *IDs) pushText(text string) {
	key, negative, ok := number.Integer(text)
	switch {
	case !ok:
		d.Tags = append(append(d.Tags, tagText), text...)
		d.push(maphash.String(textSeed, text), false)
	case negative:
		d.push(-key, false)
	default:
		d.push(key, key >= 1<<63)
	}
}

// Fingerprint returns a number that stands for id i. Two integers below 2^63 never share one, and other ids hardly ever.
func (d *IDs) Fingerprint(i int) uint64 {
	if len(d.Tag(i)) == 0 {
		return d.Keys[i]
	}
	return Mix(d.Keys[i])
}

// Stable returns a hash of id i that, unlike its key, is the same in every process.
func (d *IDs) Stable(i int) uint64 {
	key := d.Keys[i]
	tag := d.Tag(i)
	if len(tag) > 0 && tag[0] == tagText {
		h := fnv.New64a()
		_, _ = h.Write(tag) // A hash never fails.
		key = h.Sum64()
	} else if len(tag) > 0 { // apart from the negative integer with its bits
		key = kernel.Hash(key)
	}
	return kernel.Hash(key)
}

// CellKeys returns what a level of partitioning hashes. Past the first, it must part ids that share a key, as -1 and 2^64-1 do.
func (d *IDs) CellKeys(level uint64, s *column.Scratch) []uint64 {
	if level == 0 || d.Ends == nil {
		return d.Keys
	}
	keys := column.Take[uint64](s, len(d.Keys))
	for i := range keys {
		keys[i] = d.Fingerprint(i)
	}
	return keys
}

// StretchesUpTo returns the first row of each stretch of equal ids among some rows, or nil if there are more than most.
func (d *IDs) StretchesUpTo(rows, most int, s *column.Scratch) []uint32 {
	keys := d.Keys[:min(rows, len(d.Keys))]
	starts := column.Take[uint32](s, most+1)[:1]
	starts[0] = 0
	for i := 1; i < len(keys); i++ {
		for last := keys[i-1]; d.Ends == nil && i+8 < len(keys); i += 8 {
			k := keys[i : i+8]
			if (k[0]^last)|(k[1]^last)|(k[2]^last)|(k[3]^last)|(k[4]^last)|(k[5]^last)|(k[6]^last)|(k[7]^last) != 0 {
				for keys[i] == last {
					i++
				}
				break
			}
		}
		if keys[i] == keys[i-1] && (d.Ends == nil || d.same(i, i-1)) {
			continue
		}
		// Rows that start out far too scattered are not looked at further.
		starts = append(starts, uint32(i))
		if len(starts) > most || most < rows && len(starts) == 1024 && i < 1280 {
			return nil
		}
	}
	return starts
}

func (d IDs) trimmed(tagBytes int) IDs {
	if tagBytes == 0 {
		return IDs{Keys: d.Keys}
	}
	d.Tags = d.Tags[:tagBytes]
	return d
}

func (d *IDs) Tag(i int) []byte {
	switch {
	case d.Ends == nil:
		return nil
	case i == 0:
		return d.Tags[:d.Ends[0]]
	}
	return d.Tags[d.Ends[i-1]:d.Ends[i]]
}

func (d *IDs) same(i, j int) bool {
	return d.Keys[i] == d.Keys[j] && (d.Ends == nil || bytes.Equal(d.Tag(i), d.Tag(j)))
}

// Append adds n ids.
func (d *IDs) Append(more IDs, n int) {
	if more.Ends != nil || d.Ends != nil {
		d.Ends = append(d.Ends, make([]uint32, len(d.Keys)-len(d.Ends))...)
		for i := range n {
			d.Tags = append(d.Tags, more.Tag(i)...)
			d.Ends = append(d.Ends, uint32(len(d.Tags)))
		}
	}
	d.Keys = append(d.Keys, more.Keys...)
}

// Pick returns the given ids, in memory from take.
func (d *IDs) Pick(rows []uint32, take func(column.Kind, int) column.Column) IDs {
	keys := take(column.Uint64, len(rows))
	column.Gather(keys, column.Of(d.Keys), rows)
	out := IDs{Keys: column.As[uint64](keys)}
	if d.Ends == nil {
		return out
	}
	out.Ends = column.As[uint32](take(column.Uint32, len(rows)))
	size := 0
	for i, row := range rows {
		size += len(d.Tag(int(row)))
		out.Ends[i] = uint32(size)
	}
	out.Tags = take(column.Uint8, size).Bytes()[:0]
	for _, row := range rows {
		out.Tags = append(out.Tags, d.Tag(int(row))...)
	}
	return out
}

// PutTags gives out the tags, each at its place.
func (d *IDs) PutTags(out *IDs, places []uint32, take func(column.Kind, int) column.Column, s *column.Scratch) {
	out.Ends = column.As[uint32](take(column.Uint32, len(places)))
	out.Tags = take(column.Uint8, len(d.Tags)).Bytes()
	sizes := column.Take[uint32](s, len(places))
	var from uint32
	for i, to := range d.Ends {
		sizes[i], from = to-from, to
	}
	clear(out.Tags)
	kernel.Put(out.Ends, sizes, places)
	radix.StartsFromCounts(out.Ends)
	starts := sizes
	kernel.Pick(starts, out.Ends, places)
	from = 0
	for i, to := range d.Ends {
		copy(out.Tags[starts[i]:], d.Tags[from:to])
		from = to
	}
	out.Ends[copy(out.Ends, out.Ends[1:])] = uint32(len(d.Tags))
}

func idText(key uint64, tag []byte) string {
	switch {
	case len(tag) == 0:
		return strconv.FormatInt(int64(key), 10)
	case tag[0] == tagLarge:
		return strconv.FormatUint(key, 10)
	}
	return string(tag[1:])
}

// Stretches returns the first row of each stretch of equal ids among n rows.
func (d *IDs) Stretches(n int, s *column.Scratch) []uint32 {
	if d.starts == nil || d.rows != n {
		d.starts = d.StretchesUpTo(n, n, s)
		d.rows = n
	}
	return d.starts
}

// Part returns which of some parts id i belongs to, the same in every process.
func (d *IDs) Part(i, parts int) int {
	part, _ := bits.Mul64(d.Stable(i), uint64(parts))
	return int(part)
}

// Reset empties the list, and keeps its memory.
func (d *IDs) Reset() { *d = IDs{Keys: d.Keys[:0], Tags: d.Tags[:0]} }

// Salted hashes keys for one level of partitioning, so that each level parts them anew.
type Salted uint64

// Salt returns the hash of a level. That of level 0 is Mix.
func Salt(level uint64) Salted { return Salted(Mix(level)*level ^ keySeed) }

// Mix hashes a key. Its high bits are the best.
func (s Salted) Mix(key uint64) uint64 { return mix(key ^ uint64(s)) }
