package plan

import (
	"errors"
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// classNames numbers the classes that Config.Classes names.
type classNames struct {
	index map[string]float64 // by canonical name
	// numeric is set if a name is a number. Otherwise a number is a class's own number.
	numeric bool
}

func newClassNames(cfg Config) (classNames, error) {
	c := classNames{index: map[string]float64{}}
	if len(cfg.Classes) == 0 {
		return c, nil
	}
	if cfg.Positive != "" || cfg.LabelColumns > 1 {
		return c, errors.New("--classes names the values of one label column, and does not go with --positive or several labels; leave one out")
	}
	for i, name := range cfg.Classes {
		if _, twice := c.index[canonical(name)]; twice || canonical(name) == "" {
			return c, fmt.Errorf("class %s is empty or named twice; give each class its own name", suggest.Quote(name))
		}
		_, numeric := number.Cell(name)
		c.index[canonical(name)], c.numeric = float64(i), c.numeric || numeric
	}
	for _, m := range cfg.Models {
		if classes := max(m.Columns, 2); classes != len(cfg.Classes) {
			return c, fmt.Errorf("%d classes are named and model %q has scores for %d; name one for each score column", len(cfg.Classes), m.Name, classes)
		}
	}
	return c, nil
}

// classNumbers returns each label's class, or NaN where it is missing.
func (w *Worker) classNumbers(c column.Column) column.Column {
	names := &w.plan.classes
	if c.Kind != column.String && !names.numeric {
		return w.numbers(c, "label")
	}
	all := w.distinct(c, c.Text)
	keys, texts := all.keys, all.texts
	of := column.Take[float64](&w.work.Scratch, len(texts))
	for key, text := range texts {
		class, named := names.index[canonical(text)]
		if v, isNumber := number.Cell(text); !named && isNumber && (!names.numeric || math.IsNaN(v)) {
			class = v
		} else if !named {
			class = math.Inf(1)
		}
		of[key] = class
	}
	values := column.Take[float64](&w.work.Scratch, c.Len())
	for i, key := range keys {
		if values[i] = of[key]; math.IsInf(values[i], 1) && w.isFirstFault(i) {
			w.refuse(c, i, "label %s is not one of the classes, which are named by --classes or else by the score columns; %s",
				suggest.Quote(texts[key]), suggest.Cure(texts[key], w.plan.Classes))
		}
	}
	return c.With(column.Of(values))
}
