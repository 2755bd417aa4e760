package table

import (
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/suggest"
)

// Elements is Floats for the elements of some lists.
func Elements(c column.Column) ([]float64, error) {
	values, bad := Floats(c)
	if bad >= 0 {
		return nil, fmt.Errorf("a list holds %s, which is not a number that a float64 holds; name a list of scores", suggest.Quote(c.Text(bad)))
	}
	return values, nil
}

// Lists turns rows that are lists of one length into a column for each place.
type Lists struct {
	// Uneven is the first row of another length, or that is no sound vector, or -1, and Problem says so.
	Uneven  int
	Problem string

	values, dense     []float64
	width, rows, next int
}

// NewLists has room for some rows.
func NewLists(width, rows int, s *column.Scratch) *Lists {
	return &Lists{Uneven: -1, values: column.Take[float64](s, width*rows), width: width, rows: rows}
}

// Add takes the next row. No elements, or one NaN, is a missing row.
func (l *Lists) Add(list []float64) {
	missing := len(list) == 0 || len(list) == 1 && math.IsNaN(list[0])
	if !missing && len(list) != l.width && l.Uneven < 0 {
		l.Uneven = l.next
		l.Problem = UnevenList(len(list), l.width)
	}
	for k := range l.width {
		l.values[k*l.rows+l.next] = math.NaN()
		if k < len(list) {
			l.values[k*l.rows+l.next] = list[k]
		}
	}
	l.next++
}

// UnevenList words the refusal of a list's length.
func UnevenList(length, width int) string {
	return fmt.Sprintf("the list has %d elements and the first has %d; give each row one for every class", length, width)
}

// Append adds the columns to dst, as float32 if the elements were.
func (l *Lists) Append(dst []column.Column, elements column.Kind, s *column.Scratch) []column.Column {
	all := column.Of(l.values)
	if elements == column.Float32 {
		all = s.Column(elements, len(l.values))
		kernel.Narrow(column.As[float32](all), l.values)
	}
	for k := range l.width {
		dst = append(dst, all.Slice(k*l.rows, (k+1)*l.rows))
	}
	return dst
}
