package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/metric"
)

// checkShape refuses a spec that does not fit the label and score columns.
func (p *Plan) checkShape(spec *metric.Spec, m PlacedModel) error {
	sign := spec.Option("labels") == "sign"
	if p.Positive != "" && p.LabelsAs != AsClasses && m.Columns > 2 && p.ReadsClasses(spec) && !p.FormatOne {
		return fmt.Errorf("it reads all %d classes of model %q, and --positive names only one; name them all with --classes, or leave out --positive", m.Columns, m.Name)
	}
	if sign && p.LabelsAs == AsClasses && p.PositiveClass >= 0 && spec.Typed("labels") {
		return errors.New("--positive and labels=sign both say which labels are positive; leave one out")
	}
	c := spec.Int("column")
	if !spec.AllScores && (c >= m.Columns || c < -m.Columns) {
		return fmt.Errorf("column=%d is out of range, since model %q has %d score column(s); give one from %d to %d",
			c, m.Name, m.Columns, -m.Columns, m.Columns-1)
	}
	if spec.OnlyMultiLabel && p.LabelColumns == 1 {
		return errors.New("it is for rows with several labels; give --label a column for each class, or ask for a metric of one label, such as accuracy")
	}
	if spec.Popularity && p.Popularity == "" {
		return errors.New("it reads each item's count in training; name that column with --popularity")
	}
	if spec.Items && p.Item == "" {
		return errors.New("it counts items; name the column of their ids with --doc")
	}
	if spec.Bounded && p.LabelUpper == "" {
		return errors.New("it reads a span of times for each row; name the column of their high ends with --label-upper, with inf where there is none")
	}
	if p.LabelColumns > 1 && (spec.Label != metric.NoLabel || sign) {
		switch {
		case !spec.MultiLabel && !spec.EachLabel || sign || spec.Typed("column"):
			return fmt.Errorf("it takes one label column and there are %d; name one, or ask for a metric of several, such as f1, auc:multi=ovr or rmse", p.LabelColumns)
		case spec.Score != metric.NoScore && m.Columns != p.LabelColumns:
			return fmt.Errorf("there are %d label columns and model %q has %d score column(s); give a score for each label", p.LabelColumns, m.Name, m.Columns)
		}
	}
	switch f := spec.Read.(type) {
	case metric.OverOutcomes:
		classes := max(m.Columns, 2)
		if f.Class >= classes && p.LabelsAs != AsCodes {
			return fmt.Errorf("class=%d is out of range, since model %q has %d classes; give one from 0 to %d", f.Class, m.Name, classes, classes-1)
		}
		if f.Matrix && p.LabelColumns == 1 && m.Columns > totals.MaxMatrixClasses {
			return errors.New(TooManyForMatrix(m.Columns))
		}
	case metric.OverClassPairs:
		if f.OneVsOne && m.Columns > scores.MaxPairedClasses {
			return fmt.Errorf("pairs of %d classes are over the limit of %d; use multi=ovr", m.Columns, scores.MaxPairedClasses)
		}
	}
	return nil
}

// checkRuns refuses what cannot be paired by query, if each model has rows of its own.
func (p *Plan) checkRuns(spec *metric.Spec, m PlacedModel) error {
	f, byGroup := spec.Read.(metric.OverGroups)
	switch {
	case p.Run == "":
		return nil
	case !byGroup || f.Whole || !OnlyCompares(spec):
		return errors.New("runs retrieve different documents, and so are paired by query; ask for a metric of ranked lists, such as ndcg@10 or map")
	case m.Columns > 1:
		return errors.New("a run has one score for each document; name one column with --pred")
	case p.AdjacentGroups:
		return errors.New("a query's rows are not adjacent if they come from several runs; leave out --adjacent-groups")
	}
	return nil
}

