package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/metric"
)

// A labelForm is a way to turn labels into numbers.
type labelForm uint8

const (
	asNumbers  labelForm = iota
	asPositive           // 1 for Config.Positive, and else 0
	asClasses            // the number of the score column that has the label's name
	asCodes              // the code of the class, for labels and predictions alike
)

// A labelling is how labels are read, and which score column goes with each class.
type labelling struct {
	labelsAs labelForm
	models   []model
	names    []string           // of the classes, if they are known
	numbers  map[string]float64 // of the classes, by canonical name
	// numeric is set if a name is a number. Otherwise a number is a class's own number.
	numeric  bool
	positive int // the number of Config.Positive among names, or -1
	// manyNegatives says that all classes but the positive one are negative, however many they are.
	manyNegatives bool
	// masks says that a row of several labels may lack some.
	masks bool
}

// A model is a Model in its place among the score columns.
type model struct {
	Model
	from     int
	names    []string // of its columns, or nil
	positive int      // the column of Config.Positive, or -1 if none is known to be
}

// byClass returns the model's columns in the order of the classes. Of two classes, the positive one is 1.
func (m model) byClass() span {
	return span{from: m.from, n: m.Columns, backwards: m.Columns == 2 && m.positive == 0}
}

func newLabelling(cfg Config) (l labelling, err error) {
	l.models = placeModels(cfg)
	l.names = cfg.Classes
	l.masks = cfg.LabelColumns > 1 && (cfg.SkipMissing || cfg.IgnoreLabel != "") && !slices.ContainsFunc(cfg.Specs, needsWholeRows)
	manyClasses := cfg.LabelColumns == 1 && slices.ContainsFunc(cfg.Models, func(m Model) bool { return m.Columns > 2 })
	readsClasses := manyClasses && slices.ContainsFunc(cfg.Specs, cfg.readsClasses)
	if cfg.Positive != "" && len(l.names) == 0 && readsClasses {
		l.names = classesInNames(l.models, cfg.Positive)
	}
	if err := l.numberClasses(cfg); err != nil {
		return l, err
	}
	switch {
	case cfg.PredIs == Classes && cfg.LabelColumns == 1:
		l.labelsAs = asCodes
	case len(l.names) > 0 && (cfg.Positive == "" || readsClasses):
		l.labelsAs = asClasses
	case cfg.Positive != "":
		l.labelsAs = asPositive
	}
	for i := range l.models {
		m := &l.models[i]
		if l.positive >= 0 && m.Columns > 1 {
			m.positive = l.positive
		}
		l.manyNegatives = l.manyNegatives || m.Columns > 2 && m.positive >= 0
	}
	return l, nil
}

// readsClasses reports whether a spec takes a label as the number of a score column.
func (c *Config) readsClasses(spec *metric.Spec) bool {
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

func placeModels(cfg Config) (models []model) {
	from := 0
	for _, given := range cfg.Models {
		m := model{Model: given, from: from, positive: -1}
		from += m.Columns
		if cfg.ScoreNames != nil && m.Columns > 1 && !slices.Contains(cfg.ScoreNames[m.from:from], "") {
			m.names = cfg.ScoreNames[m.from:from]
		}
		if cfg.Positive != "" && cfg.LabelColumns == 1 {
			m.positive, _ = columnOfClass(m.names, cfg.Positive)
		}
		models = append(models, m)
	}
	return models
}

// columnOfClass returns the shortest name that ends in a class, or -1, and what comes before the class in it.
func columnOfClass(names []string, class string) (column int, prefix string) {
	exact := func(a, b string) bool { return a == b }
	for _, equal := range []func(a, b string) bool{exact, strings.EqualFold} {
		for _, suffix := range []string{strings.TrimSpace(class), canonical(class)} {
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
func classesInNames(models []model, positive string) (classes []string) {
	for i, m := range models {
		if m.positive < 0 {
			return nil
		}
		_, prefix := columnOfClass(m.names, positive)
		var own []string
		for _, name := range m.names {
			class, ok := strings.CutPrefix(strings.TrimSpace(name), prefix)
			if !ok || class == "" || slices.Contains(own, class) {
				return nil
			}
			own = append(own, class)
		}
		own[m.positive] = positive
		if i > 0 && !slices.Equal(own, classes) {
			return nil
		}
		classes = own
	}
	return classes
}

func (l *labelling) numberClasses(cfg Config) error {
	l.numbers, l.positive = map[string]float64{}, -1
	if len(l.names) == 0 {
		return nil
	}
	if cfg.LabelColumns > 1 {
		return errors.New("--classes names the values of one label column, and does not go with several labels; leave it out")
	}
	for i, name := range l.names {
		_, twice := l.numbers[canonical(name)]
		if twice || canonical(name) == "" {
			return fmt.Errorf("class %s is empty or named twice; give each class its own name", suggest.Quote(name))
		}
		l.numbers[canonical(name)] = float64(i)
		l.numeric = l.numeric || isNumber(name)
	}
	for _, m := range cfg.Models {
		classes := max(m.Columns, 2)
		if classes != len(l.names) && cfg.PredIs != Classes {
			return fmt.Errorf("%d classes are named and model %q has scores for %d; name one for each score column", len(l.names), m.Name, classes)
		}
	}
	if cfg.Positive == "" {
		return nil
	}
	positive, ok := l.numbers[canonical(cfg.Positive)]
	if !ok {
		return fmt.Errorf("--positive %s is not one of --classes; %s", suggest.Quote(cfg.Positive), suggest.Cure(cfg.Positive, l.names))
	}
	l.positive = int(positive)
	return nil
}

func isNumber(text string) bool {
	_, ok := number.Cell(text)
	return ok && !isNA(text)
}

// isNA reports whether text is how R writes a missing value.
func isNA(text string) bool { return strings.TrimSpace(text) == "NA" }

// ClassNames returns the names of the classes that formulas see, in order, or nil.
func (p *Plan) ClassNames() []string {
	if p.labelsAs == asPositive && p.positive == 0 && len(p.names) == 2 {
		return []string{p.names[1], p.names[0]}
	}
	if p.labelsAs == asCodes {
		return nil // The outcomes have them.
	}
	return slices.Clone(p.names)
}
