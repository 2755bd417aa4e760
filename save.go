package assay

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// A description starts a saved state. Its JSON keys are part of the format.
type description struct {
	Metrics           []string     `json:"metrics"`
	Models            []savedModel `json:"models"`
	LabelColumns      int          `json:"label_columns"`
	Classes           []string     `json:"classes,omitempty"`
	Positive          string       `json:"positive,omitempty"`
	ScoreNames        []string     `json:"score_names,omitempty"`
	PredIs            PredIs       `json:"pred_is,omitempty"`
	Event             string       `json:"event,omitempty"`
	IgnoreLabel       string       `json:"ignore_label,omitempty"`
	TrainNegativeRate float64      `json:"train_negative_rate,omitempty"`
	FormatOne         bool         `json:"format_one,omitempty"`
	SkipMissing       bool         `json:"skip_missing,omitempty"`
	Like              string       `json:"like,omitempty"`
	Ties              string       `json:"ties,omitempty"`
	Logits            bool         `json:"logits,omitempty"`
	NegativeRate      float64      `json:"negative_rate,omitempty"`
	RelevantFrom      float64      `json:"relevant_from,omitempty"`
	Where             string       `json:"where,omitempty"`
	By                string       `json:"by,omitempty"` // the first, and then
	AlsoBy            []string     `json:"also_by,omitempty"`
	Window            *int         `json:"window,omitempty"`
	KeepOrder         bool         `json:"keep_order,omitempty"`
	AdjacentGroups    bool         `json:"adjacent_groups,omitempty"`
	States            []string     `json:"states"`

	Rows      int64 `json:"rows"`
	Dropped   int64 `json:"dropped,omitempty"`
	Undecided int64 `json:"undecided,omitempty"`
	Steps     int64 `json:"steps,omitempty"`
	Grouped   bool  `json:"grouped,omitempty"`
	Ungrouped bool  `json:"ungrouped,omitempty"`
	NoDocs    bool  `json:"no_docs,omitempty"`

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

type savedModel struct {
	Name    string `json:"name"`
	Columns int    `json:"columns"`
}

// WriteTo saves the evaluator's states and its Config, for Load. It streams, and
// Add may go on meanwhile. A window must be between steps. The state gets an identity,
// by which Merge refuses to take its rows a second time.
func (e *Evaluator) WriteTo(w io.Writer) (int64, error) {
	if e.guess != nil {
		return 0, errGuessing
	}
	sets, l := e.snapshot(true)
	l.identity = e.nameRows(l.identity)
	if e.window != nil && l.open {
		return 0, errOpenStep
	}
	return e.write(w, sets, l)
}

// nameRows returns the identity of a snapshot that is to be saved. The evaluator takes the same name for its own rows.
func (e *Evaluator) nameRows(snapshot identity) identity {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ledger.identity.name()
	own := e.ledger.identity.own
	if own != "" && snapshot.nameless {
		snapshot.hold(own)
	}
	return snapshot
}

func (e *Evaluator) describe(l ledger) description {
	c, p := e.config, e.plan
	d := description{
		Metrics:           c.Metrics,
		LabelColumns:      p.LabelColumns,
		Classes:           c.Classes,
		Positive:          c.Positive,
		SkipMissing:       c.SkipMissing,
		Like:              c.Like,
		Ties:              c.Ties,
		Logits:            c.Logits,
		NegativeRate:      c.NegativeRate,
		RelevantFrom:      c.RelevantFrom,
		KeepOrder:         c.KeepOrder,
		AdjacentGroups:    c.AdjacentGroups,
		States:            p.Describe(),
		Rows:              l.rows,
		Dropped:           l.dropped,
		Undecided:         l.undecided,
		Steps:             l.next.Step,
		Grouped:           l.grouped,
		Ungrouped:         l.ungrouped,
		NoDocs:            l.noDocs,
		ScoreNames:        c.ScoreNames,
		PredIs:            c.PredIs,
		Event:             c.Event,
		IgnoreLabel:       c.IgnoreLabel,
		TrainNegativeRate: c.TrainNegativeRate,
		FormatOne:         c.formatOne,
		Parts:             slices.Sorted(maps.Keys(l.identity.parts)),
		Doubled:           l.identity.doubled,
		Sources:           l.sources,
		Clues:             l.clues,
		IDExamples:        l.idExamples,
	}
	for _, class := range l.classes.list() {
		d.SeenClasses = append(d.SeenClasses, savedClass{[]byte(class.Name), class.Labelled, class.Predicted})
	}
	for _, m := range p.Models {
		d.Models = append(d.Models, savedModel(m))
	}
	if len(c.By) > 0 {
		d.By, d.AlsoBy = c.By[0], c.By[1:]
	}
	if c.Where != nil {
		d.Where = c.Where.String()
	}
	if c.Window != nil {
		d.Window = &c.Window.Steps
	}
	return d
}

func (e *Evaluator) write(w io.Writer, sets []*fill.Set, l ledger) (int64, error) {
	if e.plan.KeepRows {
		return 0, errKeptRows
	}
	out := wire.NewWriter(w, wire.Evaluator)
	out.JSON(e.describe(l))
	out.Bytes([]byte(l.negative))
	for _, set := range sets {
		set.Save(out)
	}
	return out.Close()
}

// Load reads an evaluator that WriteTo saved, and not a byte more. It refuses one
// that is damaged, cut short or of a newer format.
func Load(r io.Reader) (*Evaluator, error) { return LoadWith(r, Config{}) }

// LoadWith is Load with what a saved state does not hold: local's Threads, Memory,
// Device, MinRows and Custom. To add rows under a saved Where, the program must import package filter.
func LoadWith(r io.Reader, local Config) (*Evaluator, error) {
	in := wire.NewReader(r, wire.Evaluator)
	var d description
	in.JSON(&d)
	negative := string(in.Bytes(1 << 30))
	in.Require(min(d.Rows, d.Dropped, d.Undecided, d.Steps) >= 0 && d.Steps < math.MaxInt64/2 && (d.Window != nil || d.Steps == 0), "a count is out of range")
	if in.Err() != nil {
		return nil, in.Err()
	}
	e, err := d.evaluator(local)
	if err != nil && in.Version() == 1 {
		d.FormatOne = true
		e, err = d.evaluator(local)
	}
	if err != nil {
		return nil, fmt.Errorf("the state's config cannot be used here: %w", err)
	}
	l := &e.ledger
	in.Fail(d.restore(l, in.Version()))
	_, fromPeer := r.(wire.FromPeer)
	e.version = in.Version()
	l.negative = negative
	l.identity.loaded = !fromPeer
	s := e.acquire()
	defer e.release(s)
	sets := int64(1)
	expires := d.Window != nil && *d.Window > 0
	if expires {
		sets = min(int64(*d.Window), d.Steps)
	}
	for i := int64(0); i < sets && in.Err() == nil; i++ {
		set := s.filler.Load(in)
		if e.window != nil {
			e.window.Extend(set)
			e.window.End()
		} else {
			s.set = set
		}
		for _, value := range set.SliceKeys() {
			if !expires {
				l.slices = withSlice(l.slices, value)
			}
		}
	}
	if err := in.Close(); err != nil {
		return nil, err
	}
	return e, nil
}

func (d *description) restore(l *ledger, version int) (err error) {
	l.rows = d.Rows
	l.dropped = d.Dropped
	l.undecided = d.Undecided
	l.next = state.Place{Step: d.Steps, Epoch: 1}
	l.grouped = d.Grouped
	l.ungrouped = d.Ungrouped
	l.noDocs = d.NoDocs
	l.sources, l.clues = d.Sources, d.Clues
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

func (d *description) evaluator(local Config) (e *Evaluator, err error) {
	cfg := Config{
		Metrics:           d.Metrics,
		LabelColumns:      d.LabelColumns,
		Classes:           d.Classes,
		Positive:          d.Positive,
		SkipMissing:       d.SkipMissing,
		Like:              d.Like,
		Ties:              d.Ties,
		Logits:            d.Logits,
		NegativeRate:      d.NegativeRate,
		RelevantFrom:      d.RelevantFrom,
		MinRows:           local.MinRows,
		KeepOrder:         d.KeepOrder,
		AdjacentGroups:    d.AdjacentGroups,
		ScoreNames:        d.ScoreNames,
		PredIs:            d.PredIs,
		Event:             d.Event,
		IgnoreLabel:       d.IgnoreLabel,
		TrainNegativeRate: d.TrainNegativeRate,
		formatOne:         d.FormatOne,
		Threads:           local.Threads,
		Memory:            local.Memory,
		Device:            local.Device,
		Custom:            local.Custom,
	}
	for _, m := range d.Models {
		cfg.Models = append(cfg.Models, Model(m))
	}
	if d.By != "" {
		cfg.By = append([]string{d.By}, d.AlsoBy...)
	}
	if d.Window != nil {
		cfg.Window = &Window{Steps: *d.Window}
	}
	if d.Where != "" {
		cfg.Where, err = plan.ParseFilter(d.Where)
		if err != nil {
			return nil, err
		}
	}
	e, err = New(cfg)
	if err == nil && !slices.Equal(e.plan.Describe(), d.States) {
		err = fmt.Errorf("it holds the states %q, and its metrics are defined to need %q; pass the Custom that it was saved with", d.States, e.plan.Describe())
	}
	return e, err
}

// Restore is LoadWith under this evaluator's Config. It leaves e as it is.
func (e *Evaluator) Restore(r io.Reader) (*Evaluator, error) { return LoadWith(r, e.config) }

// Config returns what the evaluator was made or saved with.
func (e *Evaluator) Config() Config { return e.config.clone() }
