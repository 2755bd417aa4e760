package assay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// A Batch is some rows, by column. Columns that no metric needs may be left out.
// Those that are present have one length, and a missing label, score, weight,
// group or count of shows makes the row a missing one.
type Batch struct {
	Label Column
	// Labels holds a multi-label target, in place of Label.
	Labels []Column
	// Pred holds the score columns of each model in Config.Models, one model after another.
	Pred []Column
	// Weight holds finite weights of at least 0. Without it each row weighs 1.
	Weight Column
	// Group holds integer or string ids. Text that spells an integer in the plain
	// way, such as "7" but not "007", is that integer.
	Group Column
	// Shows holds how often each row was shown, for rankauc.
	Shows Column
	// Judgements, if not nil, says of each row whether it is Judged, Unjudged, InPool or Unretrieved.
	Judgements []Judgement
	// DocOrder holds each row's place among its group's documents, sorted by id, for ties=doc.
	DocOrder []uint32
	// Columns holds named columns, for tasks, monitors, and the fields of Config that name columns, such as Where, By and Key.
	Columns []Column
	// Keep, if not nil, marks the rows to evaluate. The others are not even checked.
	Keep []bool
	// Position says where the rows come from. It may be left out.
	Position Position
}

// A Judgement says what is known of a row in a ranking.
type Judgement = state.Judgement

// The judgements.
const (
	// Judged is a row with a score and a label.
	Judged = state.Judged
	// Unjudged is a row with a score, whose label is 0 for want of one. Few metrics tell the difference.
	Unjudged = state.Unjudged
	// Unretrieved is a row with a label, whose score is any stand-in that the metrics accept.
	// It counts only in the ideal order and the denominators of ranking metrics.
	Unretrieved = state.Unretrieved
	// InPool is as Unjudged, for a row of the pool from which the judged ones were drawn. Only infap tells the difference.
	InPool = state.InPool
)

// A Position places a batch in the input. It goes into error messages, and it
// orders tied rows for ties=input however batches arrive. A batch without one
// follows all that were added before it.
type Position struct {
	File  string
	Order int   // of the file among the files
	Row   int64 // the number of the batch's first row in the file, from 1
}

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

// Len returns the number of rows.
func (b Batch) Len() int {
	n := max(len(b.Keep), len(b.Judgements), len(b.DocOrder))
	for _, list := range [][]Column{{b.Label, b.Weight, b.Group, b.Shows}, b.Labels, b.Pred, b.Columns} {
		for _, c := range list {
			n = max(n, c.Len())
		}
	}
	return n
}

// Slice returns rows [from, to), without copying them. It panics, as slicing
// does, if a column is shorter.
func (b Batch) Slice(from, to int) Batch {
	b = b.mapped(func(c Column) Column { return c.slice(from, to) })
	b.Keep = part(b.Keep, from, to)
	b.Judgements = part(b.Judgements, from, to)
	b.DocOrder = part(b.DocOrder, from, to)
	if b.Position != (Position{}) {
		b.Position.Row += int64(from)
	}
	return b
}

// mapped returns b with each Column changed.
func (b Batch) mapped(change func(Column) Column) Batch {
	for _, c := range []*Column{&b.Label, &b.Weight, &b.Group, &b.Shows} {
		*c = change(*c)
	}
	for _, list := range []*[]Column{&b.Labels, &b.Pred, &b.Columns} {
		*list = slices.Clone(*list)
		for i, c := range *list {
			(*list)[i] = change(c)
		}
	}
	return b
}

func part[T any](values []T, from, to int) []T {
	if values == nil {
		return nil
	}
	return values[from:to]
}

func optional[T uint8 | uint32](values []T, name string) column.Column {
	if values == nil {
		return column.Column{}
	}
	return Col(values).raw(name)
}

// Column returns the one of b.Columns that has a name.
func (b Batch) Column(name string) (Column, error) {
	i := slices.IndexFunc(b.Columns, func(c Column) bool { return c.present() && c.raw("").Name == name })
	if i >= 0 {
		return b.Columns[i], nil
	}
	return Column{}, fmt.Errorf("the batch has no column %q; add it to Batch.Columns, with Named", name)
}

