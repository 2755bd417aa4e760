// Package parquet reads the wanted columns of a Parquet file on many cores.
//
// parquet-go supplies the schema's types and the value encodings. The walk over
// pages is here, so that values go straight into a batch, a large row group can
// be split between tasks, and every size is checked before memory is taken.
package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// Magic starts and ends a Parquet file.
const Magic = "PAR1"

const (
	maxFooter = 256 << 20
	// smallFooter bytes are read from the end of a file before the size of its footer is known.
	smallFooter = 4 << 10
	// minTaskRows is the fewest rows that repay decoding a dictionary once more.
	minTaskRows = 1 << 18
	// shapeRows start the input even if they are ruled out.
	shapeRows = 1 << 12
)

// A Reader splits a Parquet file into tasks.
type Reader struct {
	table.Request
	file    io.ReaderAt
	size    int64
	meta    footer
	leaves  []*leaf // one for each Want
	widths  []int
	columns int

	plans   []groupPlan // by row group
	taskLen int64       // the most rows of a task

	group     int   // the row group of the next task
	at, first int64 // its first row, in the group and in the file
}

// A groupPlan is how a row group is to be read.
type groupPlan struct {
	ruledOut bool
	needed   int64 // the bytes that each task holds, if they are many
	rowsRead atomic.Int64
}

// Open reads the footer of a file of the given size.
func Open(req table.Request, file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{Request: req, file: file, size: size}
	var leaves []leaf
	err := table.Contain(func() (err error) {
		leaves, err = r.readLeaves()
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, explain(err))
	}
	leaves = withVectors(leaves)
	names := make([]string, len(leaves))
	for i, l := range leaves {
		names[i] = l.name
	}
	indexes, err := table.FindAll(names, req.Wants)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, err)
	}
	for i, index := range indexes {
		l := leaves[index]
		l.share = req.Allowance.Share()
		if err := l.choose(req.Wants[i].Use); err != nil {
			return nil, fmt.Errorf("%s: column %q: %w", req.Path, l.name, err)
		}
		if err := table.Contain(func() error { return r.findWidth(&l) }); err != nil {
			return nil, fmt.Errorf("%s: column %q: %w", req.Path, l.name, explain(err))
		}
		l.isLabel = req.Wants[i].Flag == "--label" && req.Wants[i].Use == table.Number
		r.leaves = append(r.leaves, &l)
		r.widths = append(r.widths, l.width)
		r.columns += l.width
	}
	if err := r.planTasks(); err != nil {
		return nil, err
	}
	return r, nil
}

// planTasks finds the row groups that need no reading, and shares out the rows of the others.
// It refuses pages that the cap has no room for.
func (r *Reader) planTasks() error {
	var rows, most int64
	var largest string
	r.plans = make([]groupPlan, len(r.meta.RowGroups))
	for i := range r.plans {
		// An uneven list is refused even in rows that the filter drops.
		r.plans[i].ruledOut = !r.hasLists() && r.rulesOut(&r.meta.RowGroups[i])
	}
	r.announceReads()
	first := r.First
	for i := range r.plans {
		group, plan := &r.meta.RowGroups[i], &r.plans[i]
		var name string
		if !plan.ruledOut || first {
			plan.needed, name = r.memoryNeeded(group)
		}
		if plan.needed > most {
			most, largest = plan.needed, name
		}
		if !plan.ruledOut {
			rows += group.NumRows
		}
		first = first && group.NumRows == 0
	}
	r.taskLen = max(minTaskRows, rows/int64(4*max(r.Threads, 1)))
	if !r.Allowance.Holds(most) {
		return fmt.Errorf("%s: column %q: %w", r.Path, largest, &table.TooLarge{Bytes: most, What: "the pages take", Cure: smallerPages})
	}
	return nil
}

func (r *Reader) hasLists() bool {
	return slices.ContainsFunc(r.leaves, func(l *leaf) bool { return l.maxRep > 0 })
}

// readLeaves reads the footer, and returns the columns of its schema.
func (r *Reader) readLeaves() ([]leaf, error) {
	if err := r.readFooter(); err != nil {
		return nil, err
	}
	leaves, err := readSchema(r.meta.Schema)
	if err != nil {
		return nil, err
	}
	return leaves, r.checkGroups(len(leaves))
}

// unsupported is an error about a file that is sound, and holds its own cure.
type unsupported struct{ error }

func explain(err error) error {
	if errors.As(err, &unsupported{}) {
		return err
	}
	return fmt.Errorf("%w: %s", err, table.DamagedCure)
}

// Next implements table.Reader.
func (r *Reader) Next(m *table.Memory) (table.Task, error) {
	for ; r.group < len(r.meta.RowGroups); r.group++ {
		group := &r.meta.RowGroups[r.group]
		left := group.NumRows - r.at
		if rows := r.taskRows(left); rows > 0 {
			return r.task(m, group, rows), nil
		}
		r.tellProgress(left)
		r.first += left
		r.at = 0
	}
	return nil, nil
}

