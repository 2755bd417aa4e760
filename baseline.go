package assay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/resample"
	"github.com/assay-eval/assay/metric"
)

// ReportAgainst is ReportWithUncertainty from blocks, with each model compared with itself on other rows.
// If asked for drifts, it adds psi and ks_distance if both sides have kept their scores.
func (e insider) ReportAgainst(ctx context.Context, metrics []string, baseline *Evaluator, drifts bool) (*Report, *resample.Estimates, error) {
	now, err := e.readOn(metrics)
	if err != nil {
		return nil, nil, err
	}
	before := baseline.read()
	if err := checkComparable(now, before); err != nil {
		return nil, nil, err
	}
	noScores := whyNoScores(now, before)
	missing := plan.MissingDrifts(now.Specs)
	if drifts && len(missing) > 0 && noScores == "" {
		now, err = now.on(append(textsOf(now.Specs), missing...))
		if err != nil {
			return nil, nil, err
		}
	}
	base, err := before.asBaselineOf(ctx, now.Plan, noScores)
	if err != nil {
		return nil, nil, err
	}
	all, estimates, err := now.fromBlocks(ctx, base)
	if err != nil {
		return nil, nil, err
	}
	if drifts && noScores != "" && !slices.ContainsFunc(now.Specs, isDrift) {
		all.notice("there is no psi or ks_distance: %s", noScores)
	}
	if n := base.Unmatched(now.MinRows); n > 0 {
		all.notice("%d of the baseline's slices have no rows here, or too few to be shown", n)
	}
	for _, text := range before.ledger.notices(before.Plan) {
		all.notice("baseline: %s", text)
	}
	return all, estimates, nil
}

func isDrift(s *metric.Spec) bool { return s.Drift }

func checkComparable(now, before reading) error {
	ours, theirs := now.ev.config, before.ev.config
	bothHaveRows := now.set.Rows > 0 && before.set.Rows > 0
	switch {
	case !before.Blocks:
		return fmt.Errorf("baseline: %w", errNoBlocks)
	case !slices.Equal(ours.By, theirs.By) && len(ours.By) > 0:
		return fmt.Errorf("these rows are sliced by %q and the baseline's by %q; give both the same --by", ours.By, theirs.By)
	case bothHaveRows && now.ledger.grouped != before.ledger.grouped:
		return errors.New("only one of these rows and the baseline's have group ids, so users in both cannot be paired; give both the same --group")
	case !now.ledger.grouped && (ours.Key == "") != (theirs.Key == ""):
		return errors.New("only one of these rows and the baseline's have a key, so rows in both cannot be paired; give both the same --key")
	}
	return nil
}

// whyNoScores says why the scores of the two cannot be compared, or returns "".
func whyNoScores(now, before reading) string {
	for _, side := range []reading{now, before} {
		if side.ev.gathered != nil {
			return "the scores were folded where they were shuffled to, and never meet"
		}
		if side.PredIs == plan.Classes {
			return "the predictions are classes, and not scores"
		}
		if _, err := side.on(plan.MissingDrifts(nil)); err != nil {
			return "a state has not kept its scores; make it with psi, or with auc, among its metrics"
		}
	}
	return ""
}

// asBaselineOf reads the rows for the specs of another plan.
func (r reading) asBaselineOf(ctx context.Context, compared *plan.Plan, noScores string) (_ *resample.Baseline, err error) {
	specs := compared.Specs
	if noScores != "" {
		specs = slices.DeleteFunc(slices.Clone(specs), isDrift)
	}
	if len(specs) > 0 && !slices.Equal(textsOf(compared.Specs), textsOf(r.Specs)) {
		r, err = r.on(textsOf(specs))
		if err != nil {
			return nil, fmt.Errorf("baseline: %w", err)
		}
	}
	if err := checkSameOptions(compared.Specs, r.Specs); err != nil {
		return nil, err
	}
	everySlice := *r.Plan // One that is small here may be shown there.
	everySlice.MinRows = 0
	if len(compared.By) == 0 {
		everySlice.By = nil
	}
	r.Plan = &everySlice
	return resample.ReadBaseline(ctx, r.Reporter, r.set, compared, noScores, r.ev.threads)
}

// checkSameOptions refuses a spec that means one thing here and another in the baseline, as --like and --ties can make it.
func checkSameOptions(ours, theirs []*metric.Spec) error {
	for _, own := range ours {
		i := slices.IndexFunc(theirs, func(s *metric.Spec) bool { return s.Text == own.Text })
		if i >= 0 && (own.Def.Name != theirs[i].Def.Name || !maps.Equal(own.InForce(), theirs[i].InForce())) {
			return fmt.Errorf("%s is %s with the options %v here, and %s with %v in the baseline; evaluate both with the same flags",
				own.Text, own.Def.Name, own.InForce(), theirs[i].Def.Name, theirs[i].InForce())
		}
	}
	return nil
}
