package parquet

import (
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// listState is the elements that were read ahead to find where a list ends.
type listState struct {
	values  []float64 // NaN where null
	repeats []uint32  // 0 where a list starts
	row     []float64
}

// readLists gives add the next n lists. A null or empty one comes as one NaN.
func (c *cursor) readLists(n int, s *column.Scratch, add func([]float64)) error {
	l := &c.list
	for range n {
		l.row = l.row[:0]
		for {
			if len(l.values) == 0 && (c.left > 0 || c.unread > 0) {
				if err := c.readElements(s); err != nil {
					return err
				}
			}
			if len(l.values) == 0 || len(l.row) > 0 && l.repeats[0] == 0 {
				break
			}
			l.row = append(l.row, l.values[0])
			if len(l.row) > table.MaxList {
				return unsupported{fmt.Errorf("a list is longer than the limit of %d; name another column", table.MaxList)}
			}
			l.values = l.values[1:]
			l.repeats = l.repeats[1:]
		}
		if len(l.row) == 0 {
			return errors.New("the column has fewer rows than its row group")
		}
		add(l.row)
	}
	return nil
}

func (c *cursor) readElements(s *column.Scratch) error {
	if err := c.ensurePage(); err != nil {
		return err
	}
	defer s.Rewind(s.Used())
	c.list.repeats = make([]uint32, min(c.left, 4*stretchLen))
	if err := c.repeats.read(c.list.repeats); err != nil {
		return err
	}
	elements, err := c.read(len(c.list.repeats), s)
	if err != nil {
		return err
	}
	c.list.values, err = table.Elements(elements)
	if err != nil {
		return unsupported{err}
	}
	return nil
}

// findWidth sets a list column's width to the length of its first list that has values.
func (r *Reader) findWidth(l *leaf) error {
	if l.maxRep == 0 {
		return nil
	}
	c := new(cursor)
	s := new(column.Scratch)
	for i := range r.meta.RowGroups {
		group := &r.meta.RowGroups[i]
		if group.NumRows == 0 {
			continue
		}
		if err := r.openCursor(c, l, group); err != nil {
			return err
		}
		for range group.NumRows {
			found, err := c.takeWidth(s)
			if found || err != nil {
				return err
			}
		}
	}
	return nil
}

// takeWidth sets the leaf's width by the next row, and reports whether that row has values.
func (c *cursor) takeWidth(s *column.Scratch) (found bool, err error) {
	if c.vectorFields != nil {
		err = c.readVectors(1, s, func(v table.Vector) {
			c.width = max(v.Len(), 1)
			found = v.Len() > 0
		})
		return found, err
	}
	err = c.readLists(1, s, func(list []float64) {
		c.width = len(list)
		found = !isEmpty(list)
	})
	return found, err
}
