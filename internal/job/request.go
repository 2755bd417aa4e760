// Package job runs what the command and the C interface are asked for, so that
// the two read a request, refuse it and answer it alike.
package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/source"
)

// A Request is the flags of assay eval. Its JSON keys are part of the C interface.
type Request struct {
	Metrics []string `json:"metrics"`
	Like    string   `json:"like"`
	Ties    string   `json:"ties"`

	// Without Label or Pred, the columns "label" and "pred" are read if a metric needs them.
	Label  []string `json:"label"`
	Pred   []Model  `json:"pred"`
	Group  string   `json:"group"`
	Weight string   `json:"weight"`
	Shows  string   `json:"shows"`

	Positive     string   `json:"positive"`
	Classes      []string `json:"classes"`
	Missing      string   `json:"missing"`
	RelevantFrom float64  `json:"relevant_from"`
	Logits       bool     `json:"logits"`
	NegativeRate *float64 `json:"negative_rate"`

	Files          []string `json:"files"`
	InputFormat    string   `json:"input_format"`
	NoHeader       bool     `json:"no_header"`
	PredFiles      []string `json:"pred_file"`
	GroupFile      string   `json:"group_file"`
	WeightFile     string   `json:"weight_file"`
	Key            string   `json:"key"`
	Qrels          string   `json:"qrels"`
	Doc            string   `json:"doc"`
	MissingQueries string   `json:"missing_queries"`

	Where          string   `json:"where"`
	By             []string `json:"by"`
	MinRows        int64    `json:"min_rows"`
	StepRows       *int64   `json:"step_rows"`
	Window         *int     `json:"window"`
	Monitors       string   `json:"config"`
	Phase          string   `json:"phase"`
	AdjacentGroups bool     `json:"adjacent_groups"`
	KeepOrder      bool     `json:"-"`

	// Curve asks for one in place of metrics, and Charts for those of an HTML report beside them.
	Curve  string   `json:"curve"`
	Error  *float64 `json:"error"`
	Bins   *int     `json:"bins"`
	Charts bool     `json:"charts"`

	Judging
	Means
}

// A Model is the columns that hold one model's scores.
type Model struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

// A Misuse is a fault of the request, and not of the input or the machine.
type Misuse struct{ error }

func (m Misuse) Unwrap() error { return m.error }

// Misused marks err, unless it is nil.
func Misused(err error) error {
	if err == nil {
		return nil
	}
	return Misuse{err}
}

// Inputs returns every path that rows are read from.
func (r *Request) Inputs() []string {
	return slices.DeleteFunc(slices.Concat(r.Files, r.PredFiles, []string{r.GroupFile, r.WeightFile, r.Qrels}), func(path string) bool { return path == "" })
}

// Exclusive refuses a pair of flags that are both given. Each rule is a flag, and then those that do not go with it.
func Exclusive(given func(flag string) bool, rules ...string) error {
	for _, rule := range rules {
		flags := strings.Fields(rule)
		if i := slices.IndexFunc(flags[1:], given); i >= 0 && given(flags[0]) {
			return fmt.Errorf("--%s does not go with --%s; leave one out", flags[1+i], flags[0])
		}
	}
	return nil
}

func (r *Request) check() error {
	given := map[string]bool{"config": r.Monitors != "", "metric": r.Metrics != nil, "label": r.Label != nil, "pred": r.Pred != nil,
		"group": r.Group != "", "weight": r.Weight != "", "shows": r.Shows != "", "classes": r.Classes != nil, "like": r.Like != "",
		"positive": r.Positive != "", "relevant-from": r.RelevantFrom != 0, "pred-file": r.PredFiles != nil, "group-file": r.GroupFile != "",
		"weight-file": r.WeightFile != "", "qrels": r.Qrels != "", "doc": r.Doc != "", "step-rows": r.StepRows != nil, "adjacent-groups": r.AdjacentGroups,
		"key": r.Key != "", "ci": r.CI || r.Compare}
	if err := Exclusive(func(flag string) bool { return given[flag] },
		"config metric label pred group shows classes like pred-file group-file qrels doc relevant-from",
		"qrels pred-file group-file weight-file shows step-rows positive classes",
		"doc pred-file group-file weight-file", "group group-file", "weight weight-file", "adjacent-groups qrels",
		"key config qrels doc group-file weight-file", "ci config step-rows adjacent-groups"); err != nil {
		return err
	}
	switch {
	case r.StepRows != nil && *r.StepRows < 1:
		return fmt.Errorf("--step-rows cannot be %d; give 1 or more", *r.StepRows)
	case r.NegativeRate != nil && !(*r.NegativeRate > 0 && *r.NegativeRate <= 1):
		return fmt.Errorf("--negative-rate cannot be %v; give the share of negatives that was kept, above 0 and at most 1", *r.NegativeRate)
	case r.MissingQueries != "" && r.Qrels == "":
		return errors.New("--missing-queries is about judged queries; name the judgements with --qrels")
	case r.Phase != "" && r.Monitors == "":
		return errors.New("--phase chooses among monitors; name their file with --config")
	}
	return errors.Join(r.checkKey(), oneOf("missing", r.Missing, "error", "skip"), oneOf("phase", r.Phase, "join", "update"),
		oneOf("missing-queries", r.MissingQueries, "error", "zero", "skip"))
}

