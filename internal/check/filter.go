package check

import (
	"bytes"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/distinct"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
)

// filter comes first, so that the rows it drops are never checked.
func (ch *Checker) filter(c *Chunk, from, to int) {
	s := &ch.scratch
	said := column.Take[uint8](s, to-from)
	if ch.plan.Where == nil {
		for i := range said {
			said[i] = plan.Yes
		}
	} else {
		clear(said)
		ch.where.SetSlice(&c.Where, from, to)
		ch.verdict.Fault = ch.plan.Where.Test(ch.where.Columns, said, s)
	}
	if c.Keep != nil {
		for i, keep := range c.Keep[from:to] {
			said[i] *= uint8(kernel.Bit(keep))
		}
	}
	if ch.plan.IgnoreLabel != "" {
		ch.sayNoToIgnored(said)
	}
	ch.verdict.Undecided = bytes.Count(said, []byte{plan.Unknown})
	kept := bytes.Count(said, []byte{plan.Yes})
	if kept == len(said) {
		return
	}
	rows := column.Take[uint32](s, kept)
	for i, n := 0, 0; n < kept; i++ { // with no branch, for speed
		rows[n] = uint32(i)
		n += kernel.Bit(said[i] == plan.Yes)
	}
	ch.keep(rows)
}

// ignored marks the rows whose label is Config.IgnoreLabel.
func (ch *Checker) ignored(c column.Column) []bool {
	marks := ch.noMarks(c.Len())
	if ch.plan.IgnoreLabel == "" {
		return marks
	}
	text := plan.Canonical(ch.plan.IgnoreLabel)
	value, isNumber := number.Cell(text)
	switch {
	case c.Kind == column.String:
		all := distinct.Values(c, &ch.scratch)
		matches := column.Take[bool](&ch.scratch, len(all.Texts))
		for key, own := range all.Texts {
			matches[key] = plan.Canonical(own) == text
		}
		for i, key := range all.Keys {
			marks[i] = matches[key]
		}
	case isNumber:
		if c.Kind == column.Float32 {
			value = float64(float32(value))
		}
		for i, y := range ch.scratch.Widen(c) {
			marks[i] = y == value && !c.IsMissing(i)
		}
	}
	if isNumber && math.IsNaN(value) { // A reader has turned NA or nan into a missing value.
		ch.eachMissing(c, "", func(row int) { marks[row] = true })
	}
	return marks
}

// sayNoToIgnored rules out the rows that have Config.IgnoreLabel: as all their labels if the others can be kept, and else as any.
func (ch *Checker) sayNoToIgnored(said []uint8) {
	labels := ch.rows.Labels(ch.plan)
	if labels[0].Kind == column.None {
		return
	}
	counts := column.Take[uint32](&ch.scratch, len(said))
	least := uint32(1)
	clear(counts)
	if ch.plan.MasksLabels {
		least = uint32(len(labels))
	}
	for _, c := range labels {
		for i, ignored := range ch.ignored(c) {
			if ignored {
				counts[i]++
			}
		}
	}
	for i, n := range counts {
		if n >= least {
			said[i] = plan.No
		}
	}
}
