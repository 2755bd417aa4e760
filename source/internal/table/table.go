// Package table is what the readers of each file format have in common.
package table

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/suggest"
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
	Flag string // the option that names the column, for messages
}

// A Request says what to read from a file.
type Request struct {
	Path    string
	Wants   []Want
	Threads int
	// Follow passes on rows from a stream as soon as they come.
	Follow bool
	// Progress is told of each further stretch of the file's bytes that is done.
	Progress func(bytes int64)
}

// BlockLen is the most rows in a Block.
const BlockLen = 1 << 16

// A Block is some rows, valid until the function that got it returns.
type Block struct {
	Len     int
	Columns []column.Column // one for each Want
	Row     int64           // the number of the first row in the file, from 1
	Rows    []int64         // the number of each row, if they are not consecutive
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
	own     any
}

// Own returns the worker's value of a reader's own type.
func Own[T any](m *Memory) *T {
	v, ok := m.own.(*T)
	if !ok {
		v = new(T)
		m.own = v
	}
	return v
}

// Find returns the index in names of a wanted column. Case and padding count
// only if they tell columns apart.
func Find(names []string, want Want) (int, error) {
	for _, match := range []func(string) bool{
		func(name string) bool { return name == want.Name },
		func(name string) bool {
			return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(want.Name))
		},
	} {
		found := -1
		for i, name := range names {
			if !match(name) {
				continue
			}
			if found >= 0 {
				return 0, fmt.Errorf("columns %d and %d could both be %s; rename one", found+1, i+1, suggest.Quote(want.Name))
			}
			found = i
		}
		if found >= 0 {
			return found, nil
		}
	}
	if want.Flag != "" {
		want.Flag = " for " + want.Flag
	}
	return 0, fmt.Errorf("there is no column %s%s; %s", suggest.Quote(want.Name), want.Flag, suggest.Cure(want.Name, names))
}

// FindAll is Find for each of wants.
func FindAll(names []string, wants []Want) ([]int, error) {
	indexes := make([]int, len(wants))
	for i, want := range wants {
		var err error
		if indexes[i], err = Find(names, want); err != nil {
			return nil, err
		}
	}
	return indexes, nil
}
