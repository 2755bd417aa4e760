// Package shape fits a config to how many labels and scores a row has, which only rows can tell of a column of lists.
package shape

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay"
)

// A Model is the columns that hold one model's scores.
type Model struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

// Fit fits cfg to the widths of the named columns. Without preds, each column of scores has a width of 1.
func Fit(cfg *assay.Config, models []Model, labels, preds []int) {
	cfg.LabelColumns = sum(labels)
	cfg.Models = nil
	for _, m := range models {
		columns := len(m.Columns)
		if len(preds) > 0 {
			columns = sum(preds[:len(m.Columns)])
			preds = preds[len(m.Columns):]
		}
		cfg.Models = append(cfg.Models, assay.Model{Name: m.Name, Columns: columns})
	}
	cfg.ScoreNames = scoreNames(models, cfg.Models)
	if cfg.Classes == nil {
		cfg.Classes = defaultClasses(cfg, models[0].Columns)
	}
}

// scoreNames returns nil if no model names several columns. The elements of a list have no names.
func scoreNames(named []Model, shaped []assay.Model) (names []string) {
	if !slices.ContainsFunc(named, func(m Model) bool { return len(m.Columns) > 1 }) {
		return nil
	}
	for i, m := range named {
		if len(m.Columns) == shaped[i].Columns {
			names = append(names, m.Columns...)
		} else {
			names = append(names, make([]string, shaped[i].Columns)...)
		}
	}
	return names
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// defaultClasses returns the first model's column names, if they can name every model's classes.
func defaultClasses(cfg *assay.Config, names []string) []string {
	otherWidth := slices.ContainsFunc(cfg.Models, func(m assay.Model) bool { return m.Columns != len(names) })
	if cfg.Positive != "" || cfg.LabelColumns > 1 || len(names) == 1 || otherWidth {
		return nil
	}
	lower := strings.Split(strings.ToLower(strings.Join(names, ",")), ",")
	slices.Sort(lower)
	if distinct := slices.Compact(lower); len(distinct) != len(names) {
		return nil
	}
	return names
}

// Provisional returns cfg in a shape that its specs accept, to serve until there are rows.
func Provisional(cfg assay.Config) (assay.Config, error) {
	specs, err := cfg.Specs()
	if err != nil {
		return cfg, err
	}
	columns := 0
	classes := len(cfg.Classes)
	for _, s := range specs {
		columns = max(columns, s.Int("column")+1, -s.Int("column"))
		classes = max(classes, s.Int("class")+1)
		if s.OnlyMultiLabel {
			cfg.LabelColumns = max(cfg.LabelColumns, classes, 2)
		}
	}
	if classes > 2 && cfg.PredIs != assay.Class {
		columns = max(columns, classes)
	}
	cfg.Models = slices.Clone(cfg.Models)
	for i, m := range cfg.Models {
		cfg.Models[i].Columns = max(m.Columns, columns, cfg.LabelColumns)
	}
	return cfg, nil
}

// Refit returns an evaluator like one that has no rows, and as many steps old, in the shape of another config.
func Refit(empty *assay.Evaluator, like *assay.Config) (*assay.Evaluator, error) {
	cfg := empty.Config()
	cfg.Models = like.Models
	cfg.LabelColumns = like.LabelColumns
	cfg.ScoreNames = like.ScoreNames
	cfg.Run = like.Run
	cfg.Items = like.Items
	if cfg.Positive == "" {
		cfg.Classes = like.Classes
	}
	ev, err := assay.New(cfg)
	if err != nil {
		return nil, err
	}
	for range empty.Steps() {
		ev.EndStep()
	}
	return ev, nil
}
