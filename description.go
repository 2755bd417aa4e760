package assay

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// A description starts a saved state. Its JSON keys are part of the format.
type description struct {
	savedConfig
	Custom []string `json:"custom,omitempty"` // the names of the metrics that are a user's
	States []string `json:"states"`

	Rows      int64      `json:"rows"`
	Dropped   int64      `json:"dropped,omitempty"`
	Undecided int64      `json:"undecided,omitempty"`
	Steps     int64      `json:"steps,omitempty"`
	Span      clock.Span `json:"span,omitzero"`
	Grouped   bool       `json:"grouped,omitempty"`
	Ungrouped bool       `json:"ungrouped,omitempty"`
	NoDocs    bool       `json:"no_docs,omitempty"`

	Parts       []string     `json:"parts,omitempty"`
	Doubled     bool         `json:"doubled,omitempty"`
	Sources     sources      `json:"sources,omitzero"`
	Clues       check.Clues  `json:"clues,omitzero"`
	IDExamples  []string     `json:"id_examples,omitempty"`
	SeenClasses []savedClass `json:"seen_classes,omitempty"`
}

// A savedClass has its name as bytes, since JSON would change a text that is not UTF-8.
type savedClass struct {
	Name      []byte `json:"name"`
	Labelled  bool   `json:"labelled,omitempty"`
	Predicted bool   `json:"predicted,omitempty"`
}

func (e *Evaluator) describe(l ledger) description {
	d := description{
		savedConfig: e.savedConfig(),
		Custom:      e.plan.CustomNames(),
		States:      e.plan.Describe(),
		Rows:        l.rows,
		Dropped:     l.dropped,
		Undecided:   l.undecided,
		Steps:       l.next.Step,
		Span:        l.span,
		Grouped:     l.grouped,
		Ungrouped:   l.ungrouped,
		NoDocs:      l.noDocs,
		Parts:       slices.Sorted(maps.Keys(l.identity.parts)),
		Doubled:     l.identity.doubled,
		Sources:     l.sources,
		Clues:       l.clues,
		IDExamples:  l.idExamples,
	}
	for _, class := range l.classes.list() {
		d.SeenClasses = append(d.SeenClasses, savedClass{[]byte(class.Name), class.Labelled, class.Predicted})
	}
	return d
}

func (d *description) countsInRange() bool {
	if (d.Window == nil || d.Clock != nil) && d.Steps != 0 || d.Clock == nil && d.Span != (clock.Span{}) {
		return false
	}
	return min(d.Rows, d.Dropped, d.Undecided, d.Steps) >= 0 && d.Steps < math.MaxInt64/2
}

func (d *description) restore(l *ledger, version int) (err error) {
	l.rows = d.Rows
	l.dropped = d.Dropped
	l.undecided = d.Undecided
	l.next = state.Place{Step: d.Steps, Epoch: 1}
	l.span = d.Span
	l.grouped = d.Grouped
	l.ungrouped = d.Ungrouped
	l.noDocs = d.NoDocs
	l.sources = d.Sources
	l.clues = d.Clues
	if version == 1 && d.Rows > 0 {
		l.clues = check.NoClues
	}
	l.identity = identity{nameless: d.Rows > 0 && len(d.Parts) == 0, doubled: d.Doubled}
	for _, part := range d.Parts {
		l.identity.hold(part)
	}
	for _, id := range d.IDExamples {
		l.spellings.Note(id)
	}
	var classes []plan.Class
	for _, c := range d.SeenClasses {
		classes = append(classes, plan.Class{Name: string(c.Name), Labelled: c.Labelled, Predicted: c.Predicted})
	}
	l.classes, err = l.classes.newsOf(classes)
	return err
}

// evaluator returns an empty one that has the states which were saved.
func (d *description) evaluator(local Config) (*Evaluator, error) {
	cfg, err := d.config(local)
	if err != nil {
		return nil, err
	}
	e, err := d.fitting(cfg)
	if err != nil {
		return nil, err
	}
	for _, name := range d.Custom {
		if !slices.Contains(e.plan.CustomNames(), name) {
			return nil, fmt.Errorf("its metric %q is a custom one; pass the Custom that it was saved with", name)
		}
	}
	return e, nil
}

// fitting is New, if cfg needs just the states that were saved.
func (d *description) fitting(cfg Config) (*Evaluator, error) {
	e, err := New(cfg)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(e.plan.Describe(), d.States) {
		return nil, fmt.Errorf("it holds the states %q, and its metrics are defined to need %q; pass the Custom that it was saved with", d.States, e.plan.Describe())
	}
	return e, nil
}
