package check

import (
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/plan"
)

// Check filters, converts and checks rows [from, to) of c. The rows that it returns are of use
// only if there is no fault. They may lie in c's memory, and last until the next Check or Release.
func (ch *Checker) Check(c *Chunk, from, to int) (*Rows, Verdict) {
	return ch.check(c, from, to, false)
}

// Recheck is Check of rows that have passed it before.
func (ch *Checker) Recheck(c *Chunk, from, to int) (*Rows, Verdict) {
	return ch.check(c, from, to, true)
}

func (ch *Checker) check(c *Chunk, from, to int, again bool) (*Rows, Verdict) {
	ch.begin(c, from, to)
	ch.untype()
	if c.Keep != nil || ch.plan.Where != nil || ch.plan.IgnoreLabel != "" {
		ch.filter(c, from, to)
	}
	ch.convert()
	ch.convertTimes()
	ch.dropMissing()
	ch.findSpan()

	ch.checkLabels()
	ch.checkScores()
	ch.checkWeights()
	ch.holdTo(plan.ShowsRule, Shows)
	ch.holdTo(plan.EventRule, Event)
	ch.holdTo(plan.PopularityRule, Popularity)
	ch.holdTo(ch.plan.RunRule(), Run)
	ch.checkUpper()
	ch.checkIDs()
	if ch.plan.AdjacentGroups && ch.plan.ReadsGroups && ch.verdict.Fault == nil && ch.rows.Columns[Group].Len() > 0 {
		ch.findStretches(again)
	}
	ch.findSlices()
	ch.holdTo(plan.JudgementRule, Judgements)

	ch.verdict.Rows = ch.rows.Len
	if ch.rows.Has(Judgements) {
		ch.verdict.Rows = len(ch.rows.Retrieved(&ch.scratch))
	}
	if ch.verdict.Fault == nil && ch.rows.Len > 0 {
		ch.findClues()
	}
	ch.rows.Offsets = ch.kept
	ch.rows.MinusOne = ch.verdict.Negatives[0].Value == "-1"
	return &ch.rows, ch.verdict
}

func (ch *Checker) begin(c *Chunk, from, to int) {
	ch.scratch.Reset()
	ch.rows = Rows{Table: ch.rows.Table, GivenLen: to - from, Bounds: ch.rows.Bounds[:0], Index: ch.index}
	ch.rows.SetSlice(&c.Table, from, to)
	ch.kept = nil
	ch.missing = nil
	ch.verdict = Verdict{From: from}
}

func (ch *Checker) checkWeights() {
	ch.apply(ch.plan.WeightRules, ch.rows.Columns[Weight], false)
	if ch.plan.NegativeRate != 0 {
		ch.weighSampled()
		ch.holdTo(plan.WeightRule, Weight)
	}
}

func (ch *Checker) checkUpper() {
	upper := ch.rows.Columns[Upper]
	if upper.Kind == column.None || !ch.plan.NeedsLabel {
		return
	}
	label := ch.rows.Labels(ch.plan)[0]
	lows := ch.scratch.Widen(label)
	for row, high := range ch.scratch.Widen(upper) {
		if high < lows[row] || high <= 0 {
			const complaint = "the high end %s is not above 0, or is below the low end %s in column %q; correct one of them, and write inf where there is no high end"
			ch.refuse(upper, row, complaint, upper.Text(row), label.Text(row), label.Name)
			return
		}
	}
}

func (ch *Checker) holdTo(rule plan.Rule, place int) {
	ch.apply([]plan.Rule{rule}, ch.rows.Columns[place], false)
}

// findSlices gives each row the code of its slice under each slicing. The columns are then of no more use.
func (ch *Checker) findSlices() {
	columns := ch.rows.Columns[FirstBy:][:len(ch.plan.ByColumns)]
	columnOf := func(name string) column.Column { return columns[slices.Index(ch.plan.ByColumns, name)] }
	for _, coder := range ch.coders {
		codes, bad := coder.Codes(ch.rows.Len, columnOf, &ch.scratch)
		ch.rows.Slices = append(ch.rows.Slices, codes)
		if bad == nil {
			continue
		}
		if bad.Problem == "" {
			bad.Column = strings.Join(ch.plan.ByColumns, ",")
			bad.Problem = ch.plan.TooManySlices().Error()
		}
		ch.refuse(column.Column{Name: bad.Column}, bad.Row, "%s", bad.Problem)
	}
	clear(columns)
}

