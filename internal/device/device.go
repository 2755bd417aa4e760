// Package device says what a GPU must do to order the rows of a state in place of the CPU.
package device

import (
	"context"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/state"
)

// A Device orders rows away from the CPU, and gives back only what the primitives need.
type Device interface {
	// Ready says why it cannot be used, if it cannot.
	Ready() error
	// Open makes a table of n rows, with a column for each of some. A Remote one is read
	// in place, one of kind None is absent, and any other gives only its kind and awaits Append.
	Open(ctx context.Context, n int, columns []column.Column) (Table, error)
}

// A Table is columns on a device. Its methods are safe to call from many goroutines.
type Table interface {
	// Append copies the next rows of the columns that are not Remote.
	Append(columns []column.Column) error
	Bounds(column int) (Bounds, error)
	// Order returns lists that last until the next Order or Close.
	Order(q Query) (*Ordered, error)
	Close() error
}

// Bounds sums up a column.
type Bounds struct {
	Lo, Hi         float64
	NaN, Fractions bool
}

// A Query names columns of a table, and what is wanted of each group.
type Query struct {
	Label, Score, Weight, Group int
	Classes                     bool // fill in Ordered.Classes
	Depth                       int  // if above 0, fill in Ordered.Grades and Ordered.Top
}

// Ordered is the groups of a table, in one order in all its lists.
type Ordered struct {
	// Counted says that every row is one positive or one negative, so that pairs are integers.
	Counted bool
	Classes Tally
	// Grades takes the label for the score. Mass.Pos counts the labels above 0, and Mass.Neg is the weight of all rows.
	Grades Tally
	// Top has each group's rows from the highest score down, and ties in input order, through the tie that holds the last rank.
	Top List[Ranked]
}

// A Tally is some groups and their cuts.
type Tally struct {
	Groups List[Summary]
	Cuts   List[state.Cut]
}

// A Summary is one group. Each end is where its part of a list stops, and the next group's starts.
type Summary struct {
	Mass                     state.Mass
	Wrong, Tied              float64 // in the unit of a PairCounter, unless Counted
	WrongCount, TiedCount    uint64
	RowsEnd, CutsEnd, TopEnd uint32
	_                        uint32
}

// Ranked is a row at the top of a group.
type Ranked struct{ Label, Score float64 }

// A List lies on a device.
type List[T any] struct {
	Len  int
	Read func(dst []T, from int) error
}

// Counter returns the group's pairs. counted is that of its Ordered.
func (s *Summary) Counter(counted bool) state.PairCounter {
	c := state.NewPairCounter(s.Mass, counted)
	c.AddTotals(s.WrongCount, s.TiedCount, s.Wrong, s.Tied)
	return c
}
