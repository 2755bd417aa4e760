package metric

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/suggest"
)

// An Option is a setting of a metric, typed as ":name=value" or after "@".
type Option struct {
	Name    string
	Help    string
	Default string // empty if the option may be absent
	// Required makes a spec without the option an error.
	Required bool

	// The value is one of Choices, or else a number from Min to Max.
	Choices  []string
	Min, Max float64
	Whole    bool
}

// Values describes what the option accepts.
func (o Option) Values() string {
	switch {
	case o.Choices != nil:
		return strings.Join(o.Choices, ", ")
	case o.Whole:
		return fmt.Sprintf("a whole number from %.0f to %.0f", o.Min, o.Max)
	case o.Min <= -math.MaxFloat64 && o.Max >= math.MaxFloat64:
		return "any number"
	}
	return fmt.Sprintf("a number from %s to %s", strconv.FormatFloat(o.Min, 'g', -1, 64), strconv.FormatFloat(o.Max, 'g', -1, 64))
}

func (o Option) check(value string) error {
	if o.Choices != nil {
		if !slices.Contains(o.Choices, value) {
			return fmt.Errorf("%s cannot be %s; %s", o.Name, suggest.Quote(value), suggest.Cure(value, o.Choices))
		}
		return nil
	}
	v, ok := number.Parse(value)
	inRange := v >= o.Min && v <= o.Max
	strayFraction := o.Whole && v != math.Trunc(v)
	if !ok || !inRange || strayFraction {
		return fmt.Errorf("%s cannot be %s; give %s", o.Name, suggest.Quote(value), o.Values())
	}
	return nil
}

// Common returns the options that d takes beside its own: labels, and unless it reads every score column, column.
func (d Def) Common() []Option {
	common := []Option{
		{
			Name:    "labels",
			Choices: []string{"plain", "sign"},
			Default: "plain",
			Help:    "`sign` reads a label above 0 as positive and 0 as negative, and leaves out rows below 0.",
		},
		{
			Name:    "column",
			Min:     -state.MaxScoreColumns,
			Max:     state.MaxScoreColumns - 1,
			Whole:   true,
			Default: "-1",
			Help:    "Which score to read when a model has one per class. Counts from 0, or from the end if negative. `--positive` may pick another default.",
		},
	}
	if d.AllScores {
		return common[:1]
	}
	return common
}

// options returns all that d accepts after a colon.
func (d *Def) options() []Option { return slices.Concat(d.Options, d.Common()) }

// bindLastColumn is for a metric whose name says which column it reads, as if that had been typed.
func bindLastColumn(s *Spec) error {
	s.typed["column"] = s.Option("column")
	return nil
}
