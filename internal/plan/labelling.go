package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/metric"
)

// A LabelForm is a way to turn labels into numbers.
type LabelForm uint8

// The forms of labels.
const (
	AsNumbers  LabelForm = iota
	AsPositive           // 1 for Config.Positive, and else 0
	AsClasses            // the number of the score column that has the label's name
	AsCodes              // the code of the class, for labels and predictions alike
)

// A labelling is how labels are read, and which score column goes with each class.
type labelling struct {
	LabelsAs     LabelForm
	Placed       []PlacedModel
	NamedClasses []string           // of the classes, if they are known
	ClassNumbers map[string]float64 // of the classes, by canonical name
	// NumericNames is set if a name is a number. Otherwise a number is a class's own number.
	NumericNames  bool
	PositiveClass int // the number of Config.Positive among names, or -1
	// ManyNegatives says that all classes but the positive one are negative, however many they are.
	ManyNegatives bool
	// MasksLabels says that a row of several labels may lack some.
	MasksLabels bool
}

// A PlacedModel is a Model in its place among the score columns.
type PlacedModel struct {
	Model
	From     int
	Names    []string // of its columns, or nil
	Positive int      // the column of Config.Positive, or -1 if none is known to be
}

// byClass returns the model's columns in the order of the classes. Of two classes, the positive one is 1.
func (m PlacedModel) byClass() Span {
	return Span{From: m.From, Len: m.Columns, backwards: m.Columns == 2 && m.Positive == 0}
}

func newLabelling(cfg Config) (l labelling, err error) {
	l.Placed = placeModels(cfg)
	l.NamedClasses = cfg.Classes
	l.MasksLabels = cfg.LabelColumns > 1 && (cfg.SkipMissing || cfg.IgnoreLabel != "") && !slices.ContainsFunc(cfg.Specs, needsWholeRows)
	manyClasses := cfg.LabelColumns == 1 && slices.ContainsFunc(cfg.Models, func(m Model) bool { return m.Columns > 2 })
	readsClasses := manyClasses && slices.ContainsFunc(cfg.Specs, cfg.ReadsClasses)
	if cfg.Positive != "" && len(l.NamedClasses) == 0 && readsClasses {
		l.NamedClasses = classesInNames(l.Placed, cfg.Positive)
	}
	if err := l.numberClasses(cfg); err != nil {
		return l, err
	}
	switch {
	case cfg.PredIs == Classes && cfg.LabelColumns == 1:
		l.LabelsAs = AsCodes
	case len(l.NamedClasses) > 0 && (cfg.Positive == "" || readsClasses):
		l.LabelsAs = AsClasses
	case cfg.Positive != "":
		l.LabelsAs = AsPositive
	}
	for i := range l.Placed {
		m := &l.Placed[i]
		if l.PositiveClass >= 0 && m.Columns > 1 {
			m.Positive = l.PositiveClass
		}
		l.ManyNegatives = l.ManyNegatives || m.Columns > 2 && m.Positive >= 0
	}
	return l, nil
}

// ReadsClasses reports whether a spec takes a label as the number of a score column.
func (c *Config) ReadsClasses(spec *metric.Spec) bool {
	return c.LabelColumns == 1 && (spec.Label == metric.Class || spec.EachClass)
}

// needsWholeRows reports whether a spec cannot take a row that lacks one of its labels.
func needsWholeRows(spec *metric.Spec) bool {
	switch spec.Read.(type) {
	case metric.OverOutcomes, metric.OverClassPairs:
		return false
	}
	return spec.Label != metric.NoLabel && !spec.EachLabel && !spec.PartlyLabelled
}

func placeModels(cfg Config) (models []PlacedModel) {
	from := 0
	for _, given := range cfg.Models {
		m := PlacedModel{Model: given, From: from, Positive: -1}
		if cfg.Run == "" { // Otherwise all read one column.
			from += m.Columns
		}
		if cfg.ScoreNames != nil && m.Columns > 1 && !slices.Contains(cfg.ScoreNames[m.From:from], "") {
			m.Names = cfg.ScoreNames[m.From:from]
		}
		if cfg.Positive != "" && cfg.LabelColumns == 1 {
			m.Positive, _ = columnOfClass(m.Names, cfg.Positive)
		}
		models = append(models, m)
	}
	return models
}

