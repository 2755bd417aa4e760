package monitor

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// A selector turns a batch of named columns into a monitor's batches, one for each score column.
type selector struct {
	label, mask, cmatch, uid string // "" if not used
	targets                  []string
	ignoreRank               bool
	routes                   []route // the first that matches counts
}

type route struct {
	slot   uint64 // cmatch<<8 | rank
	target uint32
}

func (s *selector) route(entries, targets []string) error {
	s.targets = nil
	for i, entry := range entries {
		slot, err := s.parseSlot(entry)
		if err != nil {
			return err
		}
		if !slices.Contains(s.targets, targets[i]) {
			s.targets = append(s.targets, targets[i])
		}
		s.routes = append(s.routes, route{slot, uint32(slices.Index(s.targets, targets[i]))})
	}
	return nil
}

// parseSlot reads one entry of CmatchGroup.
func (s *selector) parseSlot(entry string) (uint64, error) {
	refuse := func(cure string) error {
		return fmt.Errorf("cmatch_group cannot hold %s; %s", suggest.Quote(entry), cure)
	}
	const form = "write CMATCH_RANK, such as 222_0, with a cmatch below 2^32 and a rank below 256"
	cmatchText, rankText, hasRank := strings.Cut(entry, "_")
	cmatch, err := strconv.ParseUint(cmatchText, 10, 32)
	if err != nil {
		return 0, refuse(form)
	}
	if s.ignoreRank {
		return cmatch << 8, nil
	}
	if !hasRank {
		return 0, refuse("write " + entry + "_0 for rank 0, or set ignore_rank where the method has it")
	}
	rank, err := strconv.ParseUint(rankText, 10, 8)
	if err != nil {
		return 0, refuse(form)
	}
	return cmatch<<8 | rank, nil
}

// What a row may be, beside the number of its target.
const (
	leftOut = math.MaxUint32 - iota
	undecided
)

// split appends the monitor's batches to out. Their Keep lies in scratch. A row
// whose mask or cmatch is missing is kept, with the label missing, so that it is
// refused or skipped as other missing values are.
func (s *selector) split(out []assay.Batch, b *assay.Batch, scratch *column.Scratch, preds []assay.Column) ([]assay.Batch, error) {
	var err error
	find := func(name string) (c assay.Column) {
		if name != "" && err == nil {
			c, err = b.Column(name)
		}
		return c
	}
	base := assay.Batch{
		Label:    find(s.label),
		Group:    find(s.uid),
		Weight:   b.Weight,
		Columns:  b.Columns,
		Keep:     b.Keep,
		Position: b.Position,
	}
	mask := column.Unwrap(find(s.mask))
	cmatch := column.Unwrap(find(s.cmatch))
	for i, target := range s.targets {
		preds[i] = find(target)
	}
	if err != nil {
		return out, err
	}
	if s.mask == "" && s.cmatch == "" {
		base.Pred = preds[:1]
		return append(out, base), nil
	}
	n := base.Label.Len()
	maskFits := s.mask == "" || mask.Len() == n
	cmatchFits := s.cmatch == "" || cmatch.Len() == n
	keepFits := b.Keep == nil || len(b.Keep) == n
	if !maskFits || !cmatchFits || !keepFits {
		return out, errors.New("the batch's columns differ in length; give columns of one length")
	}
	targets := column.Take[uint32](scratch, n)
	clear(targets)
	s.match(targets, cmatch)
	applyMask(targets, mask)
	return appendByTarget(out, base, targets, preds[:len(s.targets)], scratch), nil
}

// appendByTarget appends a copy of base for each score column, which keeps the rows that have it as their target.
func appendByTarget(out []assay.Batch, base assay.Batch, targets []uint32, preds []assay.Column, scratch *column.Scratch) []assay.Batch {
	n := len(targets)
	if slices.Contains(targets, undecided) {
		missing := column.Take[bool](scratch, n)
		for i := range missing {
			missing[i] = targets[i] == undecided || column.Unwrap(base.Label).IsMissing(i)
		}
		base.Label = base.Label.WithMissing(missing)
	}
	for t := range preds {
		own := base
		own.Pred = preds[t : t+1]
		keep := column.Take[bool](scratch, n)
		for i, target := range targets {
			chosen := target == uint32(t) || t == 0 && target == undecided
			keep[i] = chosen && (base.Keep == nil || base.Keep[i])
		}
		own.Keep = keep
		out = append(out, own)
	}
	return out
}

func (s *selector) match(targets []uint32, c column.Column) {
	for i := range c.Len() {
		v, ok := integerAt(c, i)
		if !ok {
			targets[i] = undecided
			continue
		}
		slot := v << 8
		if v>>32 != 0 {
			slot = v >> 32 << 8
			if !s.ignoreRank {
				slot |= v & 0xff
			}
		}
		targets[i] = leftOut
		if r := slices.IndexFunc(s.routes, func(r route) bool { return r.slot == slot }); r >= 0 {
			targets[i] = s.routes[r].target
		}
	}
}

func applyMask(targets []uint32, c column.Column) {
	for i := range c.Len() {
		v := numberAt(c, i)
		switch {
		case v == 0:
			targets[i] = leftOut
		case math.IsNaN(v) && targets[i] != leftOut:
			targets[i] = undecided
		}
	}
}

// numberAt returns NaN for a value that is missing or no number.
func numberAt(c column.Column, i int) float64 {
	switch {
	case c.IsMissing(i):
		return math.NaN()
	case c.Kind == column.Int64:
		return float64(column.As[int64](c)[i])
	case !c.Kind.IsText():
		return c.Float(i)
	}
	v, ok := number.Cell(c.Text(i))
	if !ok {
		return math.NaN()
	}
	return v
}

// integerAt returns a value's 64 bits. Paddle keeps unsigned ids in signed tensors, so a negative one wraps.
func integerAt(c column.Column, i int) (uint64, bool) {
	if c.IsMissing(i) {
		return 0, false
	}
	if c.Kind == column.Int64 || c.Kind == column.Uint64 {
		return column.As[uint64](c)[i], true
	}
	if c.Kind.IsText() {
		magnitude, negative, ok := number.Integer(c.Text(i))
		if ok && negative {
			return -magnitude, true
		}
		if ok {
			return magnitude, true
		}
	}
	v := numberAt(c, i)
	limit := float64(1 << 53)
	if c.Kind == column.Float32 {
		limit = 1 << 24
	}
	return uint64(int64(v)), v == math.Trunc(v) && math.Abs(v) < limit
}

// blame points a refusal at the mask or cmatch, if that is what made its row's label missing.
func (s *selector) blame(bad *assay.InputError, b *assay.Batch) {
	row := int(bad.Row - max(b.Position.Row, 1))
	for _, name := range []string{s.cmatch, s.mask} {
		named, err := b.Column(name)
		if name == "" || err != nil || bad.Column != s.label {
			continue
		}
		c := column.Unwrap(named)
		_, isInteger := integerAt(c, row)
		if math.IsNaN(numberAt(c, row)) || name == s.cmatch && !isInteger {
			bad.Column = name
			bad.Problem = "the value that chooses rows is missing or not a usable number; correct it, or drop such rows with --missing skip"
			return
		}
	}
}
