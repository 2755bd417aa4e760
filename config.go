package assay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/metric"
)

// Config says what an Evaluator computes.
type Config struct {
	// Metrics lists specs, such as "auc" or "ndcg@10:ties=average". One string
	// may hold several, separated by commas.
	Metrics []string
	// Models lists the models whose scores each Batch holds. The default is one
	// model, named "pred", with one score column.
	Models []Model
	// LabelColumns is how many labels a row has, for a multi-label target. 0 means 1.
	LabelColumns int
	// Classes names the class of each score column, for labels that are not the
	// classes' numbers. One score column has two classes.
	Classes []string
	// Positive names the positive class of a label column with two values, such
	// as "yes" or "2". Without it, binary labels are 0 and 1, or -1 and +1.
	// With a score per class, it also picks its own: by Classes, or else by ScoreNames.
	Positive string
	// ScoreNames, if set, names every score column, one model after another. Positive picks
	// the shortest name that ends in it, and names that are out of order get a notice.
	ScoreNames []string
	// PredIs says that the models give ranks or classes, and not scores.
	PredIs PredIs
	// Event names the one of Batch.Columns that is 1 where a survival time ended in the event, and 0 where it was censored.
	Event string
	// LabelUpper names the one of Batch.Columns that has the high end of each time, of which the label is then the low end.
	LabelUpper string
	// Popularity names the one of Batch.Columns that has each item's count in training, for the metric of that name.
	Popularity string
	// Item names the one that has the items' ids, for coverage and gini. Items, if not 0, is the default of their option items.
	Item  string
	Items int64
	// Run is for models that each retrieve documents of their own. It names the one of Batch.Columns that has the number of
	// each row's model, from 0. A batch then has one score column. Only the groups that all models have rows of count.
	Run string
	// JudgedOnly makes unjudged=drop the default of the ranking metrics.
	JudgedOnly bool
	// IgnoreLabel leaves out the rows that have this label, such as "-100", before they are checked. Of several labels, it leaves out just that one.
	IgnoreLabel string
	// SkipMissing drops rows that have a NaN or missing value, and counts them in
	// a notice. Of several labels, it drops just the missing one. Without it such a row is an error.
	SkipMissing bool
	// Like takes another tool's metric names and option defaults; see metric.Tools.
	Like string
	// Ties, if set, is the default of the option ties, such as "average" for rows that have no order.
	Ties string
	// Logits declares the scores to be logits. Metrics get their sigmoid, or with a score per
	// class their softmax. Those that only compare scores get its order, even where it would round.
	Logits bool
	// NegativeRate, if not 0, is the share R of negatives that sampling kept. Each negative
	// weighs 1/R more, and metrics that do not only compare scores see p/(p+(1-p)/R).
	NegativeRate float64
	// TrainNegativeRate, if not 0, is that share in the rows that the models were trained on. It maps the scores alone.
	TrainNegativeRate float64
	// RelevantFrom is the least label that ranking metrics other than ndcg take as relevant. 0 means any above 0.
	RelevantFrom float64
	// Where, if set, keeps only some rows. Package filter makes one from an expression.
	Where Filter
	// By lists ways to slice the rows, by Batch.Columns; each slice gets results of its own.
	// "a" is a column, "a,b" crosses two, and "ts:hour", "ts:day" and "price:buckets=0/10/100" bucket one.
	By []string
	// MinRows leaves slices with fewer rows out of reports. Like Threads, it is not saved and need not match in a merge.
	MinRows int64
	// Blocks keeps each state apart by 256 hashes of the rows' group ids, else of Key, else of their positions.
	// Package compare then gives intervals and tests, also after saving, merging and scattering, and in windows.
	Blocks bool
	// Key, if set, names the one of Batch.Columns that holds each row's own id, for Blocks.
	Key string
	// KeepRows keeps every row in memory, for the bootstrap and DeLong's test. The rows are never saved, so without Blocks nothing is.
	KeepRows bool
	// KeepRowsUpTo, if not 0, drops those rows once they are more than this or than fit in Memory. Intervals then need Blocks.
	KeepRowsUpTo int64
	// Window, if set, makes each Add a step, and limits reports to the last steps.
	Window *Window
	// Clock, if set, gives each row its step by its time. Add then ends no step, and rows may come in any order.
	Clock *Clock
	// AdjacentGroups is the caller's word that each group's rows are adjacent, and
	// in this evaluator alone. A group that lies within one batch is then sealed:
	// its rows are dropped, and only its totals stay.
	AdjacentGroups bool
	// KeepOrder keeps each group's rows in input order even if no metric needs
	// that, so that ReportOn can answer one that does.
	KeepOrder bool
	// Memory, if set, caps what the states take.
	Memory *Memory
	// Threads is the most goroutines that one call uses, up to 1,024; 0 means one for
	// each core. It never changes a result.
	Threads int
	// Device says where to compute. Like Threads, it never changes a result, and is not saved.
	Device Device
	// Custom defines further metrics for Metrics to name. One with a built-in's name takes its place.
	Custom []metric.Def

	// formatOne reads columns as was done for a saved state of format version 1, whose rows cannot be read again.
	formatOne bool
	// sharedTerms lists the custom specs that share a total with another in such a state.
	sharedTerms []string
	// savesWindowAlone drops from a saved state the steps of a clock that have left the window.
	savesWindowAlone bool
}

