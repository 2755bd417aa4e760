// Package batch gives named columns their roles in an assay.Batch, whether they lie in a file or in memory.
package batch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// Names says which column has each role. An empty name leaves a role out.
type Names struct {
	Label, Pred                     []string
	Weight, Group, Shows            string
	Columns, Numbers, Lists, OfRows []string
	// TextLabels asks for labels as text.
	TextLabels bool
}

// Wants lists the columns to read.
func (n Names) Wants() []table.Want {
	labelUse := table.Number
	if n.TextLabels {
		labelUse = table.Text
	}
	lists := table.Wants(table.Number, "", n.Lists...)
	for i := range lists {
		lists[i].Lists = true
	}
	return slices.Concat(
		table.Wants(labelUse, "--label", n.Label...),
		table.Wants(table.Number, "--pred", n.Pred...),
		table.Wants(table.Number, "--weight", n.Weight),
		table.Wants(table.ID, "--group", n.Group),
		table.Wants(table.Number, "--shows", n.Shows),
		table.Wants(table.ID, "", n.Columns...),
		table.Wants(table.Number, "", n.Numbers...),
		lists,
		table.Wants(table.ID, "", n.OfRows...),
	)
}

// A Shape says how many columns each name of labels and of scores gives, which is more than one for a list.
type Shape struct{ Labels, Preds []int }

// TakesLists reports whether a wanted column may hold lists.
func TakesLists(want table.Want) bool {
	return want.Lists || want.Flag == "--label" || want.Flag == "--pred"
}

// Named returns a column as a batch holds it.
func Named(c column.Column, name string) assay.Column {
	return assay.Column(column.Wrap(c)).Named(name)
}

// ElementName is what messages call element i of a column of lists. With a width of 1 it is the column's name.
func ElementName(name string, i, width int) string {
	if width == 1 {
		return name
	}
	return fmt.Sprintf("%s[%d]", name, i)
}

// Build makes a batch of the wanted columns. get is asked for each in turn, and returns it, or the elements of its lists.
func Build(wants []table.Want, get func(table.Want) ([]column.Column, error)) (assay.Batch, Shape, error) {
	var b assay.Batch
	var shape Shape
	for _, want := range wants {
		columns, err := get(want)
		if err != nil {
			return assay.Batch{}, Shape{}, err
		}
		switch want.Flag {
		case "--label":
			b.Labels = appendNamed(b.Labels, want.Name, columns)
			shape.Labels = append(shape.Labels, len(columns))
		case "--pred":
			b.Pred = appendNamed(b.Pred, want.Name, columns)
			shape.Preds = append(shape.Preds, len(columns))
		case "--weight":
			b.Weight = Named(columns[0], want.Name)
		case "--group":
			b.Group = Named(columns[0], want.Name)
		case "--shows":
			b.Shows = Named(columns[0], want.Name)
		default:
			b.Columns = appendNamed(b.Columns, want.Name, columns)
		}
	}
	if len(b.Labels) == 1 {
		b.Label = b.Labels[0]
		b.Labels = nil
	}
	return b, shape, nil
}

func appendNamed(dst []assay.Column, name string, elements []column.Column) []assay.Column {
	for i, c := range elements {
		dst = append(dst, Named(c, ElementName(name, i, len(elements))))
	}
	return dst
}

// FromBlock is Build for a block whose first columns are the wanted ones. order is the place of its file in the input.
func FromBlock(wants []table.Want, block *table.Block, file string, order int) (assay.Batch, Shape, error) {
	rest := block.Columns
	taken := 0
	var misplacedList error
	b, shape, err := Build(wants, func(want table.Want) ([]column.Column, error) {
		width := block.Width(taken)
		taken++
		if width > 1 && !TakesLists(want) {
			misplacedList = fmt.Errorf("%s: column %q holds lists, which only labels and scores may; name another column", file, want.Name)
		}
		columns := rest[:width]
		rest = rest[width:]
		return columns, nil
	})
	b.Position = assay.Position{File: file, Order: order, Row: block.Row}
	if column.Unwrap(b.Weight).Name == "" {
		b.Weight = Named(block.Weight, block.Weight.Name)
	}
	if column.Unwrap(b.Group).Name == "" {
		b.Group = Named(block.Group, block.Group.Name)
	}
	if len(block.Columns) == 0 { // The rows must still be counted.
		b.Keep = slices.Repeat([]bool{true}, block.Len)
	}
	return b, shape, cmp.Or(err, misplacedList)
}
