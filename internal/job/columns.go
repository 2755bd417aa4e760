package job

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/shape"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/source"
)

// Columns returns what to read, under cfg.
func (r *Request) Columns(cfg *assay.Config) source.Options {
	c := source.Options{
		Label:          r.Label,
		Weight:         r.Weight,
		Group:          r.Group,
		Shows:          r.Shows,
		TextLabels:     cfg.Positive != "" || r.Classes != nil,
		Columns:        NamedColumns(cfg, r.Find...),
		InputFormat:    r.InputFormat,
		NoHeader:       r.NoHeader,
		PredFiles:      r.PredFiles,
		GroupFile:      r.GroupFile,
		WeightFile:     r.WeightFile,
		Qrels:          r.Qrels,
		Doc:            r.Doc,
		MissingQueries: r.MissingQueries,
		DropSelf:       r.DropSelf,
		Complete:       r.Complete,
		Queries:        r.Queries,
		Relevant:       r.Relevant,
		Grades:         r.Grades,
		OfRows:         ItemColumns(cfg),
		Memory:         cfg.Memory,
		TempDir:        r.TempDir,
		Threads:        cfg.Threads,
		InOrder:        r.StepRows != nil,
	}
	if !r.joinsByKey() && r.StepRows == nil && !r.HasTasks() { // These look at rows before the filter does.
		c.Where = cfg.Where
	}
	c.Positives, _ = r.positives() // Config has checked them.
	if c.Label == nil {
		c.Label = []string{"label"}
	}
	models := r.Models()
	perFile := len(models) / max(len(r.PredFiles), 1)
	if r.hasRuns() && !r.Matrix {
		perFile = 1
	}
	for _, m := range models[:perFile] {
		c.Pred = append(c.Pred, m.Columns...)
	}
	return c
}

// NamedColumns returns those that cfg filters and slices by, any others, and its columns of times, events, high ends and keys.
func NamedColumns(cfg *assay.Config, others ...string) (names []string) {
	if cfg.Where != nil {
		names = slices.Clone(cfg.Where.Columns())
	}
	by, _ := slicing.Parse(cfg.By) // An evaluator refuses them if they are wrong.
	if cfg.Clock != nil {
		others = append(slices.Clip(others), cfg.Clock.Column)
	}
	for _, name := range slices.Concat(by.Columns(), others, []string{cfg.Event, cfg.LabelUpper, cfg.Key}) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// NamedColumns returns all that the job reads by name, for a caller that converts no others.
func (j *Job) NamedColumns() []string {
	c := j.Columns
	names := slices.Concat(c.Columns, c.Numbers, c.Lists, c.OfRows)
	if c.Positives == nil {
		return names
	}
	names = append(names, c.Positives.Key...)
	if c.Positives.Time != "" {
		names = append(names, c.Positives.Time)
	}
	return names
}

// ItemColumns returns those of cfg that tell of a row's item.
func ItemColumns(cfg *assay.Config) []string {
	return slices.DeleteFunc([]string{cfg.Popularity, cfg.Item}, func(name string) bool { return name == "" })
}

// DefaultItemColumns names those that the metrics need and that have no name, for rows that are yet to come.
func DefaultItemColumns(cfg *assay.Config) {
	specs, _ := cfg.Specs() // Any fault is reported later.
	for _, s := range specs {
		if s.Items {
			cfg.Item = cmp.Or(cfg.Item, "doc")
		}
		if s.Popularity {
			cfg.Popularity = cmp.Or(cfg.Popularity, "popularity")
		}
	}
}

// FitColumns checks the specs, and drops the default columns that none needs. A
// column that was named is read and checked, so that the metrics asked for never
// change which rows count.
func (r *Request) FitColumns(cfg *assay.Config, c *source.Options) (byGroup bool, err error) {
	specs, err := cfg.Specs()
	if err != nil {
		return false, err
	}
	if cfg.Event != "" && !slices.ContainsFunc(specs, func(s *metric.Spec) bool { return s.Survival }) {
		return false, errors.New("--event is read only by the metrics of survival; ask for cindex or cox-nloglik, or leave it out")
	}
	if cfg.LabelUpper != "" && !slices.ContainsFunc(specs, func(s *metric.Spec) bool { return s.Bounded }) {
		return false, errors.New("--label-upper is read only by aft-nloglik and interval-regression-accuracy; ask for one, or leave it out")
	}
	if cfg.Popularity != "" && !slices.ContainsFunc(specs, func(s *metric.Spec) bool { return s.Popularity }) {
		return false, errors.New("--popularity is read only by the metric of that name; ask for popularity@10, or leave it out")
	}
	needLabel := r.Label != nil || cfg.NegativeRate != 0 || cfg.IgnoreLabel != ""
	needPred := r.Pred != nil
	for _, s := range specs {
		if err := r.checkIDColumns(s, c); err != nil {
			return false, err
		}
		needLabel = needLabel || s.Label != metric.NoLabel || s.Option("labels") == "sign"
		needPred = needPred || s.Score != metric.NoScore
		formula, ok := s.Read.(metric.OverGroups)
		byGroup = byGroup || ok && !formula.Whole
		c.Depth = max(c.Depth, cmp.Or(formula.Depth, math.MaxInt))
	}
	if !needLabel {
		c.Label = nil
	}
	if !needPred {
		c.Pred = nil
	}
	return byGroup, nil
}

// checkIDColumns refuses a spec that needs ids of groups or documents which c does not read.
func (r *Request) checkIDColumns(s *metric.Spec, c *source.Options) error {
	if r.isOfLists() {
		return nil
	}
	mayHaveGroups := c.Group != "" || c.GroupFile != "" || c.Qrels != "" || len(c.PredFiles) > 0 // LibSVM may bring its own.
	if s.Group && !mayHaveGroups {
		return fmt.Errorf("%s is computed per group; name the column of user or query ids with --group", s.Text)
	}
	formula, _ := s.Read.(metric.OverGroups)
	if formula.DocumentOrder && c.Doc == "" && c.Qrels == "" {
		return fmt.Errorf("%s orders ties by document; name the column of document ids with --doc, or add :ties=input", s.Text)
	}
	return nil
}

// Shape fits cfg to the widths of the columns that were read.
func (r *Request) Shape(cfg *assay.Config, labels, preds []int) {
	if r.Matrix && preds != nil {
		cfg.Items = int64(preds[0])
	}
	if r.hasRuns() {
		cfg.Run = runColumn
	}
	if r.Matrix || r.hasRuns() {
		preds = nil
	}
	shape.Fit(cfg, r.Models(), labels, preds)
}