// task returns that of the next rows, once there is room for its pages.
func (r *Reader) task(m *table.Memory, group *rowGroup, rows int64) table.Task {
	from, first := r.at, r.first
	index := r.group
	needed := r.plans[index].needed
	r.at += rows
	r.first += rows
	release := r.Allowance.Take(needed)
	outgrows := needed > r.Allowance.Share()
	return func(emit func(*table.Block) error) error {
		defer release()
		err := r.read(m, group, from, rows, first, emit)
		r.announceRead(index, rows)
		if outgrows {
			*table.Own[memory](m) = memory{}
			m.Scratch.Reset()
		}
		return err
	}
}

// taskRows returns how many of the rows that are left of a group the next task reads. It is 0 if they need no reading.
func (r *Reader) taskRows(left int64) int64 {
	switch {
	case left == 0:
		return 0
	case r.hasLists():
		return left // A page of lists does not say how many rows it has.
	case !r.plans[r.group].ruledOut:
		return evenPart(left, r.taskLen)
	case r.First && r.first == 0:
		return min(left, shapeRows)
	}
	return 0
}

func (r *Reader) tellProgress(rows int64) {
	if rows > 0 {
		r.Progress(int64(float64(r.size) * float64(rows) / float64(r.meta.NumRows)))
	}
}

// evenPart returns the length of the first part when rows are cut into the fewest
// parts of at most some length. Parts of even length leave no short one at the end.
func evenPart(rows, most int64) int64 {
	parts := (rows-1)/most + 1
	return (rows-1)/parts + 1
}

// memory is one worker's buffers.
type memory struct {
	cursors []*cursor
	block   table.Block
}

// openCursor starts c at the first row of a column in a group.
func (r *Reader) openCursor(c *cursor, l *leaf, group *rowGroup) error {
	for i := range l.vectorFields {
		if i == len(c.fields) {
			c.fields = append(c.fields, new(cursor))
		}
		if err := r.openCursor(c.fields[i], &l.vectorFields[i], group); err != nil {
			return err
		}
	}
	return c.open(r.file, r.size, l, &group.Columns[l.index], group.NumRows)
}

// read emits some rows of a group, from the one that is first in the file.
func (r *Reader) read(m *table.Memory, group *rowGroup, from, rows, first int64, emit func(*table.Block) error) error {
	mem := table.Own[memory](m)
	for len(mem.cursors) < len(r.leaves) {
		mem.cursors = append(mem.cursors, new(cursor))
	}
	for i, l := range r.leaves {
		c := mem.cursors[i]
		err := table.Contain(func() error {
			if err := r.openCursor(c, l, group); err != nil {
				return err
			}
			return c.skip(from, &m.Scratch)
		})
		if err != nil {
			return r.refusePages(first+1, l, err)
		}
	}
	for end := first + rows; first < end; {
		m.Scratch.Reset()
		n := int(evenPart(end-first, int64(table.BlockRows(r.columns))))
		for _, c := range mem.cursors[:len(r.leaves)] {
			n = c.rowsOfBlock(n)
		}
		b := &mem.block
		*b = table.Block{Len: n, Row: first + 1, Columns: b.Columns[:0], Widths: r.widths}
		if err := r.emitBlock(b, mem.cursors, &m.Scratch, emit); err != nil {
			return err
		}
		first += int64(b.Len)
		r.tellProgress(int64(b.Len))
	}
	return nil
}

func (r *Reader) refusePages(row int64, l *leaf, err error) error {
	return r.Refuse(row, l.name, "in the pages from this row on, %v", explain(err))
}

// emitBlock fills in the columns of b and emits it, or the rows before an uneven list.
func (r *Reader) emitBlock(b *table.Block, cursors []*cursor, s *column.Scratch, emit func(*table.Block) error) error {
	n := b.Len
	var uneven error
	for i, l := range r.leaves {
		var lists *table.Lists
		err := table.Contain(func() (err error) {
			lists, err = cursors[i].appendColumns(b, n, s)
			return err
		})
		if err != nil {
			return r.refusePages(b.Row, l, err)
		}
		if err := r.CutAtUneven(b, lists, l.name); err != nil {
			uneven = err
		}
	}
	b.Truncate(b.Len)
	if err := emit(b); err != nil {
		return err
	}
	return uneven
}

// appendColumns adds the next n rows to b. For a column of lists, it returns what it made of them.
func (c *cursor) appendColumns(b *table.Block, n int, s *column.Scratch) (lists *table.Lists, err error) {
	if c.maxRep == 0 {
		col, err := c.read(n, s)
		b.Columns = append(b.Columns, col)
		return nil, err
	}
	lists = table.NewLists(c.width, n, s)
	if c.vectorFields != nil {
		err = c.readVectors(n, s, lists.AddVector)
	} else {
		err = c.readLists(n, s, lists.Add)
	}
	b.Columns = lists.Append(b.Columns, c.kind, s)
	return lists, err
}

// Is reports whether a file that starts with head is Parquet.
func Is(head []byte) bool {
	return bytes.HasPrefix(head, []byte(Magic)) || bytes.HasPrefix(head, []byte("PARE\x15"))
}
