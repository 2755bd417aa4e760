// Package doubt words the notices about columns that may mean something other than what they were read as.
package doubt

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/metric"
)

// Evidence is what is known of the rows.
type Evidence struct {
	check.Clues
	All        report.Part       // the values of all rows
	Ranges     []plan.ValueRange // of the labels, and then of each score column
	Seen       []plan.Class      // if the predictions are classes
	LabelNames []string
}

type doubter struct {
	*plan.Plan
	Evidence
	notices []string
}

// Notices returns one for each other reading that the rows suggest.
func Notices(p *plan.Plan, e Evidence) []string {
	d := doubter{Plan: p, Evidence: e, notices: classNotices(p, e.Seen)}
	if e.All.Rows == 0 {
		return d.notices
	}
	d.doubtLabels()
	for i, m := range p.Placed {
		d.doubtColumn(m)
		d.doubtOrder(m)
		d.doubtLogits(m)
		if i < 64 && p.PredIs == plan.Scores && d.Fractional>>i&1 == 0 {
			d.doubtWholeScores(m, (d.Ranked&^d.Tied)>>i&1 == 1)
		}
		d.doubtDirection(m, i)
	}
	return d.notices
}

func (d *doubter) say(format string, args ...any) {
	d.notices = append(d.notices, fmt.Sprintf(format, args...))
}

// specsThat lists the specs for which a test holds, or returns "".
func (d *doubter) specsThat(test func(*metric.Spec) bool) string {
	var texts []string
	for _, spec := range d.Specs {
		if test(spec) {
			texts = append(texts, spec.Text)
		}
	}
	return strings.Join(texts, ", ")
}

func (d *doubter) doubtLabels() {
	if d.LabelColumns > 1 && d.NeedsLabel && !d.NotOneHot {
		d.say("each row has just one of the %d labels, and each label was predicted apart from the others; "+
			"to take the best score as the class, give --label one column of classes", d.LabelColumns)
	}
	survival := d.specsThat(func(spec *metric.Spec) bool { return spec.Survival })
	if survival != "" && d.Event == "" && d.Ranges[0].Lo >= 0 && d.Ranges[0].Hi > 0 {
		d.say("no label is negative, so for %s no row with a time above 0 is censored; name the column that says which are events with --event", survival)
	}
	if d.GroupNA && d.ReadsGroups {
		d.say(`the rows whose group id is NA were taken as one group; if it means that the id is missing, leave them out with --where "COLUMN != 'NA'"`)
	}
}

// readsDefault reports whether a spec reads one of a model's several scores, and nothing has said which.
func (d *doubter) readsDefault(spec *metric.Spec, m plan.PlacedModel) bool {
	return m.Columns > 1 && m.Positive < 0 && d.ReadsOne(spec, m) && !spec.Typed("column")
}

func (d *doubter) doubtColumn(m plan.PlacedModel) {
	byDefault := d.specsThat(func(spec *metric.Spec) bool { return d.readsDefault(spec, m) })
	byClass := d.specsThat(d.ReadsClasses)
	switch {
	case d.Positive != "" && d.Exclusive(m.Columns) && m.Positive < 0 && byDefault+byClass != "":
		d.say("no score column of %s is named for the positive class %s, so the last was taken as its score; name the class of each with --classes",
			suggest.Quote(m.Name), suggest.Quote(d.Positive))
	case m.Columns > 2 && byDefault != "":
		d.say("%s read only the last of the %d score columns of %s; choose one with :column= or --positive. To rank classes or items, give each a row, and name the lists with --group",
			byDefault, m.Columns, suggest.Quote(m.Name))
	}
}

// numbersIn returns the number in each name, such as 10 in p10, or nil unless they differ in nothing else.
func numbersIn(names []string) (numbers []int) {
	var shared string
	for i, name := range names {
		end := strings.LastIndexAny(name, "0123456789") + 1
		before := strings.TrimRight(name[:end], "0123456789")
		n, err := strconv.Atoi(name[len(before):end])
		rest := before + "\x00" + name[end:]
		if err != nil || i > 0 && rest != shared {
			return nil
		}
		numbers = append(numbers, n)
		shared = rest
	}
	return numbers
}

func (d *doubter) doubtOrder(m plan.PlacedModel) {
	numbers := numbersIn(m.Names)
	if numbers == nil || !d.NeedsLabel || !d.NeedsScore {
		return
	}
	if d.LabelColumns > 1 {
		labels := numbersIn(d.LabelNames)
		if !slices.Equal(labels, numbers) && slices.Equal(slices.Sorted(slices.Values(labels)), slices.Sorted(slices.Values(numbers))) {
			d.say("the columns of the labels and of %s are numbered in different orders, and were paired by position; list --label and --pred in the same order", suggest.Quote(m.Name))
		}
		return
	}
	byPosition := d.specsThat(func(spec *metric.Spec) bool { return d.ReadsClasses(spec) || d.readsDefault(spec, m) })
	if byPosition != "" && d.Positive == "" && !d.NamedLabels && !slices.IsSorted(numbers) {
		d.say("the score columns of %s are not in the order of their numbers, and the labels were taken to count them by position; list them in order, or name the class of each with --classes",
			suggest.Quote(m.Name))
	}
}