// checkNeeds refuses a custom definition that would let in rows that its state cannot hold.
func checkNeeds(spec *metric.Spec) error {
	scored := spec.Score != metric.NoScore
	oneScore := scored && !spec.AllScores && !spec.MultiLabel
	twoClasses := spec.Label == metric.Binary || spec.Label == metric.Soft
	classes := scored && (spec.Label == metric.Class && spec.AllScores || spec.Label == metric.Binary)
	if spec.Drift {
		return checkDrift(spec, oneScore)
	}
	var ok bool
	var needs string
	switch f := spec.Read.(type) {
	case metric.OverRows:
		ok = !f.LabelSpread || spec.Label != metric.NoLabel
		needs = "a label"
	case metric.OverGroups:
		ok = (spec.Label != metric.NoLabel || spec.Popularity || spec.Items) && (oneScore || f.Score.Of != nil) && spec.Items == (f.OfItems != nil)
		needs = "a label, and one score or a term in its place"
	case metric.OverBins:
		ok = oneScore && twoClasses && spec.Score == metric.Probability && f.Bins >= 1 && f.Bins <= totals.MaxBins && (!f.Thresholds || f.Bins <= 1<<24)
		needs = fmt.Sprintf("a Binary or Soft label, one Probability, and 1 to %d bins", totals.MaxBins)
	case metric.OverOutcomes:
		ok = classes
		needs = "a Class label and all scores, or a Binary label and a score"
	case metric.OverClassPairs:
		ok = classes && (!f.OneVsOne || !spec.MultiLabel)
		needs = "a Class label and all scores"
	case metric.AtBestCut:
		ok = oneScore && spec.Label == metric.Binary
		needs = "a Binary label and one score"
	case metric.CollectCuts:
		ok = oneScore && (twoClasses || f.Score.Of != nil && spec.Label != metric.NoLabel)
		needs = "one score, and a Binary or Soft label or a term in the score's place"
	case metric.OverPairs, metric.SumOverCuts, metric.MaxOverCuts:
		ok = oneScore && twoClasses
		needs = "a Binary or Soft label and one score"
	default:
		return fmt.Errorf("%T is not a formula; pass the value, not a pointer", f)
	}
	if (spec.EachLabel || spec.EachClass) && !takesTargets(spec) {
		return errors.New("EachLabel and EachClass need a label, one score, and a formula over rows, bins, pairs or cuts; change Needs")
	}
	if spec.Pooled && !readsPlainCurve(spec.Read) {
		return errors.New("only a formula over pairs or cuts can be Pooled; change Read")
	}
	if !ok {
		return errors.New("its formula needs " + needs + "; set them in Needs")
	}
	return nil
}

func readsPlainCurve(f metric.Formula) bool {
	switch f := f.(type) {
	case metric.OverPairs, metric.SumOverCuts, metric.MaxOverCuts, metric.AtBestCut:
		return true
	case metric.CollectCuts:
		return f.Score.Of == nil
	}
	return false
}

func checkDrift(spec *metric.Spec, oneScore bool) error {
	switch spec.Read.(type) {
	case metric.OverPairs, metric.SumOverCuts, metric.MaxOverCuts, metric.CollectCuts:
		if oneScore && spec.Label == metric.NoLabel && !spec.EachLabel && !spec.EachClass {
			return nil
		}
	}
	return errors.New("a drift needs one score, no label, and a formula over pairs or cuts; change Needs")
}

func takesTargets(spec *metric.Spec) bool {
	switch spec.Read.(type) {
	case metric.OverGroups, metric.OverOutcomes, metric.OverClassPairs:
		return false
	}
	return spec.Label != metric.NoLabel && spec.Score != metric.NoScore && !spec.AllScores && !spec.MultiLabel
}

// checkSettings refuses those that do not go together, whatever the metrics.
func (p *Plan) checkSettings() error {
	manyColumns := p.LabelColumns > 1 || slices.ContainsFunc(p.Models, func(m Model) bool { return m.Columns > 2 })
	switch {
	case p.NegativeRate != 0 && manyColumns:
		return errors.New("--negative-rate is for one label of two classes; leave it out, or give the positive class's score alone")
	case p.TrainNegativeRate != 0 && manyColumns:
		return errors.New("--train-negative-rate is for one label of two classes; leave it out, or give the positive class's score alone")
	case p.PredIs != Scores && (p.Logits || p.TrainNegativeRate != 0):
		return errors.New("ranks and predicted classes are neither logits nor probabilities; leave out --pred-is, or else --logits and --train-negative-rate")
	case p.PredIs == Classes && p.NegativeRate != 0:
		return errors.New("--negative-rate moves the threshold, which predicted classes have passed already; give scores, or weigh the negatives with --weight")
	case p.LabelUpper != "" && (p.LabelColumns > 1 || p.LabelsAs != AsNumbers || p.Event != ""):
		return errors.New("with --label-upper the label is one column of times; leave out --event, --positive, --classes and --pred-is class")
	case p.Event != "" && (p.LabelColumns > 1 || p.LabelsAs != AsNumbers || p.NegativeRate != 0):
		return errors.New("with --event the label is one column of times; leave out --positive, --classes, --negative-rate and --pred-is class")
	}
	return nil
}
