package metric

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/like"
	"github.com/assay-eval/assay/internal/suggest"
)

// A Dialect is the names and defaults that specs are read under. The zero value is assay's own.
type Dialect struct {
	// Like is one of [Tools]: its names are accepted, and its conventions are the defaults.
	Like string
	// Ties, if set, is the default of the option ties.
	Ties string
	// Logits says that the scores are logits; see Spec.Logits.
	Logits bool
	// PredictedClasses says that there are classes in place of scores; see Spec.PredictedClasses.
	PredictedClasses bool
	// LabelColumns and ScoreColumns are those of the input, since a tool's name may mean another metric for several.
	LabelColumns, ScoreColumns int
	// RelevantFrom, if not 0, is the default of the option relevant_from.
	RelevantFrom float64
	// JudgedOnly makes drop the default of the option unjudged.
	JudgedOnly bool
	// Items, if not 0, is the default of the option items.
	Items int64
	// Custom metrics may be named beside the built-in ones.
	Custom []Def
}

// Parse reads a comma-separated list of specs in assay's own dialect.
func Parse(list string) ([]*Spec, error) { return Dialect{}.Parse(list) }

// Parse reads a comma-separated list of specs. A name that stands for several
// metrics gives a spec for each.
func (d Dialect) Parse(list string) ([]*Spec, error) {
	tool, err := like.Find(d.Like)
	if err != nil {
		return nil, err
	}
	p := parser{Tool: tool.ForShape(d.LabelColumns, d.ScoreColumns), logits: d.Logits, predictedClasses: d.PredictedClasses}
	p.given, err = d.defaults()
	if err != nil {
		return nil, err
	}
	p.defs, err = withCustom(d.Custom)
	if err != nil {
		return nil, err
	}
	p.Tool = p.Without(namesOf(d.Custom))
	return p.parseList(p.SpellOut(like.Split(list)), 0)
}

// defaults returns those of the options that it sets for every metric that has them.
func (d Dialect) defaults() (map[string]string, error) {
	given := map[string]string{"ties": d.Ties}
	if d.JudgedOnly {
		given[unjudgedOption.Name] = "drop"
	}
	if d.Items != 0 {
		given[itemsOption.Name] = strconv.FormatInt(d.Items, 10)
		if err := itemsOption.check(given[itemsOption.Name]); err != nil {
			return nil, err
		}
	}
	if d.RelevantFrom != 0 {
		given[relevantFrom.Name] = strconv.FormatFloat(d.RelevantFrom, 'g', -1, 64)
		if err := relevantFrom.check(given[relevantFrom.Name]); err != nil {
			return nil, err
		}
	}
	if d.Ties != "" && !slices.Contains(tieRules, d.Ties) {
		return nil, fmt.Errorf("ties cannot be %s; %s", suggest.Quote(d.Ties), suggest.Cure(d.Ties, tieRules))
	}
	return given, nil
}

// Tools lists the values of Dialect.Like.
func Tools() []string { return like.Tools() }

// A parser is a Dialect that has been checked.
type parser struct {
	like.Tool
	defs             []*Def
	given            map[string]string // defaults that come before the tool's
	logits           bool
	predictedClasses bool
}

func (p parser) parseList(texts []string, depth int) ([]*Spec, error) {
	var specs []*Spec
	for _, text := range texts {
		text = strings.TrimSpace(text)
		s, err := p.parse(text)
		if err == nil && s.Def.Expand != nil && depth > len(p.defs) {
			err = errors.New("it expands to itself")
		}
		if err != nil {
			return nil, fmt.Errorf("metric %s: %w", suggest.Quote(text), err)
		}
		more := []*Spec{s}
		if s.Def.Expand != nil {
			more, err = p.parseList(s.Def.Expand(s), depth+1)
			if err != nil {
				return nil, err
			}
		}
		specs = append(specs, more...)
	}
	return specs, nil
}

