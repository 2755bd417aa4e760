package plan

import "github.com/assay-eval/assay/internal/column"

// A Filter chooses rows by named columns.
type Filter interface {
	// String returns the expression; evaluators merge only if theirs are equal.
	String() string
	// Columns names the columns that Test gets, in order.
	Columns() []string
	// Test sets each row of out to No, Unknown or Yes.
	Test(columns []column.Column, out []uint8, s *column.Scratch) *Fault
	// RulesOut reports whether Test would say No to all rows within the extents of its columns, and find no fault.
	RulesOut(extents []column.Extent) bool
}

// What a filter says of a row, ordered so that "and" is the least and "or" the greatest.
const (
	No = iota
	Unknown
	Yes
)

// A Fault is a value that cannot be evaluated.
type Fault struct {
	Row     int // in the chunk
	Column  string
	Problem string // with its cure
}

// ParseFilter compiles the filter of a saved state. Package filter sets it, so that
// only programs that use filters link their parser. Until then, a filter is just its text.
var ParseFilter = func(text string) (Filter, error) { return textOnly(text), nil }

type textOnly string

func (t textOnly) String() string    { return string(t) }
func (t textOnly) Columns() []string { return nil }

func (t textOnly) Test([]column.Column, []uint8, *column.Scratch) *Fault {
	return &Fault{Problem: "the state was saved with a filter; import package filter to add rows to it"}
}

func (t textOnly) RulesOut([]column.Extent) bool { return false }
