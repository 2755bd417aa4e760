// Package job turns a request into a report, so that the command and the C
// interface read it, refuse it and answer it alike.
package job

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/internal/shape"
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

	Positive          string   `json:"positive"`
	Classes           []string `json:"classes"`
	Missing           string   `json:"missing"`
	RelevantFrom      float64  `json:"relevant_from"`
	Logits            bool     `json:"logits"`
	NegativeRate      *float64 `json:"negative_rate"`
	PredIs            string   `json:"pred_is"`
	Event             string   `json:"event"`
	LabelUpper        string   `json:"label_upper"`
	IgnoreLabel       string   `json:"ignore_label"`
	TrainNegativeRate *float64 `json:"train_negative_rate"`

	Files          []string `json:"files"`
	InputFormat    string   `json:"input_format"`
	NoHeader       bool     `json:"no_header"`
	PredFiles      []string `json:"pred_file"`
	GroupFile      string   `json:"group_file"`
	WeightFile     string   `json:"weight_file"`
	Key            string   `json:"key"`
	Positives      []string `json:"positives"`
	Within         string   `json:"within"`
	AsOf           string   `json:"as_of"`
	Qrels          string   `json:"qrels"`
	Doc            string   `json:"doc"`
	MissingQueries string   `json:"missing_queries"`
	DropSelf       bool     `json:"drop_self"`

	JudgedOnly  bool     `json:"judged_only"`
	Popularity  string   `json:"popularity"`
	Queries     string   `json:"queries"`
	Recommended []string `json:"recommended"`
	Relevant    string   `json:"relevant"`
	Grades      string   `json:"grades"`
	RunNames    []string `json:"run_names"` // in place of those of Files
	PerGroup    bool     `json:"per_group"` // in the report
	// Tagged asks for the tag of a TREC run.
	Tagged bool `json:"-"`
	// Complete is that of source.Options, and Matrix says that the rows are users, with a score for every item. They are the Python package's own.
	Complete bool `json:"complete"`
	Matrix   bool `json:"matrix"`
	// Tables are in memory. Their names stand where paths do.
	Tables         map[string]*Frame `json:"-"`
	Where          string            `json:"where"`
	By             []string          `json:"by"`
	MinRows        int64             `json:"min_rows"`
	StepRows       *int64            `json:"step_rows"`
	Time           string            `json:"time"`
	Step           string            `json:"step"`
	Lateness       string            `json:"lateness"`
	Window         *int              `json:"window"`
	Monitors       string            `json:"config"`
	Tasks          json.RawMessage   `json:"tasks"` // as the list in a file of --config
	Phase          string            `json:"phase"`
	AdjacentGroups bool              `json:"adjacent_groups"`
	KeepOrder      bool              `json:"-"`
	// Saves says that the state will be saved, and OfStates that Files are saved states whatever they look like.
	Saves    bool `json:"-"`
	OfStates bool `json:"-"`

	// Curve asks for one in place of metrics, and Charts for those of an HTML report beside them.
	Curve  string   `json:"curve"`
	Error  *float64 `json:"error"`
	Bins   *int     `json:"bins"`
	Charts bool     `json:"charts"`

	Judging
	Resources
}

// A Model is the columns that hold one model's scores.
type Model = shape.Model

// Inputs returns every path that rows are read from, but for a baseline's.
func (r *Request) Inputs() []string {
	paths := slices.Concat(r.Files, r.PredFiles, r.Positives, []string{r.GroupFile, r.WeightFile, r.Qrels, r.Queries})
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// Models returns Pred or its default, once for each file of scores.
func (r *Request) Models() []Model {
	if r.joinsByKey() {
		_, models := r.keyedModels()
		return models
	}
	if r.hasRuns() && !r.Matrix {
		return r.runModels()
	}
	models := r.Pred
	if len(models) == 0 {
		models = []Model{{Name: "pred", Columns: []string{"pred"}}}
	}
	if len(r.PredFiles) < 2 {
		return models
	}
	var all []Model
	for _, file := range r.PredFiles {
		for _, m := range models {
			m.Name = file + ":" + m.Name
			if len(models) == 1 {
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
	cfg, err = r.Resources.Config()
	if err != nil {
		return cfg, err
	}
	r.copySettings(&cfg)
	cfg.Item = r.itemColumn(cfg)
	cfg.Clock, err = r.clock()
	if err != nil {
		return cfg, err
	}
	if r.Curve != "" {
		spec, err := r.curveSpec()
		if err != nil {
			return cfg, err
		}
		cfg.Metrics = []string{spec}
		cfg.Custom = curve.Defs()
	}
	for _, m := range r.Models() {
		if len(m.Columns) == 0 {
			return cfg, fmt.Errorf("model %q has no columns; name at least one", m.Name)
		}
		cfg.Models = append(cfg.Models, assay.Model{Name: m.Name, Columns: len(m.Columns)})
	}
	if r.Where != "" {
		cfg.Where, err = filter.Parse(r.Where)
	}
	return cfg, err
}

// copySettings gives cfg those that need no parsing.
func (r *Request) copySettings(cfg *assay.Config) {
	cfg.Metrics = r.Metrics
	if r.Metrics == nil && (r.hasRuns() || r.isOfLists()) {
		cfg.Metrics = []string{"ndcg@10", "recall@10", "mrr@10"}
	}
	cfg.JudgedOnly = r.JudgedOnly
	cfg.Popularity = r.Popularity
	if r.hasRuns() {
		cfg.Run = runColumn
	}
	cfg.Like = r.Like
	cfg.Ties = r.Ties
	cfg.RelevantFrom = r.RelevantFrom
	cfg.LabelColumns = len(r.Label)
	cfg.Positive = r.Positive
	cfg.Classes = r.Classes
	cfg.SkipMissing = r.Missing == "skip"
	cfg.By = r.By
	cfg.AdjacentGroups = r.AdjacentGroups
	cfg.KeepOrder = r.KeepOrder
	cfg.Logits = r.Logits
	cfg.MinRows = r.MinRows
	cfg.PredIs = assay.PredIs(r.PredIs)
	cfg.Event = r.Event
	cfg.LabelUpper = r.LabelUpper
	cfg.IgnoreLabel = r.IgnoreLabel
	if r.NegativeRate != nil {
		cfg.NegativeRate = *r.NegativeRate
	}
	if r.TrainNegativeRate != nil {
		cfg.TrainNegativeRate = *r.TrainNegativeRate
	}
	if r.Window != nil {
		cfg.Window = &assay.Window{Steps: *r.Window}
	} else if r.hasSteps() {
		cfg.Window = new(assay.Window)
	}
}
