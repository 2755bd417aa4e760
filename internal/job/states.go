package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/describe"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/saved"
)

func (j *Job) reportOnState(ctx context.Context) (*assay.Report, error) {
	if j.Filled != nil {
		if err := j.Filled(ctx, j.state); err != nil {
			return nil, err
		}
	}
	if j.state.Monitors == nil {
		return j.request.ReportOn(ctx, j.state.Evaluator)
	}
	return j.request.ReportOnMonitors(ctx, j.state.Monitors)
}

// ReportOn answers the request from an evaluator that has its rows already: with its metrics or curve, intervals, gates and charts.
func (r *Request) ReportOn(ctx context.Context, ev *assay.Evaluator) (*assay.Report, error) {
	judge, err := r.Judge()
	if err != nil {
		return nil, Misused(err)
	}
	if r.Find != nil {
		return nil, errFindInStates
	}
	metrics, err := r.metricsOfState(judge, ev)
	if err != nil {
		return nil, err
	}
	reportOn := judge.reportOnSteps
	if r.Curve != "" { // Its points name no step, so it is of the newest window alone.
		reportOn = judge.reportOnState
	}
	report, err := reportOn(ctx, saved.State{Evaluator: ev}, metrics)
	if errors.Is(err, compare.ErrOneModel) || errors.Is(err, compare.ErrOneSetOfRows) {
		return nil, Misused(err)
	}
	if err != nil {
		return nil, err
	}
	judge.Check(report)
	if r.PerGroup {
		report.PerGroup, err = ListGroups(ctx, ev)
	}
	if err != nil || !r.Charts {
		return report, err
	}
	report.Source = r.sourceOfState(ev)
	err = judge.addForPage(ctx, report, ev, hostOfState(ev))
	if report.Curves == nil {
		report.Notices = append(report.Notices, "there are no curves: "+noScores)
	}
	return report, err
}

const noScores = "they need the scores of labels 0 and 1, which a state keeps if auc is among its metrics"

// metricsOfState returns nil for the evaluator's own.
func (r *Request) metricsOfState(judge *Judge, ev *assay.Evaluator) ([]string, error) {
	if r.Curve != "" {
		spec, err := r.curveSpec()
		if err != nil {
			return nil, Misused(err)
		}
		if !inner.Of(ev).Answers([]string{"auc"}) {
			return nil, errors.New("the state gives no curves: " + noScores)
		}
		return []string{spec}, nil
	}
	if judge.gates == nil {
		return r.Metrics, nil
	}
	cfg := ev.Config()
	if r.Metrics != nil {
		cfg.Metrics = r.Metrics
	}
	gated := judge.withGated(&cfg)
	if len(gated) > len(cfg.Metrics) && inner.Of(ev).Answers(gated) { // Otherwise the gate fails, and says so.
		return gated, nil
	}
	return r.Metrics, nil
}

// checkAgainstState refuses what a state cannot do. Unless some rows are read beside it, the flags
// that say how to read rows must be those that it was saved with, since they can change nothing.
func (r *Request) checkAgainstState(s saved.State, readsRows bool) error {
	switch {
	case r.StepRows != nil || r.Lateness != "":
		return errors.New("--step-rows and --lateness cut rows into steps, and these are saved states; leave them out")
	case r.Window != nil && s.Config().Clock == nil:
		return errors.New("--window counts steps, and these states have none by the clock; leave it out, or save them with --time and --step")
	case s.Monitors != nil && (r.Metrics != nil || r.Curve != ""):
		return errors.New("the states are of monitors, which name their own metrics and give no curves; leave out -m, or evaluate the rows")
	case s.Monitors != nil:
		return nil
	}
	cfg := s.Evaluator.Config()
	if r.Metrics != nil {
		cfg.Metrics = r.Metrics
		if _, err := cfg.Specs(); err != nil {
			return err
		}
	}
	if readsRows {
		return nil
	}
	for _, f := range r.rowFlags(describe.InfoOf("", s.Evaluator)) {
		if f.given != "" && f.given != f.saved {
			return fmt.Errorf("--%s says how to read rows, and these are states that were saved with %s; leave it out, or save them again with it",
				f.name, cmp.Or(f.saved, "none"))
		}
	}
	return nil
}

// A rowFlag is a flag as a request has it and as a state was saved with it. Either is "" if it was not given.
type rowFlag struct{ name, given, saved string }

func (r *Request) rowFlags(state describe.Info) []rowFlag {
	var models []string
	for _, m := range r.Pred {
		models = append(models, m.Name)
	}
	where := r.Where
	if parsed, err := filter.Parse(where); err == nil {
		where = parsed.String()
	}
	return []rowFlag{
		{"label", strings.Join(r.Label, ","), shown(state.Label)},
		{"pred", shown(models), shown(state.Models)},
		{"group", r.Group, shown(state.Group)},
		{"weight", r.Weight, shown(state.Weight)},
		{"key", r.Key, state.Key},
		{"where", where, state.Where},
		{"by", shown(r.By), shown(state.By)},
		{"time", r.Time, state.Time},
		{"step", shownLength(r.Step), state.Step},
		{"like", r.Like, state.Like},
		{"ties", r.Ties, state.Ties},
		{"positive", r.Positive, state.Positive},
		{"classes", shown(r.Classes), shown(state.Classes)},
		{"pred-is", r.PredIs, cmp.Or(state.PredIs, string(assay.Score))},
		{"event", r.Event, state.Event},
		{"label-upper", r.LabelUpper, state.LabelUpper},
		{"ignore-label", r.IgnoreLabel, state.IgnoreLabel},
		{"logits", shownIfSet(r.Logits), shownIfSet(state.Logits)},
		{"relevant-from", shownIfSet(r.RelevantFrom), shownIfSet(state.RelevantFrom)},
		{"negative-rate", shownRate(r.NegativeRate), shownIfSet(state.NegativeRate)},
		{"train-negative-rate", shownRate(r.TrainNegativeRate), shownIfSet(state.TrainNegativeRate)},
		{"popularity", r.Popularity, state.Popularity},
		{"judged-only", shownIfSet(r.JudgedOnly), shownIfSet(state.JudgedOnly)},
		{"queries", r.Queries, ""},
		{"recommended", shown(r.Recommended), ""},
		{"pred-file", shown(r.PredFiles), ""},
		{"group-file", r.GroupFile, ""},
		{"weight-file", r.WeightFile, ""},
		{"positives", shown(r.Positives), ""},
		{"qrels", r.Qrels, ""},
		{"config", r.Monitors, ""},
	}
}

func shown(list []string) string { return strings.Join(list, " and ") }

func shownIfSet[T comparable](v T) string {
	var zero T
	if v == zero {
		return ""
	}
	return fmt.Sprint(v)
}

func shownRate(rate *float64) string {
	if rate == nil {
		return ""
	}
	return fmt.Sprint(*rate)
}

// ListGroups returns each group's values, for a report.
func ListGroups(ctx context.Context, ev *assay.Evaluator) (*assay.ListedGroups, error) {
	groups, err := ev.PerGroup(ctx)
	return (*assay.ListedGroups)(groups), err
}

// shownLength spells a length of time as a state's description does.
func shownLength(text string) string {
	length, err := clock.ParseLength("", text)
	if err != nil {
		return text
	}
	return clock.FormatLength(length)
}