func (ch *Checker) checkScores() {
	scores := ch.rows.Scores(ch.plan)
	for i, score := range scores {
		if ch.plan.LabelsAs == plan.AsCodes {
			scores[i] = ch.classCodes(score, classRole)
			continue
		}
		if ch.missing != nil { // The rows that were dropped must not count.
			ch.rows.Bounds[i].Lo, ch.rows.Bounds[i].Hi, _ = score.Bounds()
		}
		ch.applyWithin(ch.plan.ScoreRules[i], score, ch.rows.Bounds[i], ch.plan.PredIs == plan.Classes)
	}
}

// findStretches keeps them with the ids, where sealing will look.
func (ch *Checker) findStretches(again bool) {
	ids, s := &ch.rows.IDs, &ch.scratch
	if ch.guess != nil && ch.guess.Declined() {
		return
	}
	*ids = groupid.New(ch.rows.Columns[Group], s)
	if ch.guess != nil && !ch.guess.Made(ids, ch.rows.Len, s) {
		*ids = groupid.IDs{} // Rows that are kept have a better form.
		return
	}
	starts := ids.Stretches(ch.rows.Len, s)
	switch {
	case ch.guess == nil:
		ch.rows.Seals = true
		for _, row := range starts {
			stretch := adjacency.Stretch{ID: ids.Fingerprint(int(row)), Row: ch.given(int(row))}
			ch.verdict.Stretches = append(ch.verdict.Stretches, stretch)
		}
	case again:
		ch.rows.Seals = ch.guess.HasRoom()
	default:
		ch.rows.Seals = ch.guess.Note(ids, starts, s)
	}
}

func (ch *Checker) apply(rules []plan.Rule, c column.Column, minusOne bool) {
	if c.Kind == column.None || !slices.ContainsFunc(rules, plan.Rule.Restricts) {
		return
	}
	lo, hi, _ := c.Bounds()
	ch.applyWithin(rules, c, plan.ValueRange{Lo: lo, Hi: hi}, minusOne)
}

func (ch *Checker) applyWithin(rules []plan.Rule, c column.Column, e plan.ValueRange, minusOne bool) {
	for _, r := range rules {
		if row := r.FirstBreak(c, e.Lo, e.Hi, minusOne, &ch.scratch); row >= 0 {
			ch.refuse(c, row, "%s", r.Refusal(c.Text(row)))
		}
	}
}

// checkIDs accepts floats, which is how pandas stores integers with gaps, while they are surely whole.
func (ch *Checker) checkIDs() {
	c, limit := ch.rows.Columns[Group], float64(1<<53)
	switch c.Kind {
	case column.String:
		ch.checkTextIDs(c)
		return
	case column.Coded:
		if hasOddIDs(c.Dictionary()) {
			ch.checkTextIDs(ch.scratch.Plain(c))
		}
		return
	case column.Float32:
		limit = 1 << 24
	case column.Float64:
	default:
		return
	}
	ids := column.Take[int64](&ch.scratch, c.Len())
	for i, v := range ch.scratch.Widen(c) {
		if v != math.Trunc(v) || math.Abs(v) >= limit {
			ch.refuse(c, i, "group id %s is a float that is not whole or may have been rounded; store ids as integers or text", c.Text(i))
			return
		}
		ids[i] = int64(v)
	}
	ch.rows.Columns[Group] = c.With(column.Of(ids))
}

func (ch *Checker) checkTextIDs(c column.Column) {
	for row, id := range column.As[string](c) {
		if len(id) > groupid.MaxBytes {
			ch.refuse(c, row, "the group id is longer than %d bytes; name a column of ids, or hash them", groupid.MaxBytes)
			return
		}
		if id == "NA" {
			ch.verdict.Clues.GroupNA = true
		}
	}
}

// weighSampled makes each negative stand for those that were left out.
func (ch *Checker) weighSampled() {
	given := ch.rows.Columns[Weight]
	weights := column.Take[float64](&ch.scratch, ch.rows.Len)
	more := 1 / ch.plan.NegativeRate
	own := ch.scratch.Widen(given)
	for i, y := range ch.scratch.Widen(ch.rows.Labels(ch.plan)[0]) {
		weights[i] = 1
		if own != nil {
			weights[i] = own[i]
		}
		if y <= 0 {
			weights[i] *= more
		}
	}
	ch.rows.Columns[Weight] = given.With(column.Of(weights))
}
