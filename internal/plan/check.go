package plan

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
)

// Check filters, converts and checks rows [from, to) of c. The worker may refer
// to c's memory until Release.
func (w *Worker) Check(c *Chunk, from, to int) Verdict {
	w.work.Scratch.Reset()
	w.ids = groupid.IDs{}
	w.extent = to - from
	w.kept = nil
	w.missing = nil
	w.verdict = Verdict{}
	w.bounds = w.bounds[:0]
	w.rows.setSlice(&c.Table, from, to)
	if c.Keep != nil || w.plan.Where != nil || w.plan.IgnoreLabel != "" {
		w.filter(c, from, to)
	}
	w.convert()
	w.dropMissing()

	columns := w.rows.Columns
	w.checkLabels()
	w.checkScores()
	if w.plan.NegativeRate != 0 {
		w.apply([]rule{weightRule}, columns[Weight], false) // as given, for the message
		w.weighSampled()
	}
	w.apply([]rule{weightRule}, columns[Weight], false)
	w.apply([]rule{showsRule}, columns[Shows], false)
	w.apply([]rule{eventRule}, columns[Event], false)
	w.checkIDs()
	if w.plan.AdjacentGroups && w.plan.ReadsGroups && w.verdict.Fault == nil && columns[Group].Len() > 0 {
		w.findStretches()
	}
	w.slices = w.slices[:0]
	w.findSlices()
	w.verdict.Rows = w.rows.Len
	if columns[Judgements].Kind != column.None {
		w.apply([]rule{judgementRule}, columns[Judgements], false)
		w.verdict.Rows = len(w.retrievedRows(&w.rows))
	}
	if w.verdict.Fault == nil && w.rows.Len > 0 {
		w.findClues()
	}
	return w.verdict
}

func (w *Worker) checkScores() {
	scores := w.rows.scores(w.plan)
	for i, score := range scores {
		if w.plan.labelsAs == asCodes {
			scores[i] = w.classCodes(score, classRole)
			continue
		}
		if w.missing != nil { // The rows that were dropped must not count.
			w.bounds[i].lo, w.bounds[i].hi, _ = score.Bounds()
		}
		w.applyWithin(w.plan.scoreRules[i], score, w.bounds[i], w.plan.PredIs == Classes)
	}
}

// findStretches keeps them with the ids, where sealing will look.
func (w *Worker) findStretches() {
	guess, s := w.plan.Guess, &w.work.Scratch
	w.ids = groupid.New(w.rows.Columns[Group], s)
	w.seals = guess == nil || guess.seals(&w.ids, w.rows.Len, w)
	if !w.seals {
		return
	}
	starts := w.ids.Stretches(w.rows.Len, s)
	for i := 0; i < len(starts) && guess == nil; i++ {
		w.verdict.Stretches = append(w.verdict.Stretches, Stretch{w.ids.Fingerprint(int(starts[i])), w.given(int(starts[i]))})
	}
	if guess != nil && w.Again {
		w.seals = guess.room.Load() >= 0
	} else if guess != nil {
		w.seals = guess.note(&w.ids, starts, s)
	}
}

func (t *Table) setSlice(of *Table, from, to int) {
	t.Len, t.Columns = to-from, t.Columns[:0]
	for _, c := range of.Columns {
		t.Columns = append(t.Columns, c.Slice(from, to))
	}
}

// filter comes first, so that the rows it drops are never checked.
func (w *Worker) filter(c *Chunk, from, to int) {
	s := &w.work.Scratch
	said := column.Take[uint8](s, to-from)
	if w.plan.Where == nil {
		for i := range said {
			said[i] = Yes
		}
	} else {
		clear(said)
		w.where.setSlice(&c.Where, from, to)
		w.verdict.Fault = w.plan.Where.Test(w.where.Columns, said, s)
	}
	if c.Keep != nil {
		for i, keep := range c.Keep[from:to] {
			said[i] *= uint8(kernel.Bit(keep))
		}
	}
	if w.plan.IgnoreLabel != "" {
		w.sayNoToIgnored(said)
	}
	rows := column.Take[uint32](s, len(said))
	n := 0
	for i, answer := range said {
		rows[n] = uint32(i)
		n += kernel.Bit(answer == Yes)
		w.verdict.Undecided += kernel.Bit(answer == Unknown)
	}
	w.keep(rows[:n])
}

