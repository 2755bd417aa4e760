package assay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/state"
)

var predKinds = map[PredIs]plan.PredIs{"": plan.Scores, Score: plan.Scores, Rank: plan.Ranks, Class: plan.Classes}

func (c Config) plan() (*plan.Plan, error) {
	if err := cmp.Or(c.checkSizes(), c.checkMeanings()); err != nil {
		return nil, err
	}
	specs, err := c.Specs()
	if err != nil {
		return nil, err
	}
	by, err := slicing.Parse(c.By)
	if err != nil {
		return nil, err
	}
	pc := plan.Config{
		Specs:             specs,
		Positive:          c.Positive,
		SkipMissing:       c.SkipMissing,
		LabelColumns:      max(c.LabelColumns, 1),
		Classes:           slices.Clone(c.Classes),
		Where:             c.Where,
		By:                by,
		MinRows:           c.MinRows,
		KeepRows:          c.KeepRows,
		KeepRowsUpTo:      c.KeepRowsUpTo,
		Blocks:            c.Blocks,
		Key:               c.Key,
		Logits:            c.Logits,
		NegativeRate:      c.NegativeRate,
		KeepOrder:         c.KeepOrder,
		AdjacentGroups:    c.AdjacentGroups,
		Store:             c.Memory.store(),
		PredIs:            predKinds[c.PredIs],
		Event:             c.Event,
		LabelUpper:        c.LabelUpper,
		Popularity:        c.Popularity,
		Item:              c.Item,
		Run:               c.Run,
		IgnoreLabel:       c.IgnoreLabel,
		TrainNegativeRate: c.TrainNegativeRate,
		FormatOne:         c.formatOne,
		SharedTerms:       c.sharedTerms,
	}
	if c.Clock != nil {
		pc.Time = c.Clock.Column
		pc.Scale, err = clock.NewScale(c.Clock.Step)
		if err != nil {
			return nil, err
		}
	}
	if c.Window == nil || c.Clock != nil { // A window of rows must forget the ids of old steps.
		pc.Names = groupid.NewNames(pc.Store)
	}
	if err := c.Device.apply(&pc); err != nil {
		return nil, err
	}
	pc.Models, err = c.plannedModels()
	if err != nil {
		return nil, err
	}
	pc.ScoreNames, err = c.scoreNamesOf(pc.Models)
	if err != nil {
		return nil, err
	}
	return plan.New(pc)
}

func (c Config) checkSizes() error {
	switch {
	case len(c.Metrics) == 0:
		return errors.New(`no metric is asked for; name at least one, such as "auc"`)
	case c.Threads < 0 || c.Threads > parallel.MaxThreads:
		return fmt.Errorf("cannot use %d threads; give 1 to %d, or 0 for all cores", c.Threads, parallel.MaxThreads)
	case c.Memory != nil && c.Memory.Bytes < 1:
		return fmt.Errorf("the memory cap cannot be %d bytes; give a positive size, or no Memory", c.Memory.Bytes)
	case c.Window != nil && c.Window.Steps < 0:
		return fmt.Errorf("a window cannot have %d steps; give a positive number, or 0 for all so far", c.Window.Steps)
	case c.LabelColumns < 0 || c.LabelColumns > state.MaxScoreColumns:
		return fmt.Errorf("there cannot be %d label columns; give 1 to %d", c.LabelColumns, state.MaxScoreColumns)
	}
	return cmp.Or(checkRate("negative-rate", c.NegativeRate), checkRate("train-negative-rate", c.TrainNegativeRate))
}

func checkRate(flag string, rate float64) error {
	if rate == 0 || rate >= 1e-100 && rate <= 1 {
		return nil
	}
	return fmt.Errorf("--%s cannot be %v; give the share of negatives that was kept, from 1e-100 to 1", flag, rate)
}

func (c Config) checkMeanings() error {
	_, known := predKinds[c.PredIs]
	switch {
	case !known:
		return fmt.Errorf("--pred-is cannot be %q; choose from score, rank, class", string(c.PredIs))
	case c.MinRows < 0:
		return fmt.Errorf("--min-rows cannot be %d; give 0 or more", c.MinRows)
	case c.KeepRowsUpTo < 0:
		return fmt.Errorf("KeepRowsUpTo cannot be %d; give 0 or more", c.KeepRowsUpTo)
	case c.Clock != nil && c.Clock.Column == "":
		return errors.New("--step needs each row's time; name its column with --time (Clock.Column)")
	case c.Clock != nil && c.AdjacentGroups:
		return errors.New("a group may have rows in several steps of a clock, so it cannot be sealed; leave out --adjacent-groups")
	case c.KeepRows && c.Window != nil:
		return errors.New("the bootstrap and DeLong's test keep every row, which a window drops; use --method blocks (Config.Blocks)")
	case (c.KeepRows || c.Blocks) && c.AdjacentGroups:
		return errors.New("intervals need the groups, which --adjacent-groups drops; leave that out, and they spill to disk if they must")
	}
	return nil
}

func (c Config) plannedModels() (models []plan.Model, err error) {
	if len(c.Models) == 0 {
		return []plan.Model{{Name: "pred", Columns: 1}}, nil
	}
	for _, m := range c.Models {
		if m.Columns < 0 || m.Columns > state.MaxScoreColumns {
			return nil, fmt.Errorf("model %q cannot have %d score columns; give 1 to %d", m.Name, m.Columns, state.MaxScoreColumns)
		}
		if slices.ContainsFunc(models, func(other plan.Model) bool { return other.Name == m.Name }) {
			return nil, fmt.Errorf("model %q is given twice; remove or rename one", m.Name)
		}
		models = append(models, plan.Model{Name: m.Name, Columns: max(m.Columns, 1)})
	}
	return models, nil
}

func (c Config) scoreNamesOf(models []plan.Model) ([]string, error) {
	if len(c.ScoreNames) == 0 {
		return nil, nil
	}
	columns := 0
	for _, m := range models {
		columns += m.Columns
	}
	if len(c.ScoreNames) != columns {
		return nil, fmt.Errorf("there are %d ScoreNames and the models have %d score columns; give a name for each", len(c.ScoreNames), columns)
	}
	return slices.Clone(c.ScoreNames), nil
}
