package plan

import (
	"math"
	"strings"

	"github.com/assay-eval/assay/internal/column"
)

// findMissing marks the rows where c has no value. For floats it returns the bounds, which the same pass finds.
func (w *Worker) findMissing(c column.Column, role string) (e extent) {
	e = noExtent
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
		var nan bool
		if e.lo, e.hi, nan = c.Bounds(); nan {
			for i, v := range w.widen(c) {
				if math.IsNaN(v) {
					w.markMissing(c, i, role)
				}
			}
		}
	}
	return e
}

func (w *Worker) markMissing(c column.Column, row int, role string) {
	if w.missing == nil {
		w.missing = column.Take[bool](&w.work.Scratch, w.rows.Len)
		clear(w.missing)
	}
	w.missing[row] = true
	if !w.plan.SkipMissing && w.isFirstFault(row) {
		w.refuse(c, row, "the %s is missing or NaN; fill it in, or drop such rows with --missing skip", role)
	}
}

// dropMissing runs even if a missing value is a fault, since another may come earlier.
func (w *Worker) dropMissing() {
	if w.missing == nil {
		return
	}
	rows := column.Take[uint32](&w.work.Scratch, w.rows.Len)[:0]
	for i, missing := range w.missing {
		if !missing {
			rows = append(rows, uint32(i))
		}
	}
	w.verdict.Dropped = w.rows.Len - len(rows)
	w.keep(rows)
}
