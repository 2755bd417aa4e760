package pergroup

import (
	"bytes"
	"context"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
)

// A Block is some adjacent rows of a table.
type Block struct {
	IDs    []string
	Values [][]float64 // by column; NaN where a group has none
}

// A block ends once it has so many values, or bytes of ids.
const blockValues, blockText = 1 << 15, 1 << 20

// Read gives visit all rows, numbers in order and then texts. It may keep the ids of a block, but not its slices.
func (t *Table) Read(ctx context.Context, visit func(Block) error) error {
	m, err := newMerger(t.stretches, len(t.Columns))
	if err != nil {
		return err
	}
	// One block is merged while the one before is visited.
	var merged, visited Block
	for len(m.heap) > 0 || len(visited.IDs) > 0 {
		err := parallel.For(ctx, min(t.threads, 2), 2, func(_, task int) error {
			switch {
			case task == 1:
				err := m.fill(&merged)
				if err == nil {
					t.fillDifferences(merged)
				}
				return err
			case len(visited.IDs) > 0:
				return visit(visited)
			}
			return nil
		})
		if err != nil {
			return err
		}
		merged, visited = visited, merged
	}
	return nil
}

// A cursor is the unread part of a stretch.
type cursor struct {
	*stretch
	ahead record // the rest of a page
	pages int    // that have been read
	buf   []byte
}

// turn moves to the next page if this one is done. ahead is empty after the last.
func (c *cursor) turn() error {
	if len(c.ahead) > 0 || c.pages == len(c.ends) {
		return nil
	}
	from := 0
	if c.pages > 0 {
		from = c.ends[c.pages-1]
	}
	to := c.ends[c.pages]
	c.pages++
	if c.disk == nil {
		c.ahead = c.data[from:to]
		return nil
	}
	c.buf = column.Resize(c.buf, to-from)
	c.ahead = c.buf
	return c.disk.Read(c.buf, from)
}

// A merger joins the records of all stretches into rows.
type merger struct {
	heap    []head // by the record ahead
	columns int
	text    []byte // the ids of a block
	ends    []int  // of each
}

// A head is a cursor with the key of its next record.
type head struct {
	key uint64
	*cursor
}

func (h head) before(o head) bool {
	if h.key != o.key {
		return h.key < o.key
	}
	return bytes.Compare(h.ahead.id(), o.ahead.id()) < 0
}

func newMerger(stretches []*stretch, columns int) (*merger, error) {
	m := &merger{columns: columns}
	for _, s := range stretches {
		c := &cursor{stretch: s}
		if err := c.turn(); err != nil {
			return nil, err
		}
		m.heap = append(m.heap, head{c.ahead.key(), c})
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.sink(i)
	}
	return m, nil
}

// sink is heap.Fix without its calls through an interface, which took most of the time.
func (m *merger) sink(at int) {
	heap := m.heap
	h := heap[at]
	for child := 2*at + 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) {
			child += kernel.Bit(heap[child+1].before(heap[child]))
		}
		if !heap[child].before(h) {
			break
		}
		heap[at] = heap[child]
		at = child
	}
	heap[at] = h
}

// fill sets a block to the next rows.
func (m *merger) fill(b *Block) error {
	most := blockValues/(m.columns+1) + 1
	b.Values = column.Resize(b.Values, m.columns)
	for i := range b.Values {
		b.Values[i] = b.Values[i][:0]
	}
	m.text, m.ends = m.text[:0], m.ends[:0]
	for len(m.heap) > 0 && len(m.ends) < most && len(m.text) < blockText {
		if err := m.addRow(b.Values); err != nil {
			return err
		}
	}
	text := string(m.text)
	b.IDs = b.IDs[:0]
	from := 0
	for _, to := range m.ends {
		b.IDs = append(b.IDs, text[from:to])
		from = to
	}
	return nil
}

// addRow joins the records of the least id.
func (m *merger) addRow(values [][]float64) error {
	key := m.heap[0].key
	row, start := len(m.ends), len(m.text)
	m.text = append(m.text, m.heap[0].ahead.id()...)
	m.ends = append(m.ends, len(m.text))
	for i := range values {
		values[i] = append(values[i], math.NaN())
	}
	for len(m.heap) > 0 && m.heap[0].key == key && bytes.Equal(m.heap[0].ahead.id(), m.text[start:]) {
		c := m.heap[0].cursor
		for i, at := range c.columns {
			values[at][row] = c.ahead.value(i)
		}
		if err := m.advance(); err != nil {
			return err
		}
	}
	return nil
}

// advance passes the least record.
func (m *merger) advance() error {
	c := m.heap[0].cursor
	c.ahead = c.ahead[c.ahead.size(len(c.columns)):]
	if err := c.turn(); err != nil {
		return err
	}
	if len(c.ahead) > 0 {
		m.heap[0].key = c.ahead.key()
	} else {
		m.heap[0] = m.heap[len(m.heap)-1]
		m.heap = m.heap[:len(m.heap)-1]
	}
	if len(m.heap) > 0 {
		m.sink(0)
	}
	return nil
}
