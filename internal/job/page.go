package job

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/internal/describe"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/source"
)

// addForPage adds what only an HTML report shows: curves, and how each group fares in a comparison.
func (j *Judge) addForPage(ctx context.Context, r *assay.Report, ev *assay.Evaluator, hosts []*chartHost) (err error) {
	if j.paired && !j.against && inner.Of(ev).HasGroupValues() {
		r.Tallies, err = compare.Groups(ctx, ev)
	}
	if err != nil {
		return err
	}
	return addCharts(ctx, r, hosts)
}

// source says what the request reads. ofRows says that any files hold rows, and not states.
func (r *Request) source(ofRows bool) *assay.Source {
	s := &assay.Source{Files: r.Inputs(), Where: r.Where, Group: r.Group, Weight: r.Weight, Baseline: r.Baseline, BaselineWhere: r.BaselineWhere}
	if len(r.Files) == 0 || r.Tables != nil || r.Before != nil && r.Baseline == nil && r.BaselineWhere == "" || slices.Contains(r.Inputs(), source.Stdin) {
		return s
	}
	s.Command = []string{"assay", "eval"}
	if r.Compare {
		s.Command[1] = "compare"
	} else if !ofRows {
		s.Command[1] = "merge"
	}
	for _, path := range r.Files {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		s.Command = append(s.Command, path)
	}
	s.Command = append(s.Command, r.readingFlags()...)
	return s
}

func (r *Request) sourceOfState(ev *assay.Evaluator) *assay.Source {
	s := r.source(false)
	state := describe.InfoOf("", ev)
	s.Where = state.Where
	s.Group = shown(state.Group)
	s.Weight = shown(state.Weight)
	return s
}

// readingFlags returns those that say how to read and judge the rows, but not which rows or metrics.
func (r *Request) readingFlags() (words []string) {
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, "--"+name, value)
			}
		}
	}
	add("baseline", r.Baseline...)
	add("label", strings.Join(r.Label, ","))
	for _, m := range r.Pred {
		add("pred", strings.Join(m.Columns, ","))
	}
	add("recommended", r.Recommended...)
	add("pred-file", r.PredFiles...)
	add("positives", r.Positives...)
	if r.Within != "" {
		add("time", r.Time)
		add("within", r.Within)
		add("as-of", r.AsOf)
	}
	add("classes", strings.Join(r.Classes, ","))
	for _, f := range [][2]string{
		{"group", r.Group}, {"weight", r.Weight}, {"shows", r.Shows}, {"key", r.Key}, {"event", r.Event}, {"label-upper", r.LabelUpper},
		{"like", r.Like}, {"ties", r.Ties}, {"positive", r.Positive}, {"pred-is", r.PredIs}, {"missing", r.Missing},
		{"ignore-label", r.IgnoreLabel}, {"relevant-from", shownIfSet(r.RelevantFrom)}, {"level", shownRate(r.Level)},
		{"negative-rate", shownRate(r.NegativeRate)}, {"train-negative-rate", shownRate(r.TrainNegativeRate)},
		{"input-format", r.InputFormat}, {"group-file", r.GroupFile}, {"weight-file", r.WeightFile},
		{"queries", r.Queries}, {"popularity", r.Popularity}, {"relevant", r.Relevant}, {"grades", r.Grades},
		{"qrels", r.Qrels}, {"doc", r.Doc}, {"missing-queries", r.MissingQueries}, {"config", r.Monitors}, {"phase", r.Phase},
	} {
		add(f[0], f[1])
	}
	if r.Logits {
		words = append(words, "--logits")
	}
	if r.NoHeader {
		words = append(words, "--no-header")
	}
	if r.JudgedOnly {
		words = append(words, "--judged-only")
	}
	if r.DropSelf {
		words = append(words, "--drop-self")
	}
	return words
}
