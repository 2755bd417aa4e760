package plan

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/suggest"
)

// ChunkLen is the most rows to check and fill at once; their copies stay in cache.
const ChunkLen = 1 << 16

// A Chunk is rows as the caller has them. Columns that are present have Len rows.
type Chunk struct {
	Len                  int
	Label, Weight, Group column.Column
	Scores               []column.Column
}

// A Fault is a value that cannot be evaluated.
type Fault struct {
	Row     int // in the chunk
	Column  string
	Problem string // with its cure
}

// A Verdict is what checking a chunk found.
type Verdict struct {
	Fault     *Fault // the first
	Dropped   int    // rows with a missing value
	Negatives Negatives
}

// A Worker checks a chunk and then fills states with it. Its memory is reused.
type Worker struct {
	plan *Plan
	work state.Work

	rows    Chunk // as converted so far
	extent  int
	kept    []uint32 // each row's index in the chunk as given; nil if none was dropped
	missing []bool   // nil until a missing value is seen
	verdict Verdict

	input  state.Input
	picked []column.Column
}

// NewWorker returns a worker for p.
func (p *Plan) NewWorker() *Worker { return &Worker{plan: p} }

// Check converts and checks rows [from, to) of c. The worker may refer to c's
// memory until Release.
func (w *Worker) Check(c *Chunk, from, to int) Verdict {
	w.work.Scratch.Reset()
	w.extent, w.kept, w.missing, w.verdict = to-from, nil, nil, Verdict{}
	r := &w.rows
	r.Len, r.Label, r.Weight, r.Group = to-from, c.Label.Slice(from, to), c.Weight.Slice(from, to), c.Group.Slice(from, to)
	r.Scores = r.Scores[:0]

	if w.plan.Positive == "" {
		r.Label = w.numbers(r.Label, "label")
	}
	w.findMissing(r.Label, "label")
	for _, score := range c.Scores {
		score = w.numbers(score.Slice(from, to), "score")
		if score.Kind == column.Uint8 {
			score = score.With(column.Of(w.widen(score)))
		}
		w.findMissing(score, "score")
		r.Scores = append(r.Scores, score)
	}
	r.Weight = w.numbers(r.Weight, "weight")
	w.findMissing(r.Weight, "weight")
	w.findMissing(r.Group, "group")
	w.dropMissing()

	w.checkLabels()
	for i, score := range r.Scores {
		w.apply(w.plan.scoreRules[i], score, false)
	}
	w.apply([]rule{weightRule}, r.Weight, false)
	w.checkIDs()
	return w.verdict
}

// Release drops the worker's references to the last chunk.
func (w *Worker) Release() {
	clear(w.rows.Scores)
	clear(w.picked)
	w.rows, w.input = Chunk{Scores: w.rows.Scores[:0]}, state.Input{}
	w.work.Scratch.Reset()
}

// given returns a row's index in the chunk as it was given.
func (w *Worker) given(row int) int {
	if w.kept == nil {
		return row
	}
	return int(w.kept[row])
}

func (w *Worker) refuse(c column.Column, row int, format string, args ...any) {
	if row = w.given(row); w.verdict.Fault == nil || row < w.verdict.Fault.Row {
		w.verdict.Fault = &Fault{row, strings.Clone(c.Name), fmt.Sprintf(format, args...)}
	}
}

func (w *Worker) widen(c column.Column) []float64 {
	if c.Kind == column.Float64 {
		return column.As[float64](c)
	}
	return c.Float64s(column.Take[float64](&w.work.Scratch, c.Len()))
}

// numbers returns c as Uint8, Float32 or Float64, without changing a value.
func (w *Worker) numbers(c column.Column, role string) column.Column {
	var out column.Column
	switch c.Kind {
	case column.None, column.Uint8, column.Float32, column.Float64:
		return c
	case column.String:
		out = column.Of(w.parse(c, role))
	default:
		var small bool
		if out, small = c.SmallInts(&w.work.Scratch); small {
			break
		}
		out = column.Of(w.widen(c))
		if lo, hi, _ := out.Bounds(); max(-lo, hi) >= 1<<53 {
			w.checkExact(c, out, role)
		}
	}
	out.Missing = c.Missing
	return c.With(out)
}

