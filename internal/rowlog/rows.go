package rowlog

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/state"
)

// The places of the columns, each of which may be absent. The scores follow, and then each label of a multi-label
// target, with the marks of where it is missing.
const (
	upperColumn = iota // the bits of the code above its cell's, if any is set
	labelColumn
	weightColumn
	showsColumn
	marksColumn
	keyColumn
	tagSizeColumn
	blockColumn
	firstScoreColumn
)

// rows is an input as columns of fixed width, and the tags of its group ids.
type rows struct {
	n       int
	columns []column.Column
	tags    []byte
	names   *groupid.Names
}

// maxTagBytes keeps the tags of rows that are gathered addressable in 32 bits, and their buffer small.
const maxTagBytes = 1 << 22

// rowsOf appends the columns to an empty list.
func rowsOf(in *state.Input, scores []int, columns []column.Column, s *column.Scratch) rows {
	columns = append(columns, column.Column{}, in.Label, column.Optional(in.Weight), column.Optional(in.Shows), column.Optional(in.Marks))
	columns = append(columns, column.Optional(in.IDs.Keys), column.Optional(sizesOf(in.IDs.Ends, s)), column.Optional(in.Block))
	for _, i := range scores {
		columns = append(columns, in.Scores[i])
	}
	for _, c := range in.Labels {
		columns = append(columns, c, column.Optional(c.Missing))
	}
	return rows{in.Len, columns, in.IDs.Tags, in.IDs.Names}
}

func sizesOf(ends []uint32, s *column.Scratch) []uint32 {
	if ends == nil {
		return nil
	}
	sizes := column.Take[uint32](s, len(ends))
	var from uint32
	for i, to := range ends {
		sizes[i] = to - from
		from = to
	}
	return sizes
}

// ids returns the group ids, with their ends in s.
func (r rows) ids(s *column.Scratch) groupid.IDs {
	ids := groupid.IDs{Keys: column.AsOptional[uint64](r.columns[keyColumn]), Names: r.names}
	sizes := column.AsOptional[uint32](r.columns[tagSizeColumn])
	if sizes == nil {
		return ids
	}
	ids.Tags = r.tags
	ids.Ends = column.Take[uint32](s, r.n)
	var end uint32
	for i, size := range sizes {
		end += size
		ids.Ends[i] = end
	}
	return ids
}

// setInput is the inverse of rowsOf, but for the group ids. It reuses the lists of in.
func setInput(in *state.Input, n int, columns []column.Column, scores []int) {
	in.Len = n
	in.Label = columns[labelColumn]
	in.Weight = column.AsOptional[float64](columns[weightColumn])
	in.Shows = column.AsOptional[float64](columns[showsColumn])
	in.Marks = column.AsOptional[float64](columns[marksColumn])
	in.Block = column.AsOptional[uint8](columns[blockColumn])
	in.Scores = in.Scores[:0]
	for i, at := range scores {
		for len(in.Scores) <= at {
			in.Scores = append(in.Scores, column.Column{})
		}
		in.Scores[at] = columns[firstScoreColumn+i]
	}
	labels := columns[firstScoreColumn+len(scores):]
	if len(labels) == 0 {
		in.Labels = nil
		return
	}
	in.Labels = in.Labels[:0]
	for pair := range slices.Chunk(labels, 2) {
		label := pair[0]
		label.Missing = column.AsOptional[bool](pair[1])
		in.Labels = append(in.Labels, label)
	}
	in.Label = in.Labels[0]
}

// A buffer gathers rows whose columns are of the same kinds.
type buffer struct {
	n      int
	kinds  []column.Kind
	memory [][]uint64 // by column
	tags   []byte
	names  *groupid.Names
	view   []column.Column
}

func (b *buffer) suits(more rows) bool {
	sameKind := func(k column.Kind, c column.Column) bool { return k == c.Kind }
	return b.n == 0 || b.names == more.names && slices.EqualFunc(b.kinds, more.columns, sameKind)
}

// extend makes room for n more rows like some others.
func (b *buffer) extend(like rows, n int) {
	if b.n == 0 {
		b.names = like.names
		b.kinds = b.kinds[:0]
		for _, c := range like.columns {
			b.kinds = append(b.kinds, c.Kind)
		}
	}
	b.n += n
	for len(b.memory) < len(b.kinds) {
		b.memory = append(b.memory, nil)
	}
	for i, k := range b.kinds {
		if words := (b.n*k.Width() + 7) / 8; words > len(b.memory[i]) {
			b.memory[i] = append(b.memory[i], make([]uint64, max(words-len(b.memory[i]), len(b.memory[i])))...)
		}
	}
}

// last returns the memory of the last n rows of a column.
func (b *buffer) last(i, n int) []byte {
	width := b.kinds[i].Width()
	return column.BytesOf(b.memory[i])[(b.n-n)*width : b.n*width]
}

func (b *buffer) add(more rows) {
	b.extend(more, more.n)
	for i, c := range more.columns {
		copy(b.last(i, more.n), c.Bytes())
	}
	b.tags = append(b.tags, more.tags...)
}

// rows returns those gathered. They last until the buffer changes.
func (b *buffer) rows() rows {
	b.view = column.Zeroed(b.view, len(b.kinds))
	for i, k := range b.kinds {
		if k != column.None {
			b.view[i] = column.Over(k, b.last(i, b.n))
		}
	}
	return rows{b.n, b.view, b.tags, b.names}
}

func (b *buffer) empty() {
	b.n = 0
	b.tags = b.tags[:0]
}

func (b *buffer) capacity() int64 {
	bytes := cap(b.tags)
	for _, words := range b.memory {
		bytes += 8 * cap(words)
	}
	return int64(bytes)
}
