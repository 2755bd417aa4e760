package groupid

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
)

// Append adds n ids. If their Names differ from those so far, all tags are written out.
func (d *IDs) Append(more IDs, n int) {
	if len(d.Keys) == 0 && d.Ends == nil {
		d.Names = more.Names
	}
	if d.Names != more.Names && d.Names != nil {
		d.writeTags()
	}
	if more.Ends != nil || d.Ends != nil || d.Names != more.Names {
		d.Ends = append(d.Ends, make([]uint32, len(d.Keys)-len(d.Ends))...)
		for i := range n {
			d.Tags = append(d.Tags, more.Tag(i)...)
			d.Ends = append(d.Ends, uint32(len(d.Tags)))
		}
	}
	d.Keys = append(d.Keys, more.Keys...)
}

// writeTags gives ids that have no Ends tags of their own.
func (d *IDs) writeTags() {
	d.Ends = d.Ends[:0]
	d.Tags = d.Tags[:0]
	for _, key := range d.Keys {
		if d.Names != nil {
			d.Tags = append(d.Tags, d.Names.tag(key)...)
		}
		d.Ends = append(d.Ends, uint32(len(d.Tags)))
	}
	d.Names = nil
}

// Pick returns the given ids, in memory from take.
func (d *IDs) Pick(rows []uint32, take func(column.Kind, int) column.Column) IDs {
	keys := take(column.Uint64, len(rows))
	column.Gather(keys, column.Of(d.Keys), rows)
	out := IDs{Keys: column.As[uint64](keys), Names: d.Names}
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
		sizes[i] = to - from
		from = to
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
	last := copy(out.Ends, out.Ends[1:]) // Each tag ends where the next starts.
	out.Ends[last] = uint32(len(d.Tags))
}