func oneOf(flag, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("--%s cannot be %q; choose from %s", flag, value, strings.Join(choices, ", "))
}

// models returns Pred or its default, once for each file of scores.
func (r *Request) models() []Model {
	if r.Key != "" {
		_, models := r.keyedModels()
		return models
	}
	models := r.Pred
	if len(models) == 0 {
		models = []Model{{"pred", []string{"pred"}}}
	}
	if len(r.PredFiles) < 2 {
		return models
	}
	var all []Model
	for _, file := range r.PredFiles {
		for _, m := range models {
			if m.Name = file + ":" + m.Name; len(models) == 1 {
				m.Name = file
			}
			all = append(all, m)
		}
	}
	return all
}

// Config checks the request, and returns its settings. A list column counts as one column until rows are seen.
func (r *Request) Config() (cfg assay.Config, err error) {
	if err := r.check(); err != nil {
		return cfg, err
	}
	if cfg, err = r.Means.Config(); err != nil {
		return cfg, err
	}
	cfg.Metrics, cfg.Like, cfg.Ties, cfg.RelevantFrom = r.Metrics, r.Like, r.Ties, r.RelevantFrom
	cfg.LabelColumns, cfg.Positive, cfg.Classes, cfg.SkipMissing = len(r.Label), r.Positive, r.Classes, r.Missing == "skip"
	cfg.By, cfg.AdjacentGroups, cfg.KeepOrder, cfg.Logits = r.By, r.AdjacentGroups, r.KeepOrder, r.Logits
	if cfg.MinRows = r.MinRows; r.Curve != "" {
		spec, err := r.curveSpec()
		if cfg.Metrics, cfg.Custom = []string{spec}, curve.Defs(); err != nil {
			return cfg, err
		}
	}
	for _, m := range r.models() {
		if len(m.Columns) == 0 {
			return cfg, fmt.Errorf("model %q has no columns; name at least one", m.Name)
		}
		cfg.Models = append(cfg.Models, assay.Model{Name: m.Name, Columns: len(m.Columns)})
	}
	if r.NegativeRate != nil {
		cfg.NegativeRate = *r.NegativeRate
	}
	if r.Window != nil {
		cfg.Window = &assay.Window{Steps: *r.Window}
	} else if r.StepRows != nil {
		cfg.Window = new(assay.Window)
	}
	if r.Where != "" {
		cfg.Where, err = filter.Parse(r.Where)
	}
	return cfg, err
}

// Columns returns what to read, under cfg.
func (r *Request) Columns(cfg *assay.Config) source.Options {
	c := source.Options{Label: r.Label, Weight: r.Weight, Group: r.Group, Shows: r.Shows, TextLabels: cfg.Positive != "" || r.Classes != nil,
		Columns: NamedColumns(cfg), Format: r.InputFormat, NoHeader: r.NoHeader, PredFiles: r.PredFiles, GroupFile: r.GroupFile,
		WeightFile: r.WeightFile, Qrels: r.Qrels, Doc: r.Doc, MissingQueries: r.MissingQueries,
		TempDir: r.TempDir, Threads: cfg.Threads, InOrder: r.StepRows != nil}
	if c.Label == nil {
		c.Label = []string{"label"}
	}
	models := r.models()
	for _, m := range models[:len(models)/max(len(r.PredFiles), 1)] {
		c.Pred = append(c.Pred, m.Columns...)
	}
	return c
}

// NamedColumns returns those that cfg filters and slices by.
func NamedColumns(cfg *assay.Config) (names []string) {
	if cfg.Where != nil {
		names = slices.Clone(cfg.Where.Columns())
	}
	by, _ := plan.ParseSlicings(cfg.By) // An evaluator refuses them if they are wrong.
	for _, name := range plan.Columns(by) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