// convert makes numbers of the columns that hold them, and finds missing values.
func (w *Worker) convert() {
	w.convertLabels()
	w.convertScores()
	w.convertNumbers(Weight, "weight")
	w.convertNumbers(Shows, "count of shows")
	w.convertNumbers(Event, "event")
	w.findMissing(w.rows.Columns[Group], "group")
}

func (w *Worker) convertNumbers(place int, role string) {
	w.rows.Columns[place] = w.numbers(w.rows.Columns[place], role)
	w.findMissing(w.rows.Columns[place], role)
}

func (w *Worker) convertLabels() {
	labels := w.rows.labels(w.plan)
	if w.plan.masks && w.plan.NeedsLabel {
		w.maskLabels(labels)
		return
	}
	for i, c := range labels {
		switch {
		case c.Kind == column.None || !w.plan.NeedsLabel:
		case w.plan.labelsAs == asClasses:
			labels[i] = w.classNumbers(c)
		case w.plan.labelsAs == asNumbers:
			labels[i] = w.numbers(c, labelRole)
		}
		w.findMissing(labels[i], labelRole)
		labels[i].Missing = nil // Those rows are dropped.
	}
}

func (w *Worker) convertScores() {
	scores := w.rows.scores(w.plan)
	for i, c := range scores {
		if w.plan.labelsAs == asCodes {
			w.findMissing(c, classRole)
			w.bounds = append(w.bounds, noExtent)
			continue
		}
		scores[i] = w.numbers(c, scoreRole)
		if scores[i].Kind == column.Uint8 {
			scores[i] = c.With(column.Of(w.widen(scores[i])))
			scores[i].Missing = c.Missing
		}
		w.bounds = append(w.bounds, w.findMissing(scores[i], scoreRole))
	}
}

func (w *Worker) apply(rules []rule, c column.Column, minusOne bool) {
	if c.Kind == column.None || !slices.ContainsFunc(rules, func(r rule) bool { return r.complaint != "" }) {
		return
	}
	lo, hi, _ := c.Bounds()
	w.applyWithin(rules, c, extent{lo: lo, hi: hi}, minusOne)
}

func (w *Worker) applyWithin(rules []rule, c column.Column, e extent, minusOne bool) {
	for _, r := range rules {
		if row := r.firstBreak(c, e.lo, e.hi, minusOne, &w.work.Scratch); row >= 0 {
			w.refuse(c, row, "%s", r.refusal(c.Text(row)))
		}
	}
}

// checkIDs accepts floats, which is how pandas stores integers with gaps, while they are surely whole.
func (w *Worker) checkIDs() {
	c, limit := w.rows.Columns[Group], float64(1<<53)
	switch c.Kind {
	case column.String:
		w.checkTextIDs(c)
		return
	case column.Float32:
		limit = 1 << 24
	case column.Float64:
	default:
		return
	}
	ids := column.Take[int64](&w.work.Scratch, c.Len())
	for i, v := range w.widen(c) {
		if v != math.Trunc(v) || math.Abs(v) >= limit {
			w.refuse(c, i, "group id %s is a float that is not whole or may have been rounded; store ids as integers or text", c.Text(i))
			return
		}
		ids[i] = int64(v)
	}
	w.rows.Columns[Group] = c.With(column.Of(ids))
}

func (w *Worker) checkTextIDs(c column.Column) {
	for row, id := range column.As[string](c) {
		if len(id) > groupid.MaxBytes {
			w.refuse(c, row, "the group id is longer than %d bytes; name a column of ids, or hash them", groupid.MaxBytes)
			return
		}
		if id == "NA" {
			w.verdict.Clues.GroupNA = true
		}
	}
}
