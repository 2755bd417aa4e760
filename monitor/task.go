package monitor

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/shape"
)

// A Task is one thing that a model predicts, with its own columns, rows and metrics. It is fed in both phases.
// Label, Pred, Weight, Group, Shows, Event and LabelUpper name columns of Batch.Columns. A label or a score
// may also stand there as a list, in the columns p[0], p[1] and so on.
//
// The fields from Positive on are those of assay.Config. What a task leaves unset comes from the registry's base,
// and its weights, groups and shows from the batch's own. Its Where holds as well as the base's.
type Task struct {
	Name    string   `json:"name"`
	Label   []string `json:"label"` // several make a multi-label target
	Pred    []Model  `json:"pred"`
	Metrics []string `json:"metrics"`
	Weight  string   `json:"weight,omitempty"`
	Group   string   `json:"group,omitempty"`
	Shows   string   `json:"shows,omitempty"`
	Where   string   `json:"where,omitempty"`

	Positive          string       `json:"positive,omitempty"`
	Classes           []string     `json:"classes,omitempty"`
	PredIs            assay.PredIs `json:"pred_is,omitempty"`
	Event             string       `json:"event,omitempty"`
	LabelUpper        string       `json:"label_upper,omitempty"`
	IgnoreLabel       string       `json:"ignore_label,omitempty"`
	Like              string       `json:"like,omitempty"`
	Ties              string       `json:"ties,omitempty"`
	Logits            *bool        `json:"logits,omitempty"`
	SkipMissing       *bool        `json:"skip_missing,omitempty"`
	NegativeRate      float64      `json:"negative_rate,omitempty"`
	TrainNegativeRate float64      `json:"train_negative_rate,omitempty"`
	RelevantFrom      float64      `json:"relevant_from,omitempty"`
}

// A Model has a Name, and the Columns of its scores: one, or one for each class.
type Model = shape.Model

func (t *Task) check() error {
	noColumns := func(m Model) bool { return len(m.Columns) == 0 || slices.Contains(m.Columns, "") }
	switch {
	case strings.TrimSpace(t.Name) == "":
		return errors.New("name is missing; add it")
	case t.Name != strings.TrimSpace(t.Name) || strings.ContainsAny(t.Name, ":()<>=") || t.Name == "whole" || t.Name == "slices":
		return errors.New("a gate could not name it; choose a name other than whole and slices, without any of :()<>= or a space at its ends")
	case len(t.Label) == 0 || slices.Contains(t.Label, ""):
		return errors.New("label is missing; name the column of its labels")
	case len(t.Pred) == 0 || slices.ContainsFunc(t.Pred, noColumns):
		return errors.New("pred is missing; name the column of its scores")
	case len(t.Metrics) == 0:
		return errors.New("metrics is missing; list some, such as [auc, logloss]")
	}
	return nil
}

// config returns the task's, as if none of its columns held lists.
func (t *Task) config(base assay.Config) (cfg assay.Config, err error) {
	cfg = base
	cfg.Metrics = t.Metrics
	cfg.Positive = cmp.Or(t.Positive, base.Positive)
	cfg.PredIs = cmp.Or(t.PredIs, base.PredIs)
	cfg.Event = cmp.Or(t.Event, base.Event)
	cfg.LabelUpper = cmp.Or(t.LabelUpper, base.LabelUpper)
	cfg.IgnoreLabel = cmp.Or(t.IgnoreLabel, base.IgnoreLabel)
	cfg.Like = cmp.Or(t.Like, base.Like)
	cfg.Ties = cmp.Or(t.Ties, base.Ties)
	cfg.Logits = *cmp.Or(t.Logits, &base.Logits)
	cfg.SkipMissing = *cmp.Or(t.SkipMissing, &base.SkipMissing)
	cfg.NegativeRate = cmp.Or(t.NegativeRate, base.NegativeRate)
	cfg.TrainNegativeRate = cmp.Or(t.TrainNegativeRate, base.TrainNegativeRate)
	cfg.RelevantFrom = cmp.Or(t.RelevantFrom, base.RelevantFrom)
	cfg.Classes = t.classes(base)
	shape.Fit(&cfg, t.Pred, []int{len(t.Label)}, nil)
	cfg.Where, err = t.filter(base.Where)
	return cfg, err
}