// PredIs says what a model's columns hold. The zero value is Score.
type PredIs string

// The kinds of prediction.
const (
	// Score is higher for a better row, or a likelier class.
	Score PredIs = "score"
	// Rank is lower for a better row. Metrics that only compare scores take them in reverse.
	Rank PredIs = "rank"
	// Class is the predicted class, as a number or a text. The classes are those seen in labels or predictions.
	Class PredIs = "class"
)

// A Filter chooses rows by some of Batch.Columns. Only this module implements it.
type Filter = plan.Filter

// A Window limits reports to recent steps. For sums, histograms and confusion
// counts, a step costs its rows and the bins whatever Steps is, and nothing drifts.
type Window struct {
	// Steps is how many count, the newest included. 0 means all so far.
	Steps int
}

// A Model is one source of scores.
type Model struct {
	Name string
	// Columns is how many score columns it has: one for each class, or just one. 0 means 1.
	Columns int
}

func (c Config) clone() Config {
	c.Metrics = slices.Clone(c.Metrics)
	c.Models = slices.Clone(c.Models)
	c.Classes = slices.Clone(c.Classes)
	c.Custom = slices.Clone(c.Custom)
	c.By = slices.Clone(c.By)
	c.ScoreNames = slices.Clone(c.ScoreNames)
	if c.Window != nil {
		c.Window = new(*c.Window)
	}
	if c.Clock != nil {
		c.Clock = new(*c.Clock)
		c.Window = cmp.Or(c.Window, new(Window))
	}
	return c
}

// Specs returns the metrics, with a set such as ctr spelled out.
func (c Config) Specs() ([]*metric.Spec, error) { return c.parse(c.Metrics) }

func (c Config) parse(metrics []string) ([]*metric.Spec, error) {
	d := metric.Dialect{
		Like:             c.Like,
		Ties:             c.Ties,
		Logits:           c.Logits,
		RelevantFrom:     c.RelevantFrom,
		Custom:           c.Custom,
		JudgedOnly:       c.JudgedOnly,
		Items:            c.Items,
		PredictedClasses: c.PredIs == Class && c.LabelColumns <= 1,
	}
	if !c.formatOne {
		d.LabelColumns = c.LabelColumns
	}
	if !c.formatOne && c.Positive == "" { // One class against the rest is a binary problem.
		for _, m := range c.Models {
			d.ScoreColumns = max(d.ScoreColumns, m.Columns)
		}
	}
	return d.Parse(strings.Join(metrics, ","))
}
