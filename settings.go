package assay

import (
	"cmp"
	"fmt"
	"time"

	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/metric"
)

// savedConfig is the part of a Config that a saved state holds. Its JSON keys are part of the format.
type savedConfig struct {
	Metrics           []string     `json:"metrics"`
	Models            []savedModel `json:"models"`
	LabelColumns      int          `json:"label_columns"`
	Classes           []string     `json:"classes,omitempty"`
	Positive          string       `json:"positive,omitempty"`
	ScoreNames        []string     `json:"score_names,omitempty"`
	PredIs            PredIs       `json:"pred_is,omitempty"`
	Event             string       `json:"event,omitempty"`
	LabelUpper        string       `json:"label_upper,omitempty"`
	Popularity        string       `json:"popularity,omitempty"`
	Item              string       `json:"item,omitempty"`
	Items             int64        `json:"items,omitempty"`
	Run               string       `json:"run,omitempty"`
	JudgedOnly        bool         `json:"judged_only,omitempty"`
	IgnoreLabel       string       `json:"ignore_label,omitempty"`
	TrainNegativeRate float64      `json:"train_negative_rate,omitempty"`
	FormatOne         bool         `json:"format_one,omitempty"`
	SharedTerms       []string     `json:"shared_terms,omitempty"`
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
	Clock             *savedClock  `json:"clock,omitempty"`
	Blocks            bool         `json:"blocks,omitempty"`
	Key               string       `json:"key,omitempty"`
	KeepOrder         bool         `json:"keep_order,omitempty"`
	AdjacentGroups    bool         `json:"adjacent_groups,omitempty"`
}

type savedClock struct {
	Column  string `json:"column"`
	Seconds int32  `json:"seconds"`
}

type savedModel struct {
	Name    string `json:"name"`
	Columns int    `json:"columns"`
}

// A setting ties a field of a Config to its saved form.
type setting struct {
	name string
	// shown must be equal in evaluators that merge. It is "" where their states tell instead.
	shown string
	save  func()
	load  func() error
}

// settings lists the fields of c that are saved in s, or must agree in a merge. p is c's plan, or an empty one while loading.
func settings(c *Config, s *savedConfig, p *plan.Plan) []setting {
	return []setting{
		plain("Metrics", &c.Metrics, &s.Metrics).shownAs(textsOf(p.Specs)),
		modelsSetting(c, s, p),
		labelColumnsSetting(c, s, p),
		plain("Classes", &c.Classes, &s.Classes),
		plain("Positive", &c.Positive, &s.Positive),
		plain("SkipMissing", &c.SkipMissing, &s.SkipMissing),
		plain("Like", &c.Like, &s.Like),
		plain("RelevantFrom", &c.RelevantFrom, &s.RelevantFrom),
		whereSetting(c, s),
		bySetting(c, s),
		windowSetting(c, s),
		clockSetting(c, s),
		plain("Ties", &c.Ties, &s.Ties),
		plain("Logits", &c.Logits, &s.Logits),
		plain("NegativeRate", &c.NegativeRate, &s.NegativeRate),
		plain("PredIs", &c.PredIs, &s.PredIs).shownAs(string(cmp.Or(c.PredIs, Score))),
		plain("Event", &c.Event, &s.Event),
		plain("LabelUpper", &c.LabelUpper, &s.LabelUpper),
		plain("Popularity", &c.Popularity, &s.Popularity),
		plain("Item", &c.Item, &s.Item),
		plain("Items", &c.Items, &s.Items),
		plain("Run", &c.Run, &s.Run),
		plain("JudgedOnly", &c.JudgedOnly, &s.JudgedOnly),
		plain("IgnoreLabel", &c.IgnoreLabel, &s.IgnoreLabel),
		plain("TrainNegativeRate", &c.TrainNegativeRate, &s.TrainNegativeRate),
		plain("Blocks (--ci)", &c.Blocks, &s.Blocks),
		plain("Key", &c.Key, &s.Key),
		plain("KeepRowsUpTo", &c.KeepRowsUpTo, new(int64)), // never saved
		plain("KeepRows", &c.KeepRows, new(bool)),          // never saved
		plain("KeepOrder", &c.KeepOrder, &s.KeepOrder),
		plain("AdjacentGroups", &c.AdjacentGroups, &s.AdjacentGroups),
		plain("ScoreNames", &c.ScoreNames, &s.ScoreNames).notCompared(),
		plain("formatOne", &c.formatOne, &s.FormatOne).notCompared(),
		plain("sharedTerms", &c.sharedTerms, &s.SharedTerms).notCompared(),
	}
}

