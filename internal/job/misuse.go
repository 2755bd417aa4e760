package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/find"
)

// A Misuse is a fault of the request, and not of the input or the machine.
type Misuse struct{ error }

func (m Misuse) Unwrap() error { return m.error }

// Misused marks err, unless it is nil.
func Misused(err error) error {
	if err == nil {
		return nil
	}
	return Misuse{err}
}

// Exclusive refuses a pair of flags that are both given. Each rule is a flag, and then those that do not go with it.
func Exclusive(given func(flag string) bool, rules ...string) error {
	for _, rule := range rules {
		flags := strings.Fields(rule)
		i := slices.IndexFunc(flags[1:], given)
		if i >= 0 && given(flags[0]) {
			return fmt.Errorf("--%s does not go with --%s; leave one out", flags[1+i], flags[0])
		}
	}
	return nil
}

// check refuses flags that do not go together, and values that are out of range.
func (r *Request) check() error {
	if err := r.checkExclusive(); err != nil {
		return err
	}
	if r.StepRows != nil && *r.StepRows < 1 {
		return fmt.Errorf("--step-rows cannot be %d; give 1 or more", *r.StepRows)
	}
	if err := checkRate("negative-rate", r.NegativeRate); err != nil {
		return err
	}
	if err := checkRate("train-negative-rate", r.TrainNegativeRate); err != nil {
		return err
	}
	if _, err := r.positives(); err != nil {
		return err
	}
	if err := r.checkFind(); err != nil {
		return err
	}
	switch {
	case r.DropSelf && r.Qrels == "" && r.Doc == "":
		return errors.New("--drop-self is about a run of queries and documents; name the judgements with --qrels, or the documents with --doc")
	case r.PredIs == string(assay.Class) && r.Qrels != "":
		return errors.New("a run has scores or ranks, and not classes; say --pred-is rank, or leave it out")
	case r.MissingQueries != "" && r.Qrels == "" && r.Recommended == nil:
		return errors.New("--missing-queries is about judged queries; name the judgements with --qrels")
	case r.HasTasks() && r.joinsByKey():
		return errors.New("--config does not go with --key, unless that only names the rows of one input for --ci; join the files first")
	case r.Phase != "" && r.Monitors == "":
		return errors.New("--phase chooses among monitors; name their file with --config")
	}
	return errors.Join(
		r.checkKey(),
		r.checkRuns(),
		oneOf("missing", r.Missing, "error", "skip"),
		oneOf("phase", r.Phase, "join", "update"),
		oneOf("missing-queries", r.MissingQueries, "error", "zero", "skip"),
	)
}

// checkFlags is Exclusive for the request.
func (r *Request) checkFlags(rules ...string) error {
	given := map[string]bool{
		"recommended":     r.Recommended != nil,
		"queries":         r.Queries != "",
		"popularity":      r.Popularity != "",
		"tasks":           r.Tasks != nil,
		"config":          r.Monitors != "",
		"metric":          r.Metrics != nil,
		"label":           r.Label != nil,
		"pred":            r.Pred != nil,
		"group":           r.Group != "",
		"weight":          r.Weight != "",
		"shows":           r.Shows != "",
		"classes":         r.Classes != nil,
		"like":            r.Like != "",
		"positive":        r.Positive != "",
		"relevant-from":   r.RelevantFrom != 0,
		"pred-file":       r.PredFiles != nil,
		"group-file":      r.GroupFile != "",
		"weight-file":     r.WeightFile != "",
		"qrels":           r.Qrels != "",
		"doc":             r.Doc != "",
		"step-rows":       r.StepRows != nil,
		"step":            r.Step != "",
		"positives":       r.Positives != nil,
		"adjacent-groups": r.AdjacentGroups,
		"key":             r.Key != "",
		"ci":              r.hasIntervals(),
		"event":           r.Event != "",
		"label-upper":     r.LabelUpper != "",
		"find":            r.Find != nil,
		"baseline":        r.hasBaseline(),
	}
	return Exclusive(func(flag string) bool { return given[flag] }, rules...)
}

func (r *Request) checkExclusive() error {
	const notWithTasks = " metric label pred classes pred-file group-file qrels doc event label-upper recommended queries popularity"
	return r.checkFlags(
		"config"+notWithTasks,
		"tasks config find"+notWithTasks,
		"qrels pred-file group-file weight-file shows step-rows positive classes event label-upper",
		"recommended label pred qrels doc queries popularity key pred-file group-file weight-file shows step-rows positive classes adjacent-groups",
		"queries key pred-file group-file weight-file",
		"doc pred-file group-file weight-file",
		"step step-rows qrels recommended adjacent-groups",
		"positives label positive classes qrels doc queries recommended group-file weight-file event label-upper",
		"group group-file",
		"weight weight-file",
		"adjacent-groups qrels",
		"key qrels doc group-file weight-file",
		"ci adjacent-groups",
		"find config",
		"baseline pred-file group-file weight-file",
	)
}

func (r *Request) checkFind() error {
	switch {
	case r.Find == nil:
		return nil
	case r.hasSteps():
		return errors.New("--find searches all rows at once; leave out --step-rows or --step, and add a column of times to --find to learn when")
	}
	return find.CheckColumns(r.Find)
}

func checkRate(flag string, rate *float64) error {
	if rate == nil || *rate > 0 && *rate <= 1 {
		return nil
	}
	return fmt.Errorf("--%s cannot be %v; give the share of negatives that was kept, above 0 and at most 1", flag, *rate)
}

func oneOf(flag, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("--%s cannot be %q; choose from %s", flag, value, strings.Join(choices, ", "))
}