func (p parser) parse(text string) (*Spec, error) {
	plain, err := p.Respell(text)
	if err != nil {
		return nil, err
	}
	fields := strings.Split(plain, ":")
	head, minus := strings.CutSuffix(fields[0], "-")
	name, at, hasAt := strings.Cut(p.WithAt(head), "@")
	meaning := p.Translate(name, fields[1:])
	name = meaning.Name
	if !hasAt && meaning.At != "" {
		at, hasAt = meaning.At, true
	}
	def, err := find(p.defs, name, hasAt)
	if err != nil {
		return nil, p.ExplainUnknown(name, err)
	}
	s := &Spec{
		Text:             text,
		Def:              def,
		Needs:            def.Needs,
		Read:             def.Read,
		Logits:           p.logits,
		PredictedClasses: p.predictedClasses,
		typed:            map[string]string{},
		defaults:         map[string]string{},
	}
	if err := s.setAt(at, hasAt); err != nil {
		return nil, err
	}
	if minus {
		if !slices.ContainsFunc(def.options(), func(o Option) bool { return o.Name == "empty" }) {
			return nil, fmt.Errorf(`a trailing "-" means empty=zero, which %s does not have; remove it`, name)
		}
		fields = append(fields, "empty=zero")
	}
	if err := p.setOptions(s, fields[1:], meaning.Options); err != nil {
		return nil, err
	}
	if err := s.bind(); err != nil {
		return nil, err
	}
	if meaning.Negated {
		s.negate()
	}
	return s, nil
}

// setOptions takes those that were typed, then those that a tool's name implies, and then the defaults.
func (p parser) setOptions(s *Spec, typed, implied []string) error {
	options := s.Def.options()
	for _, field := range typed {
		if err := s.set(field, options); err != nil {
			return err
		}
	}
	for _, field := range implied {
		key, value, _ := strings.Cut(field, "=")
		if !s.Typed(key) {
			s.typed[key] = value
		}
	}
	for _, o := range options {
		s.defaults[o.Name] = cmp.Or(p.given[o.Name], p.Default(s.Def.Name, o.Name), o.Default)
		if o.Name == tiesOption.Name && o.Choices != nil && !slices.Contains(o.Choices, s.Option(o.Name)) && slices.Contains(builtin, s.Def) {
			return fmt.Errorf("it has no ties=%s, which is the default here; add :ties= and one of: %s", s.Option(o.Name), o.Values())
		}
		if o.Required && !s.Typed(o.Name) {
			return fmt.Errorf("%s is missing; add :%s= and %s", o.Name, o.Name, o.Values())
		}
	}
	return nil
}

// bind fits the spec's formula to its options.
func (s *Spec) bind() error {
	if s.Def.Bind != nil {
		if err := s.Def.Bind(s); err != nil {
			return err
		}
	}
	if s.Read == nil && s.Def.Expand == nil {
		return errors.New("its definition has no formula; set Read")
	}
	if !slices.Contains(builtin, s.Def) { // last, since a custom metric may borrow a built-in's Bind
		s.door = inner.To(marks{Custom: true})
	}
	return nil
}

func (s *Spec) setAt(value string, typed bool) error {
	o := s.Def.At
	switch {
	case o == nil && typed:
		return fmt.Errorf(`%s takes nothing after "@"; remove it`, s.Def.Name)
	case o == nil:
		return nil
	case typed:
		s.typed[o.Name] = value
		return o.check(value)
	case o.Required:
		return fmt.Errorf("write %s@%s, where %s is %s", s.Def.Name, o.Name, o.Name, o.Values())
	}
	s.defaults[o.Name] = o.Default
	return nil
}

func (s *Spec) set(field string, options []Option) error {
	key, value, hasValue := strings.Cut(field, "=")
	key = strings.TrimSpace(key)
	value = strings.TrimSpace(value)
	var names []string
	for _, o := range options {
		names = append(names, o.Name)
		if o.Name != key {
			continue
		}
		if !hasValue {
			return fmt.Errorf("%s has no value; write %s= and one of: %s", key, key, o.Values())
		}
		if s.Typed(key) {
			return fmt.Errorf("%s is set twice; remove one", key)
		}
		s.typed[key] = value
		return o.check(value)
	}
	at := s.Def.At
	if at != nil && at.Name == key {
		return fmt.Errorf("%s goes after the name; write %s@%s", key, s.Def.Name, key)
	}
	return fmt.Errorf("%s has no option %s; %s", s.Def.Name, suggest.Quote(key), suggest.Cure(key, names))
}