// plain is the setting of a field that is saved as it is.
func plain[T any](name string, field, saved *T) setting {
	s := setting{name: name}
	s.save = func() { *saved = *field }
	s.load = func() error {
		*field = *saved
		return nil
	}
	return s.shownAs(*field)
}

func (s setting) shownAs(value any) setting {
	switch value.(type) {
	case string, []string:
		s.shown = fmt.Sprintf("%q", value)
	default:
		s.shown = fmt.Sprintf("%+v", value)
	}
	return s
}

func (s setting) notCompared() setting {
	s.shown = ""
	return s
}

func textsOf(specs []*metric.Spec) (texts []string) {
	for _, spec := range specs {
		texts = append(texts, spec.Text)
	}
	return texts
}

func modelsSetting(c *Config, saved *savedConfig, p *plan.Plan) setting {
	s := setting{name: "Models"}
	s.save = func() {
		for _, m := range p.Models {
			saved.Models = append(saved.Models, savedModel(m))
		}
	}
	s.load = func() error {
		for _, m := range saved.Models {
			c.Models = append(c.Models, Model(m))
		}
		return nil
	}
	return s.shownAs(p.Models)
}

func labelColumnsSetting(c *Config, saved *savedConfig, p *plan.Plan) setting {
	s := plain("LabelColumns", &c.LabelColumns, &saved.LabelColumns)
	s.save = func() { saved.LabelColumns = p.LabelColumns }
	return s.shownAs(p.LabelColumns)
}

func whereSetting(c *Config, saved *savedConfig) setting {
	text := ""
	if c.Where != nil {
		text = c.Where.String()
	}
	s := plain("Where", &text, &saved.Where)
	s.load = func() (err error) {
		if saved.Where != "" {
			c.Where, err = plan.ParseFilter(saved.Where)
		}
		return err
	}
	return s
}

func bySetting(c *Config, saved *savedConfig) setting {
	s := setting{name: "By"}
	s.save = func() {
		if len(c.By) > 0 {
			saved.By = c.By[0]
			saved.AlsoBy = c.By[1:]
		}
	}
	s.load = func() error {
		if saved.By != "" {
			c.By = append([]string{saved.By}, saved.AlsoBy...)
		}
		return nil
	}
	return s.shownAs(c.By)
}

func windowSetting(c *Config, saved *savedConfig) setting {
	s := setting{name: "Window", shown: "none"}
	if c.Window != nil {
		s.shown = fmt.Sprint(c.Window.Steps, " steps")
	}
	s.save = func() {
		if c.Window != nil {
			saved.Window = &c.Window.Steps
		}
	}
	s.load = func() error {
		if saved.Window != nil {
			c.Window = &Window{Steps: *saved.Window}
		}
		return nil
	}
	return s
}

func clockSetting(c *Config, saved *savedConfig) setting {
	s := setting{name: "Clock (--time, --step)", shown: "none"}
	if c.Clock != nil {
		s.shown = fmt.Sprintf("%s of %q", clock.FormatLength(c.Clock.Step), c.Clock.Column)
	}
	s.save = func() {
		if c.Clock != nil {
			saved.Clock = &savedClock{c.Clock.Column, int32(c.Clock.Step / time.Second)}
		}
	}
	s.load = func() error {
		if saved.Clock != nil {
			c.Clock = &Clock{saved.Clock.Column, time.Duration(saved.Clock.Seconds) * time.Second}
		}
		return nil
	}
	return s
}

func (e *Evaluator) savedConfig() (saved savedConfig) {
	for _, s := range settings(&e.config, &saved, e.plan) {
		s.save()
	}
	return saved
}

// config returns the Config that was saved, with what a state does not hold taken from local.
func (saved savedConfig) config(local Config) (Config, error) {
	c := Config{MinRows: local.MinRows, Threads: local.Threads, Memory: local.Memory, Device: local.Device, Custom: local.Custom}
	for _, s := range settings(&c, &saved, new(plan.Plan)) {
		if err := s.load(); err != nil {
			return Config{}, err
		}
	}
	if c.Clock != nil && local.Clock == nil && local.Window != nil {
		c.Window = local.Window
		c.savesWindowAlone = true
	}
	return c, nil
}