func (w *Worker) parse(c column.Column, role string) []float64 {
	values := column.Take[float64](&w.work.Scratch, c.Len())
	for i, text := range column.As[string](c) {
		v, ok := number.Cell(text)
		if values[i] = v; ok || c.Missing != nil && c.Missing[i] {
			continue
		}
		if w.verdict.Fault == nil || i < w.verdict.Fault.Row {
			w.refuse(c, i, "%s %s is not a number; %s", role, suggest.Quote(text), textCure(text, role))
		}
	}
	return values
}

func textCure(text, role string) string {
	_, commaDecimal := number.Parse(strings.Replace(text, ",", ".", 1))
	switch {
	case commaDecimal:
		return "write it with a decimal point and no comma"
	case slices.Contains([]string{"na", "n/a", "#n/a", "null", "none", `\n`}, strings.ToLower(strings.TrimSpace(text))):
		return "leave a missing value empty, and drop its row with --missing skip"
	case role == "label":
		return "if the column names two classes, name the positive one with --positive"
	}
	return "correct it, or name another column"
}

// checkExact refuses integers that float64 would round, since they could tie.
func (w *Worker) checkExact(c, wide column.Column, role string) {
	for i, v := range column.As[float64](wide) {
		if math.Abs(v) >= 1<<53 && (c.Missing == nil || !c.Missing[i]) && strconv.FormatFloat(v, 'f', 0, 64) != c.Text(i) {
			w.refuse(c, i, "%s %s has more digits than a float64 holds; subtract an offset, or store the column as floats", role, c.Text(i))
			return
		}
	}
}

// findMissing marks the rows where c has no value.
func (w *Worker) findMissing(c column.Column, role string) {
	for i, missing := range c.Missing {
		if missing {
			w.markMissing(c, i, role)
		}
	}
	switch {
	case c.Kind == column.String && role == "label":
		for i, text := range column.As[string](c) {
			if text = strings.TrimSpace(text); text == "" || strings.EqualFold(text, "nan") {
				w.markMissing(c, i, role)
			}
		}
	case c.Kind == column.Float32 || c.Kind == column.Float64:
		if _, _, nan := c.Bounds(); nan {
			for i, v := range w.widen(c) {
				if math.IsNaN(v) {
					w.markMissing(c, i, role)
				}
			}
		}
	}
}

func (w *Worker) markMissing(c column.Column, row int, role string) {
	if w.missing == nil {
		w.missing = column.Take[bool](&w.work.Scratch, w.rows.Len)
		clear(w.missing)
	}
	w.missing[row] = true
	if !w.plan.SkipMissing && (w.verdict.Fault == nil || row < w.verdict.Fault.Row) {
		w.refuse(c, row, "the %s is missing or NaN; fill it in, or drop such rows with --missing skip", role)
	}
}

// dropMissing runs even if a missing value is a fault, since another may come earlier.
func (w *Worker) dropMissing() {
	if w.missing == nil {
		return
	}
	s, r := &w.work.Scratch, &w.rows
	w.kept = column.Take[uint32](s, r.Len)[:0]
	for i, missing := range w.missing {
		if !missing {
			w.kept = append(w.kept, uint32(i))
		}
	}
	w.verdict.Dropped, r.Len = r.Len-len(w.kept), len(w.kept)
	r.Label, r.Weight, r.Group = s.Pick(r.Label, w.kept), s.Pick(r.Weight, w.kept), s.Pick(r.Group, w.kept)
	for i, score := range r.Scores {
		r.Scores[i] = s.Pick(score, w.kept)
	}
}

func (w *Worker) apply(rules []rule, c column.Column, minusOne bool) {
	if c.Kind == column.None || !slices.ContainsFunc(rules, func(r rule) bool { return r.complaint != "" }) {
		return
	}
	lo, hi, _ := c.Bounds()
	for _, r := range rules {
		if row := r.firstBreak(c, lo, hi, minusOne, &w.work.Scratch); row >= 0 {
			w.refuse(c, row, r.complaint, c.Text(row))
		}
	}
}

// maxIDBytes keeps a chunk's ids addressable in 32 bits.
const maxIDBytes = 1 << 14

// checkIDs accepts floats, which is how pandas stores integers with gaps, while they are surely whole.
func (w *Worker) checkIDs() {
	c, limit := w.rows.Group, float64(1<<53)
	switch c.Kind {
	case column.String:
		if row := slices.IndexFunc(column.As[string](c), func(id string) bool { return len(id) > maxIDBytes }); row >= 0 {
			w.refuse(c, row, "the group id is longer than %d bytes; name a column of ids, or hash them", maxIDBytes)
		}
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
	w.rows.Group = c.With(column.Of(ids))
}