// optionalColumn is Column, except that no name gives an absent one.
func (b *Batch) optionalColumn(name string) (Column, error) {
	if name == "" {
		return Column{}, nil
	}
	return b.Column(name)
}

func (b *Batch) checkRoles(p *plan.Plan) error {
	labels := len(b.Labels)
	if b.Label.present() {
		labels++
	}
	switch {
	case p.NeedsLabel && labels == 0:
		return errors.New("the batch has no labels, which the metrics need; set Batch.Label")
	case labels > 0 && labels != p.LabelColumns || b.Label.present() && len(b.Labels) > 0:
		return fmt.Errorf("the batch has %d label columns and Config.LabelColumns is %d; set Batch.Label for one, or Batch.Labels for several", labels, p.LabelColumns)
	case (p.NeedsScore || len(b.Pred) > 0) && len(b.Pred) != p.ScoreColumns():
		return fmt.Errorf("the batch has %d score columns and the models have %d; make Batch.Pred match Config.Models", len(b.Pred), p.ScoreColumns())
	case slices.ContainsFunc(b.Pred, absent) || slices.ContainsFunc(b.Labels, absent):
		return errors.New("one of the batch's score or label columns is absent; make it with Col")
	case p.GroupUser != "" && !b.Group.present():
		return fmt.Errorf("the batch has no group ids, which %s needs; name them with --group (Batch.Group)", p.GroupUser)
	case p.DocUser != "" && b.DocOrder == nil && b.Len() > 0:
		return fmt.Errorf("%s orders ties by document; name the column of document ids with --doc (Batch.DocOrder), or add :ties=input", p.DocUser)
	}
	return nil
}

func absent(c Column) bool { return !c.present() }

// toChunk checks the batch's shape, and sets c, which is clear, to its columns.
func (b *Batch) toChunk(p *plan.Plan, c *check.Chunk) error {
	if err := b.checkRoles(p); err != nil {
		return err
	}
	c.Columns = append(c.Columns, b.Group.raw("group"), b.Weight.raw("weight"), b.Shows.raw("shows"),
		optional(b.Judgements, "judgements"), optional(b.DocOrder, "document order"))
	key := p.Key
	if b.Group.present() || !p.Blocks {
		key = ""
	}
	for _, name := range []string{p.Event, p.LabelUpper, p.Popularity, p.Item, p.Run, key, p.Time} {
		named, err := b.optionalColumn(name)
		if err != nil {
			return err
		}
		c.Columns = append(c.Columns, named.raw(""))
	}
	c.Columns = append(c.Columns, column.Column{}) // for the blocks
	for _, name := range p.ByColumns {
		by, err := b.Column(name)
		if err != nil {
			return err
		}
		c.Columns = append(c.Columns, by.raw(""))
	}
	for i := range p.LabelColumns {
		label := b.Label
		if len(b.Labels) > 0 {
			label = b.Labels[i]
		}
		c.Columns = append(c.Columns, label.raw("label"))
	}
	preds := b.Pred
	for _, m := range p.Models[:min(len(preds), len(p.Models))] {
		for _, pred := range preds[:m.Columns] {
			c.Columns = append(c.Columns, pred.raw(m.Name))
		}
		preds = preds[m.Columns:]
	}
	if p.Where != nil {
		for _, name := range p.Where.Columns() {
			named, err := b.Column(name)
			if err != nil {
				return err
			}
			c.Where.Columns = append(c.Where.Columns, named.raw(""))
		}
	}
	c.Len = b.Len()
	c.Keep = b.Keep
	return checkLengths(c)
}

func checkLengths(c *check.Chunk) error {
	if c.Keep != nil && len(c.Keep) != c.Len {
		return fmt.Errorf("Batch.Keep has %d rows and the longest column %d; give columns of one length", len(c.Keep), c.Len)
	}
	for _, list := range [][]column.Column{c.Columns, c.Where.Columns} {
		for _, col := range list {
			if err := col.CheckLen(c.Len); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Batch) labelName() string {
	names := []string{b.Label.raw("label").Name}
	for i, c := range b.Labels {
		names = append(names[:i], c.raw("label").Name)
	}
	return strings.Join(names, ",")
}
