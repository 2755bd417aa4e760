package assay

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/metric"
)

// A Batch is some rows, by column. Columns that no metric needs may be left out.
// Those that are present have one length, and a missing value in any of them
// makes the row a missing one.
type Batch struct {
	Label Column
	// Pred holds the score columns of each model in Config.Models, one model after another.
	Pred []Column
	// Weight holds finite weights of at least 0. Without it each row weighs 1.
	Weight Column
	// Group holds integer or string ids. Text that spells an integer in the plain
	// way, such as "7" but not "007", is that integer.
	Group Column
	// Position says where the rows come from. It may be left out.
	Position Position
}

// A Position places a batch in the input. It goes into error messages, and it
// orders tied rows for ties=input however batches arrive. A batch without one
// follows all that were added before it.
type Position struct {
	File  string
	Order int   // of the file among the files
	Row   int64 // the number of the batch's first row in the file, from 1
}

// A Column is a slice of numbers, booleans or strings. The zero Column is absent.
type Column struct{ c column.Column }

// Col returns a Column that refers to values, without copying them. Strings in a
// column of labels, scores or weights are read as numbers.
func Col[T bool | int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | float32 | float64 | string](values []T) Column {
	return Column{column.Of(values)}
}

// Named returns the column with a name for error messages.
func (c Column) Named(name string) Column {
	c.c.Name = name
	return c
}

// WithMissing returns the column with no value in the rows where missing is
// true. A NaN needs no such mark.
func (c Column) WithMissing(missing []bool) Column {
	c.c.Missing = missing
	return c
}

// Len returns the number of rows.
func (c Column) Len() int { return c.c.Len() }

// An InputError is a value that cannot be evaluated.
type InputError struct {
	File    string // "" if the batch has no Position
	Row     int64  // in the file, or else in the batch; from 1
	Column  string
	Problem string // what was found, and the cure
}

func (e *InputError) Error() string {
	where := fmt.Sprintf("%s:%d", e.File, e.Row)
	if e.File == "" {
		where = fmt.Sprintf("row %d", e.Row)
	}
	if e.Column == "" {
		return where + ": " + e.Problem
	}
	return fmt.Sprintf("%s: column %q: %s", where, e.Column, e.Problem)
}

func (b *Batch) refusal(row int, column, problem string) error {
	return &InputError{b.Position.File, max(b.Position.Row, 1) + int64(row), strings.Clone(column), problem}
}

// toChunk checks the batch's shape, and sets c to its columns.
func (b *Batch) toChunk(p *plan.Plan, c *plan.Chunk) error {
	switch {
	case p.Needs.Label != metric.NoLabel && b.Label.c.Kind == column.None:
		return fmt.Errorf("the batch has no labels, which the metrics need; set Batch.Label")
	case (p.Needs.Score != metric.NoScore || len(b.Pred) > 0) && len(b.Pred) != p.ScoreColumns():
		return fmt.Errorf("the batch has %d score columns and the models have %d; make Batch.Pred match Config.Models", len(b.Pred), p.ScoreColumns())
	case p.Needs.Group && b.Group.c.Kind == column.None:
		return fmt.Errorf("the batch has no group ids, which %s needs; set Batch.Group", p.GroupUser())
	}
	var err error
	first := ""
	take := func(from Column, role string) column.Column {
		col := from.c
		col.Name = from.nameOr(role)
		switch {
		case col.Kind == column.None:
		case col.Missing != nil && len(col.Missing) != col.Len():
			err = fmt.Errorf("column %q has %d rows and %d marks of missing; give one mark for each row", col.Name, col.Len(), len(col.Missing))
		case first == "":
			first, c.Len = col.Name, col.Len()
		case col.Len() != c.Len:
			err = fmt.Errorf("column %q has %d rows and column %q has %d; give columns of one length", col.Name, col.Len(), first, c.Len)
		}
		return col
	}
	c.Len, c.Scores = 0, c.Scores[:0]
	c.Label = take(b.Label, "label")
	for _, m := range p.Models[:min(len(b.Pred), len(p.Models))] {
		for range m.Columns {
			if c.Scores = append(c.Scores, take(b.Pred[len(c.Scores)], m.Name)); c.Scores[len(c.Scores)-1].Kind == column.None {
				return fmt.Errorf("score column %d of the batch is absent; make it with Col", len(c.Scores)-1)
			}
		}
	}
	c.Weight, c.Group = take(b.Weight, "weight"), take(b.Group, "group")
	return err
}

func (c Column) nameOr(role string) string {
	if c.c.Name == "" {
		return role
	}
	return c.c.Name
}
