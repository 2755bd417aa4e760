package find

import (
	"errors"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/rowloss"
	"github.com/assay-eval/assay/metric"
)

// A question is about one metric of one model.
type question struct {
	whole   assay.Result // over all rows
	def     *metric.Def
	views   []*view // by period
	against string
}

// A view is some rows as a question sees them: with one metric, and only the models that it compares.
type view struct {
	rows    *Rows
	config  assay.Config
	preds   []int // among the batch's
	checker *assay.Evaluator
	recipes []*rowloss.Recipe // by model
}

// ask makes a question of each result over all rows that can be searched.
func (s *search) ask() error {
	specs, err := s.periods[0].config.Specs()
	if err != nil {
		return err
	}
	var skipped []string
	for _, spec := range specs {
		asked, err := s.askAbout(spec)
		if err != nil {
			return err
		}
		if len(asked) == 0 && !spec.Drift {
			skipped = append(skipped, spec.Text)
		}
		s.questions = append(s.questions, asked...)
	}
	// A metric that is never worse only says where two things differ, which is mostly known.
	undirected := func(q *question) bool { return !q.hasDirection() }
	if s.against != againstBaseline && slices.ContainsFunc(s.questions, (*question).hasDirection) {
		s.questions = slices.DeleteFunc(s.questions, undirected)
	}
	switch {
	case len(s.questions) == 0 && s.report.Rows > 0 && !slices.ContainsFunc(s.report.Results, isUndefined):
		return errors.New("--find can search by none of these metrics; ask for one such as auc, logloss or predicted_ctr")
	case len(skipped) > 0:
		s.notice("--find does not search by %s: it needs a defined value, and a test that is sound on a part of the rows", strings.Join(skipped, ", "))
	}
	return nil
}

func isUndefined(res assay.Result) bool { return res.Reason != "" && len(res.Slice) == 0 }

func (s *search) askAbout(spec *metric.Spec) (asked []*question, err error) {
	for _, res := range s.report.Results {
		isFirst := s.against == againstModel && res.Model == s.periods[0].config.Models[0].Name
		if res.Metric != spec.Text || len(res.Slice) > 0 || isFirst || isUndefined(res) || spec.Drift {
			continue
		}
		if formula, _ := spec.Read.(metric.OverGroups); formula.Whole && s.periods[0].config.Run != "" {
			continue
		}
		if s.against != againstRest && res.Details["verdict"] == nil {
			return nil, errors.New("the report compares nothing; make it with package compare, or search with find.Worst")
		}
		q := &question{whole: res, def: spec.Def, against: s.against}
		for _, rows := range s.periods {
			v, err := q.viewOf(rows)
			if err != nil || slices.Contains(v.recipes, nil) {
				return nil, err
			}
			q.views = append(q.views, v)
		}
		asked = append(asked, q)
	}
	return asked, nil
}

func (q *question) hasDirection() bool { return q.def.Better != metric.Neither || q.def.Best != nil }

// anyChange reports whether a difference in either direction is a finding.
func (q *question) anyChange() bool { return q.against == againstBaseline || !q.hasDirection() }

func (q *question) viewOf(rows *Rows) (v *view, err error) {
	cfg := rows.config
	cfg.Metrics = []string{q.whole.Metric}
	cfg.Where = nil
	cfg.By = nil
	cfg.Blocks = true
	cfg.KeepRows = false
	cfg.KeepRowsUpTo = 0
	cfg.AdjacentGroups = false
	cfg.Device = assay.CPU
	v = &view{rows: rows, config: cfg}
	v.keepModels(q.whole.Model, q.against == againstModel)
	v.checker, err = assay.New(v.config)
	if err != nil {
		return nil, err
	}
	p := inner.Of(v.checker).Plan()
	for result := range p.Results {
		v.recipes = append(v.recipes, rowloss.For(p, result))
	}
	return v, nil
}

// keepModels leaves out all but one, and perhaps the first.
func (v *view) keepModels(name string, first bool) {
	all := v.config
	if len(all.Models) < 2 && all.Run == "" {
		return
	}
	v.config.Models = nil
	v.config.ScoreNames = nil
	from := 0
	for i, m := range all.Models {
		to := from + max(m.Columns, 1)
		if m.Name == name || first && i == 0 {
			v.config.Models = append(v.config.Models, m)
			for k := from; k < to; k++ {
				v.preds = append(v.preds, k)
			}
		}
		from = to
	}
	for _, k := range v.preds {
		if len(all.ScoreNames) > 0 && all.Run == "" {
			v.config.ScoreNames = append(v.config.ScoreNames, all.ScoreNames[k])
		}
	}
}

// of returns a parked batch with just the view's scores.
func (v *view) of(b assay.Batch) assay.Batch {
	if v.config.Run != "" {
		return v.ofRuns(b)
	}
	all := b.Pred
	if v.preds == nil || len(all) == 0 {
		return b
	}
	b.Pred = nil
	for _, k := range v.preds {
		b.Pred = append(b.Pred, all[k])
	}
	return b
}

// newEvaluator returns one with or without blocks.
func (v *view) newEvaluator(blocks bool) (*assay.Evaluator, error) {
	cfg := v.config
	cfg.Blocks = blocks
	ev, err := assay.New(cfg)
	if err != nil {
		return nil, err
	}
	inner.Of(ev).NumberRowsFrom(v.rows.firstRow)
	return ev, nil
}
