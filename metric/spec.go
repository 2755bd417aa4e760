package metric

import (
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/number"
)

// A Spec is a metric with its options settled: name[@k][-][:key=value]...
type Spec struct {
	door
	Text string // as typed
	Def  *Def
	Needs
	Read Formula
	// Logits tells Bind that the scores are logits, so that it may ask for LogOdds.
	Logits bool
	// PredictedClasses tells Bind that there are classes in place of scores, so that it may ask for ClassCode.
	PredictedClasses bool
	// Combine joins the defined values of each label or class. If it is nil, their plain mean is taken.
	Combine func(values []float64) float64
	// Beside, if set, is a second formula, which the same labels suit. Combine then gets its values after those of Read.
	Beside Formula
	// Pooled, with EachClass and EachLabel, gives the formula the cells of all classes as the rows of one curve.
	Pooled bool

	typed    map[string]string
	defaults map[string]string
}

type door = inner.Door[marks]

// marks are what the engine may know of a spec besides its formula, so that it never goes by a name.
type marks struct {
	// Custom says that the definition is a user's: its terms are its own, and it may read anything of a group.
	Custom bool
	// DeLong says that the value is the plain area under the ROC curve, whose variance has a formula.
	DeLong bool
	// Negated says that Combine turns the sign, and so must run even on one value.
	Negated bool
}

// Typed reports whether the spec itself sets an option.
func (s *Spec) Typed(name string) bool {
	_, ok := s.typed[name]
	return ok
}

// Option returns an option's value, or "" if it is absent and has no default.
func (s *Spec) Option(name string) string {
	if value, ok := s.typed[name]; ok {
		return value
	}
	return s.defaults[name]
}

// Float returns a numeric option, or 0 if it is absent and has no default.
func (s *Spec) Float(name string) float64 {
	v, _ := number.Parse(s.Option(name))
	return v
}

// Int returns a whole-number option, or 0 if it is absent and has no default.
func (s *Spec) Int(name string) int { return int(s.Float(name)) }

// InForce returns the options that have a value, as numbers or text. Those that
// all metrics share are listed only if they are not at their default.
func (s *Spec) InForce() map[string]any {
	values := map[string]any{}
	options := s.Def.options()
	own := len(s.Def.Options)
	if s.Def.At != nil {
		options = slices.Insert(options, 0, *s.Def.At)
		own += 1
	}
	for i, o := range options {
		value := s.Option(o.Name)
		switch {
		case value == "" || i >= own && value == o.Default:
		case o.Choices != nil:
			values[o.Name] = value
		case o.Whole:
			values[o.Name] = int64(s.Int(o.Name))
		default:
			values[o.Name] = s.Float(o.Name)
		}
	}
	return values
}

// negate turns a loss into a score, of which higher is better.
func (s *Spec) negate() {
	turned := *s.Def
	turned.Better = Higher
	turned.Range = Range{-s.Def.Range.High, 0 - s.Def.Range.Low}
	s.Def = &turned
	own := inner.Of(s)
	own.Negated = true
	s.door = inner.To(own)
	combine := s.Combine
	if combine == nil {
		combine = func(values []float64) float64 { return exact.Total(values) / float64(len(values)) }
	}
	s.Combine = func(values []float64) float64 { return 0 - combine(values) }
}