func (d *doubter) doubtLogits(m plan.PlacedModel) {
	outside := slices.ContainsFunc(d.Ranges[1+m.From:][:m.Columns], func(e plan.ValueRange) bool { return e.Lo < 0 || e.Hi > 1 })
	if d.Logits || d.PredIs != plan.Scores || !outside || !d.Exclusive(m.Columns) {
		return
	}
	ranking := d.specsThat(func(spec *metric.Spec) bool { return plan.OnlyCompares(spec) && !spec.Typed("column") })
	if ranking != "" {
		d.say("the scores of %s are not probabilities, and %s ranked each class's as they are; if they are logits, say --logits to rank them as their softmax would",
			suggest.Quote(m.Name), ranking)
	}
}

func (d *doubter) doubtWholeScores(m plan.PlacedModel, ranked bool) {
	values := d.Ranges[1+m.From]
	ordering := d.specsThat(func(spec *metric.Spec) bool {
		_, binned := spec.Read.(metric.OverBins)
		return plan.OnlyCompares(spec) || binned
	})
	thresholded := d.specsThat(func(spec *metric.Spec) bool {
		return plan.Decides(spec) && !spec.Typed("threshold") && !spec.Typed("t")
	})
	twoValues := values.Hi == 1 && (values.Lo == 0 || values.Lo == -1)
	positiveIsScore := plan.IsNumber(d.Positive) && slices.Contains([]string{"0", "-1"}, plan.Canonical(d.Positive))
	if thresholded != "" && !d.Logits && (values.Hi > 1 || positiveIsScore) {
		d.say("the scores of %s are all whole numbers, and %s held them to a threshold; if they are predicted classes, say --pred-is class", suggest.Quote(m.Name), thresholded)
	}
	if ordering != "" && twoValues {
		d.say("the scores of %s are all whole numbers from %v to 1, which leaves %s little to order; if they were rounded, give --pred the scores from before that",
			suggest.Quote(m.Name), int(values.Lo), ordering)
	}
	if ordering != "" && ranked {
		d.say("the scores of %s count up within each group, as ranks do, and the highest was taken as the best; if the lowest is, say --pred-is rank", suggest.Quote(m.Name))
	}
}

// doubtDirection points out a value that is far below chance, and further than few rows would explain.
func (d *doubter) doubtDirection(m plan.PlacedModel, number int) {
	spec := d.farBelowChance(number)
	if spec == nil {
		return
	}
	cure := "if lower scores mean a higher label or risk, as ranks and survival times do, say --pred-is rank"
	if d.PredIs == plan.Ranks {
		cure = "if higher scores mean a higher label or risk, leave out --pred-is rank"
	}
	if !spec.Survival {
		cure += "; if the classes are the wrong way round, check --positive"
	}
	d.say("%s of %s is far below the %v of random scores; %s", spec.Text, suggest.Quote(m.Name), spec.Def.Chance, cure)
}

// farBelowChance returns the first such spec of a model, or nil.
func (d *doubter) farBelowChance(model int) *metric.Spec {
	const leastGap, leastErrors = 0.15, 2
	share := 0.5 // of the positives
	if d.Binary > 0 {
		share = float64(d.Positives) / float64(d.Binary)
	}
	standardError := math.Sqrt(1 / (12 * share * (1 - share) * float64(d.All.Rows))) // of a random model's AUC
	for i, spec := range d.Specs {
		v := d.All.Values[i*len(d.Models)+model]
		if spec.Def.Chance == 0 || spec.Typed("column") || v.Reason != "" {
			continue
		}
		if spec.Def.Chance-v.Number >= max(leastGap, leastErrors*standardError) {
			return spec
		}
	}
	return nil
}

// FromRanges returns the evidence on rows that no Checker has seen. It reports false if a notice may depend on more.
func FromRanges(p *plan.Plan, all report.Part, ranges []plan.ValueRange) (Evidence, bool) {
	d := doubter{Plan: p, Evidence: Evidence{All: all, Ranges: ranges}}
	for i, m := range p.Placed {
		values := ranges[1+m.From]
		if m.Columns > 1 || values.Fractions {
			d.Fractional |= 1 << i
		} else if p.ReadsGroups && values.Hi >= 2 { // They may be ranks.
			return d.Evidence, false
		}
		if d.farBelowChance(i) != nil {
			return d.Evidence, false
		}
	}
	return d.Evidence, true
}
