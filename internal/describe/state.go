package describe

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/wire"
)

// Info describes an evaluator: its config, how many rows it has taken, and its states.
type Info struct {
	Name              string   `json:"name,omitempty"` // of a monitor
	Rows              int64    `json:"rows"`
	Metrics           []string `json:"metrics"`
	Models            []string `json:"models"`
	Classes           []string `json:"classes,omitempty"`
	Positive          string   `json:"positive,omitempty"`
	Missing           string   `json:"missing,omitempty"`
	Like              string   `json:"like,omitempty"`
	RelevantFrom      float64  `json:"relevant_from,omitempty"`
	Ties              string   `json:"ties,omitempty"`
	Logits            bool     `json:"logits,omitempty"`
	NegativeRate      float64  `json:"negative_rate,omitempty"`
	TrainNegativeRate float64  `json:"train_negative_rate,omitempty"`
	PredIs            string   `json:"pred_is,omitempty"`
	Event             string   `json:"event,omitempty"`
	LabelUpper        string   `json:"label_upper,omitempty"`
	Popularity        string   `json:"popularity,omitempty"`
	JudgedOnly        bool     `json:"judged_only,omitempty"`
	IgnoreLabel       string   `json:"ignore_label,omitempty"`
	Label             []string `json:"label,omitempty"`
	Group             []string `json:"group,omitempty"`
	Weight            []string `json:"weight,omitempty"`
	Where             string   `json:"where,omitempty"`
	By                []string `json:"by,omitempty"`
	Time              string   `json:"time,omitempty"`
	Step              string   `json:"step,omitempty"`
	Start             string   `json:"start,omitempty"` // of the rows that are held
	End               string   `json:"end,omitempty"`
	Window            *int     `json:"window,omitempty"`
	Steps             int64    `json:"steps,omitempty"`
	AdjacentGroups    bool     `json:"adjacent_groups,omitempty"`
	Blocks            bool     `json:"blocks,omitempty"`
	Key               string   `json:"key,omitempty"`
	States            []string `json:"states"`
	Parts             []string `json:"parts,omitempty"` // the identities of the saved states inside

	version int
}

// InfoOf describes an evaluator, which may be a monitor's.
func InfoOf(monitor string, ev *assay.Evaluator) Info {
	c := ev.Config()
	info := Info{
		Name:              monitor,
		Rows:              ev.Rows(),
		Metrics:           c.Metrics,
		Classes:           c.Classes,
		Positive:          c.Positive,
		Like:              c.Like,
		Ties:              c.Ties,
		Logits:            c.Logits,
		NegativeRate:      c.NegativeRate,
		RelevantFrom:      c.RelevantFrom,
		By:                c.By,
		Steps:             ev.Steps(),
		AdjacentGroups:    c.AdjacentGroups,
		Blocks:            c.Blocks,
		Key:               c.Key,
		States:            inner.Of(ev).States(),
		TrainNegativeRate: c.TrainNegativeRate,
		PredIs:            string(c.PredIs),
		Event:             c.Event,
		LabelUpper:        c.LabelUpper,
		Popularity:        c.Popularity,
		JudgedOnly:        c.JudgedOnly,
		IgnoreLabel:       c.IgnoreLabel,
		Parts:             inner.Of(ev).Parts(),
		version:           inner.Of(ev).FormatVersion(),
	}
	label, group, weight := inner.Of(ev).Sources()
	info.Label = named(label)
	info.Group = named(group)
	info.Weight = named(weight)
	for _, m := range c.Models {
		info.Models = append(info.Models, m.Name)
	}
	if c.SkipMissing {
		info.Missing = "skip"
	}
	if c.Where != nil {
		info.Where = c.Where.String()
	}
	if c.Window != nil {
		info.Window = &c.Window.Steps
	}
	if c.Clock != nil {
		info.Time = c.Clock.Column
		info.Step = clock.FormatLength(c.Clock.Step)
	}
	if span := inner.Of(ev).Span(); !span.Empty() {
		scale := inner.Of(ev).Plan().Scale
		info.Start = scale.Start(span.Oldest()).Format(time.RFC3339)
		info.End = scale.Start(span.Last + 1).Format(time.RFC3339)
	}
	return info
}

// named leaves out the "" that stands for no column.
func named(columns []string) (names []string) {
	for _, name := range columns {
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Infos writes what a saved state holds, as a table or as JSON.
func Infos(w io.Writer, infos []Info, asJSON bool) error {
	version := wire.Version
	if len(infos) > 0 {
		version = infos[0].version
	}
	if asJSON {
		enc := json.NewEncoder(w)
		enc.SetIndent("", "  ")
		return enc.Encode(map[string]any{"format_version": version, "evaluators": infos})
	}
	lines := [][]string{{"format_version", fmt.Sprint(version)}}
	for _, info := range infos {
		lines = append(lines, info.lines()...)
	}
	_, err := io.WriteString(w, escape.Align(lines))
	return err
}

// lines returns a key and a value for each field that the JSON has. A list has its key on its first line only.
func (info Info) lines() (lines [][]string) {
	for field, value := range reflect.ValueOf(info).Fields() {
		key, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		if !field.IsExported() || optional && value.IsZero() {
			continue
		}
		list, ok := value.Interface().([]string)
		if !ok {
			list = []string{fmt.Sprint(reflect.Indirect(value))}
		}
		for _, text := range list {
			lines = append(lines, []string{key, text})
			key = ""
		}
	}
	return lines
}
