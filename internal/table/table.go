// Package table is what the readers of each file format have in common: how columns
// are asked for and found, and the blocks of rows that come back.
package table

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
)

// A Use says how to read a column of a format that has no types.
type Use uint8

// The uses. A reader that cannot meet one gives the cells as text.
const (
	Number Use = iota
	ID         // integers, if written plainly
	Text
)

// A Want is a column to read.
type Want struct {
	Name string
	Use  Use
	Flag string // the option that names the column, or "" for one of Batch.Columns
	// Lists lets one of Batch.Columns hold lists, as labels and scores always may.
	Lists bool
	// Bare is the column to take instead where columns have only numbers, or All.
	Bare string
}

// Wants returns a Want for each name that is not empty. Where columns have only numbers, "label" and "pred" are the first two.
func Wants(use Use, flag string, names ...string) []Want {
	var wants []Want
	for _, name := range names {
		if name == "" {
			continue
		}
		want := Want{Name: name, Use: use, Flag: flag}
		switch {
		case flag == "--label" && name == "label":
			want.Bare = "0"
		case flag == "--pred" && name == "pred":
			want.Bare = "1"
		}
		wants = append(wants, want)
	}
	return wants
}

// All is the Want.Bare that takes every column, as a list.
const All = "*"

// The limits that all formats share.
const (
	MaxColumns = 1 << 20
	MaxList    = 1 << 16
)

// DamagedCure ends a message about a binary file that does not decode.
const DamagedCure = "the file is damaged or cut short; write or copy it again"

// A Header says whether a text table's first line names its columns.
type Header uint8

// The kinds of header.
const (
	Named Header = iota
	NoHeader
	UnlessNumbers // there is none if the first line holds only numbers
)

// A Request says what to read from a file.
type Request struct {
	Path    string
	Wants   []Want
	Header  Header
	Threads int
	// Allowance bounds the pages and batches that are held at once.
	Allowance *Allowance
	// Follow passes on rows from a stream as soon as they come.
	Follow bool
	// Progress is told of each further stretch of the file's bytes that is done.
	Progress func(bytes int64)
	// RulesOut, if set, reports whether some rows need not be read, given the extent of each Want that it asks for.
	RulesOut func(extentOf func(want int) column.Extent) bool
	// First says that no rows come before the file's. Its first block is then never ruled out, since that shows the input's shape.
	First bool
}

// BlockLen is the most rows in a Block.
const BlockLen = 1 << 16

// A Block is some rows, valid until the function that got it returns.
type Block struct {
	Len     int
	Columns []column.Column // one for each Want, or for each element of one that is a list
	Widths  []int           // how many of Columns each Want has; nil if one each
	// Weight and Group are what the format itself gives each row, if anything.
	Weight, Group column.Column
	Row           int64   // the number of the first row in the file, from 1
	Rows          []int64 // the number of each row, if they are not consecutive
}

// RowNumber returns the number in the file of row i.
func (b *Block) RowNumber(i int) int64 {
	if b.Rows != nil {
		return b.Rows[i]
	}
	return b.Row + int64(i)
}

// Width returns how many of Columns a Want has, by its index.
func (b *Block) Width(want int) int {
	if b.Widths == nil {
		return 1
	}
	return b.Widths[want]
}

// Truncate keeps the first n rows.
func (b *Block) Truncate(n int) {
	for i, c := range b.Columns {
		b.Columns[i] = c.Slice(0, n)
	}
	b.Len = n
	b.Weight = b.Weight.Slice(0, n)
	b.Group = b.Group.Slice(0, n)
}

// BlockRows returns how many rows of some columns make a block.
func BlockRows(columns int) int { return max(min(BlockLen, 1<<22/max(columns, 1)), 1) }

// CutAtUneven shortens Len to the rows before the first uneven one of a column of lists, and returns its refusal.
// It returns nil if there is none among the rows that are left. Truncate must follow.
func (r *Request) CutAtUneven(b *Block, lists *Lists, column string) error {
	if lists == nil || lists.Uneven < 0 || lists.Uneven >= b.Len {
		return nil
	}
	b.Len = lists.Uneven
	return r.Refuse(b.RowNumber(lists.Uneven), column, "%s", lists.Problem)
}

// Refuse returns an error about one row.
func (r *Request) Refuse(row int64, column, format string, args ...any) error {
	return &assay.InputError{File: r.Path, Row: row, Column: column, Problem: fmt.Sprintf(format, args...)}
}

// Contain turns a panic into an error: decoders index by what the file says.
func Contain(decode func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the data does not decode")
		}
	}()
	return decode()
}

// A Reader splits a file into tasks.
type Reader interface {
	// Next returns the next task, or nil after the last. Calls do not overlap,
	// and each task that is returned is run.
	Next(m *Memory) (Task, error)
}

// A Task decodes a part of a file, on the worker whose Memory was given to Next.
// It may run beside other tasks. It emits any good rows before a bad one first.
type Task func(emit func(*Block) error) error

// Memory is what one worker keeps from task to task.
type Memory struct {
	Scratch column.Scratch
	Buffers Buffers
	own     any
}

// Buffers is the memory for a block of text.
type Buffers struct{ Block, Joined []byte }

// Own returns the worker's value of a reader's own type.
func Own[T any](m *Memory) *T {
	v, ok := m.own.(*T)
	if !ok {
		v = new(T)
		m.own = v
	}
	return v
}

// A Source is rows that are read as a file's are, and lie in none.
type Source interface {
	// Scan gives deliver each block of the wanted columns: the first alone, and the others perhaps on some threads.
	Scan(ctx context.Context, wants []Want, threads int, deliver func(*Block) error) error
}

// Sources are some, by the names that stand in place of paths.
type Sources map[string]Source

// A Span is bytes [From, To) of a file.
type Span struct{ From, To int64 }

// A Planned is a file whose reads take long, unless it is told of them beforehand.
type Planned interface {
	// Plan lists, once, the spans of each part that will be read, in the order of the parts' use.
	Plan(parts [][]Span)
	// Done says that a part is read no more.
	Done(part int)
}
