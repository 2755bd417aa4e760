// Package inspect prints rows for debugging, as Paddle's six printers do.
//
// Each printer streams: it holds one row, or one sequence's best, and the start
// positions that it prints last. A sequence is a stretch of adjacent rows with
// one Batch.Group, and a sub-sequence a stretch within it with one value in the
// column that Options.Subgroup names.
package inspect

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// Rows gives its batches to add, in order. What is printed is in Batch.Pred.
type Rows func(add func(assay.Batch) error) error

// Batches returns the Rows of batches that are at hand.
func Batches(batches ...assay.Batch) Rows {
	return func(add func(assay.Batch) error) error {
		for _, b := range batches {
			if err := add(b); err != nil {
				return err
			}
		}
		return nil
	}
}

// Options holds the settings of all printers; each reads those that concern it.
// Subgroup, ID and Probability name columns of Batch.Columns.
type Options struct {
	Subgroup string

	K int // for Top and Frames: how many of the best to print

	// For Errors: how labels are read (Classes and Positive), the threshold
	// if it is not 0.5, and whether to leave out the rows that are right.
	Config    assay.Config
	Threshold *float64
	WrongOnly bool

	// For Text.
	ID          string   // a sequence's id, from its first row; the default is its index
	Probability string   // makes the tokens beam search output; read at each candidate's first row
	Dictionary  []string // the word of each token; without it, tokens print as numbers
	NoSpace     bool
}

// A printer walks rows, and tracks where sequences start.
type printer struct {
	*bufio.Writer
	Options

	batch             *assay.Batch
	values            []column.Column
	i                 int // the row, in the batch
	row               int // and in the input
	lastID, lastSubID string
	grouped           bool
	starts, subStarts []int
	keepStarts        bool
}

// A visitor prints one row.
type visitor func(newSequence, newSub bool) error

// walk calls visit for each row, saying whether it starts a sequence or a
// sub-sequence, and then end. Without groups, only the first row starts a sequence.
func (p *printer) walk(rows Rows, visit visitor, end func() error) error {
	err := rows(func(b assay.Batch) error {
		err := p.walkBatch(&b, visit)
		return errors.Join(err, p.Flush())
	})
	if err != nil {
		_ = p.Flush() // The first error is the one to tell.
		return err
	}
	if err := end(); err != nil {
		_ = p.Flush()
		return err
	}
	return p.Flush()
}

func (p *printer) walkBatch(b *assay.Batch, visit visitor) error {
	group, subgroup, err := p.open(b)
	if err != nil {
		return err
	}
	for p.i = 0; p.i < b.Len(); p.i++ {
		newSequence, newSub, err := p.noteStarts(group, subgroup)
		if err != nil {
			return err
		}
		if err := visit(newSequence, newSub); err != nil {
			return err
		}
		if _, err := p.Write(nil); err != nil { // It tells of an earlier failure, such as a closed pipe.
			return err
		}
		p.row++
	}
	return nil
}

// noteStarts reports whether this row starts a sequence, and a sub-sequence.
func (p *printer) noteStarts(group, subgroup column.Column) (newSequence, newSub bool, err error) {
	newID, err := p.advanceID(group, &p.lastID)
	if err != nil {
		return false, false, err
	}
	newSubID, err := p.advanceID(subgroup, &p.lastSubID)
	if err != nil {
		return false, false, err
	}
	newSequence = newID || p.row == 0
	newSub = newSubID || newSequence
	if p.keepStarts && newSequence {
		p.starts = append(p.starts, p.row)
	}
	if p.keepStarts && newSub {
		p.subStarts = append(p.subStarts, p.row)
	}
	return newSequence, newSub, nil
}

// advanceID sets last to this row's id in c, which may be absent, and reports whether that changed it.
func (p *printer) advanceID(c column.Column, last *string) (bool, error) {
	if c.Kind == column.None {
		return false, nil
	}
	if c.IsMissing(p.i) {
		return false, p.refuse(c, "the sequence id is missing; fill it in")
	}
	id := c.Text(p.i)
	if id == *last {
		return false, nil
	}
	*last = strings.Clone(id)
	return true, nil
}

func newPrinter(w io.Writer, opt Options) *printer {
	return &printer{Writer: bufio.NewWriter(w), Options: opt}
}

func (p *printer) open(b *assay.Batch) (group, subgroup column.Column, err error) {
	p.batch = b
	p.values = p.values[:0]
	for _, c := range b.Pred {
		p.values = append(p.values, column.Unwrap(c))
	}
	group = column.Unwrap(b.Group)
	p.grouped = group.Kind != column.None
	subgroup, err = p.named(p.Subgroup)
	if err != nil {
		return group, subgroup, err
	}
	if len(p.values) == 0 {
		return group, subgroup, errors.New("the batch has nothing to print; set Batch.Pred")
	}
	if !sameLengths(b) {
		return group, subgroup, errors.New("the batch's columns differ in length; give columns of one length")
	}
	return group, subgroup, nil
}

func sameLengths(b *assay.Batch) bool {
	for _, list := range [][]assay.Column{b.Pred, b.Columns, {b.Group}} {
		for _, named := range list {
			c := column.Unwrap(named)
			leftOut := c.Kind == column.None && len(list) == 1
			if c.Len() != b.Len() && !leftOut {
				return false
			}
			if c.Missing != nil && len(c.Missing) != c.Len() {
				return false
			}
		}
	}
	return true
}

// named returns one of Batch.Columns, or an absent column for "".
func (p *printer) named(name string) (column.Column, error) {
	if name == "" {
		return column.Column{}, nil
	}
	c, err := p.batch.Column(name)
	return column.Unwrap(c), err
}

func (p *printer) refuse(c column.Column, format string, args ...any) error {
	at := p.batch.Position
	return &assay.InputError{File: at.File, Row: max(at.Row, 1) + int64(p.i), Column: c.Name, Problem: fmt.Sprintf(format, args...)}
}

// number returns this row's value in c.
func (p *printer) number(c column.Column) (float64, error) {
	var v float64
	ok := true
	if c.Kind.IsText() {
		v, ok = number.Cell(c.Text(p.i))
	} else {
		v = c.Float(p.i)
	}
	switch {
	case c.IsMissing(p.i) || ok && math.IsNaN(v):
		return 0, p.refuse(c, "the value is missing or NaN; fill it in")
	case !ok:
		return 0, p.refuse(c, "%s is not a number; correct it, or name another column", suggest.Quote(c.Text(p.i)))
	}
	return v, nil
}

// print leaves errors to the Writer, which keeps the first.
func (p *printer) print(texts ...string) {
	for _, text := range texts {
		_, _ = p.WriteString(text)
	}
}

// printStarts writes where each sequence starts, and then the count of rows.
func (p *printer) printStarts() error {
	line := func(title string, starts []int) {
		p.print(title)
		for _, start := range append(starts, p.row) {
			p.print(" ", strconv.Itoa(start))
		}
		p.print("\n")
	}
	if p.grouped {
		line("sequence starts:", p.starts)
	}
	if p.Subgroup != "" {
		line("sub-sequence starts:", p.subStarts)
	}
	return nil
}