// columnOfClass returns the shortest name that ends in a class, or -1, and what comes before the class in it.
func columnOfClass(names []string, class string) (column int, prefix string) {
	exact := func(a, b string) bool { return a == b }
	for _, equal := range []func(a, b string) bool{exact, strings.EqualFold} {
		for _, suffix := range []string{strings.TrimSpace(class), Canonical(class)} {
			if i := shortestEndingIn(names, suffix, equal); i >= 0 {
				name := strings.TrimSpace(names[i])
				return i, name[:len(name)-len(suffix)]
			}
		}
	}
	return -1, ""
}

// shortestEndingIn returns -1 if there is no such name, or two are as short.
func shortestEndingIn(names []string, suffix string, equal func(a, b string) bool) int {
	found, shortest := -1, 0
	for i, name := range names {
		name = strings.TrimSpace(name)
		switch {
		case suffix == "" || len(name) < len(suffix) || !equal(name[len(name)-len(suffix):], suffix):
		case shortest == 0 || len(name) < shortest:
			found, shortest = i, len(name)
		case len(name) == shortest:
			found = -1
		}
	}
	return found
}

// classesInNames returns cat, dog and owl for columns such as p_cat, p_dog and p_owl, given one of those classes.
// It returns nil unless all models name the same classes in the same order.
func classesInNames(models []PlacedModel, positive string) (classes []string) {
	for i, m := range models {
		if m.Positive < 0 {
			return nil
		}
		_, prefix := columnOfClass(m.Names, positive)
		var own []string
		for _, name := range m.Names {
			class, ok := strings.CutPrefix(strings.TrimSpace(name), prefix)
			if !ok || class == "" || slices.Contains(own, class) {
				return nil
			}
			own = append(own, class)
		}
		own[m.Positive] = positive
		if i > 0 && !slices.Equal(own, classes) {
			return nil
		}
		classes = own
	}
	return classes
}

func (l *labelling) numberClasses(cfg Config) error {
	l.ClassNumbers, l.PositiveClass = map[string]float64{}, -1
	if len(l.NamedClasses) == 0 {
		return nil
	}
	if cfg.LabelColumns > 1 {
		return errors.New("--classes names the values of one label column, and does not go with several labels; leave it out")
	}
	for i, name := range l.NamedClasses {
		_, twice := l.ClassNumbers[Canonical(name)]
		if twice || Canonical(name) == "" {
			return fmt.Errorf("class %s is empty or named twice; give each class its own name", suggest.Quote(name))
		}
		l.ClassNumbers[Canonical(name)] = float64(i)
		l.NumericNames = l.NumericNames || IsNumber(name)
	}
	for _, m := range cfg.Models {
		classes := max(m.Columns, 2)
		if classes != len(l.NamedClasses) && cfg.PredIs != Classes {
			return fmt.Errorf("%d classes are named and model %q has scores for %d; name one for each score column", len(l.NamedClasses), m.Name, classes)
		}
	}
	if cfg.Positive == "" {
		return nil
	}
	positive, ok := l.ClassNumbers[Canonical(cfg.Positive)]
	if !ok {
		return fmt.Errorf("--positive %s is not one of --classes; %s", suggest.Quote(cfg.Positive), suggest.Cure(cfg.Positive, l.NamedClasses))
	}
	l.PositiveClass = int(positive)
	return nil
}

// ClassNames returns the names of the classes that formulas see, in order, or nil.
func (p *Plan) ClassNames() []string {
	if p.LabelsAs == AsPositive && p.PositiveClass == 0 && len(p.NamedClasses) == 2 {
		return []string{p.NamedClasses[1], p.NamedClasses[0]}
	}
	if p.LabelsAs == AsCodes {
		return nil // The outcomes have them.
	}
	return slices.Clone(p.NamedClasses)
}

// ClassOf returns the number of a label's class: NaN if it is missing, and +Inf if there is no such class.
func (l *labelling) ClassOf(text string) (class float64, named bool) {
	class, named = l.ClassNumbers[Canonical(text)]
	if named {
		return class, true
	}
	if IsNA(text) {
		return math.NaN(), false
	}
	v, isNumber := number.Cell(text)
	if isNumber && (!l.NumericNames || math.IsNaN(v)) {
		return v, false
	}
	return math.Inf(1), false
}