func (t *Task) classes(base assay.Config) []string {
	if t.Classes != nil {
		return t.Classes
	}
	return base.Classes
}

// filter joins the task's to another, which may be nil.
func (t *Task) filter(common assay.Filter) (assay.Filter, error) {
	if t.Where == "" {
		return common, nil
	}
	own, err := filter.Parse(t.Where)
	if err != nil || common == nil {
		return own, err
	}
	return filter.Parse("(" + common.String() + ") and (" + t.Where + ")")
}

func (t *Task) empty(base assay.Config) (*assay.Evaluator, error) {
	cfg, err := t.config(base)
	if err != nil {
		return nil, err
	}
	ev, refusal := assay.New(cfg)
	if refusal == nil {
		return ev, nil
	}
	cfg, _ = shape.Provisional(cfg) // Its columns may be lists. If that is not it, the first refusal says what is.
	ev, err = assay.New(cfg)
	if err != nil {
		return nil, refusal
	}
	return ev, nil
}

func (t *Task) columns(cfg *assay.Config) (c columnNames) {
	c.lists = slices.Clone(t.Label)
	for _, m := range t.Pred {
		c.lists = append(c.lists, m.Columns...)
	}
	c.numbers = []string{t.Weight, t.Shows}
	c.ids = []string{t.Group, cfg.Event, cfg.LabelUpper}
	if cfg.Where != nil {
		c.ids = append(c.ids, cfg.Where.Columns()...)
	}
	return c
}

// widths says how many columns each name of labels and of scores stands for.
type widths struct{ labels, preds []int }

// pick gives a batch's named columns the task's roles.
func (t *Task) pick(b *assay.Batch) (own assay.Batch, w widths, err error) {
	own = assay.Batch{Weight: b.Weight, Group: b.Group, Shows: b.Shows, Columns: b.Columns, Keep: b.Keep, Position: b.Position}
	for role, name := range map[*assay.Column]string{&own.Weight: t.Weight, &own.Group: t.Group, &own.Shows: t.Shows} {
		if name == "" {
			continue
		}
		*role, err = b.Column(name)
		if err != nil {
			return own, w, err
		}
	}
	own.Labels, w.labels, err = elementsOf(b, t.Label)
	if err != nil {
		return own, w, err
	}
	var preds []string
	for _, m := range t.Pred {
		preds = append(preds, m.Columns...)
	}
	own.Pred, w.preds, err = elementsOf(b, preds)
	if len(own.Labels) == 1 {
		own.Label = own.Labels[0]
		own.Labels = nil
	}
	return own, w, err
}

// elementsOf returns some named columns, with a list's elements in its place, and how many each name gave.
func elementsOf(b *assay.Batch, names []string) (all []assay.Column, counts []int, err error) {
	for _, name := range names {
		found := elementsNamed(b, name)
		if found == nil {
			c, err := b.Column(name)
			if err != nil {
				return nil, nil, err
			}
			found = []assay.Column{c}
		}
		all = append(all, found...)
		counts = append(counts, len(found))
	}
	return all, counts, nil
}

func elementsNamed(b *assay.Batch, list string) (elements []assay.Column) {
	next := list + "[0]"
	for _, c := range b.Columns {
		switch column.Unwrap(c).Name {
		case list:
			return nil
		case next:
			elements = append(elements, c)
			next = list + "[" + strconv.Itoa(len(elements)) + "]"
		}
	}
	return elements
}

// shapeOf returns the models, label columns and classes that go with some widths.
func (t *Task) shapeOf(w widths, base assay.Config, positive string) *assay.Config {
	cfg := &assay.Config{Classes: t.classes(base), Positive: positive}
	shape.Fit(cfg, t.Pred, w.labels, w.preds)
	return cfg
}

func sameShape(a, b *assay.Config) bool {
	return max(a.LabelColumns, 1) == max(b.LabelColumns, 1) && slices.Equal(a.Models, b.Models)
}
