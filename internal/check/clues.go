package check

import (
	"bytes"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// Clues are what the rows show of a column's meaning, for notices. Their JSON keys are part of the saved format.
type Clues struct {
	// Each of these has a bit for each of the first 64 models.
	Fractional uint64 `json:"fractional,omitempty"` // some score is not whole
	Ranked     uint64 `json:"ranked,omitempty"`     // some group's scores count up from 0 or 1
	Tied       uint64 `json:"tied,omitempty"`       // some group has a score twice, as ranks do not

	NotOneHot   bool `json:"not_one_hot,omitempty"`  // some row of several labels has not just one
	NamedLabels bool `json:"named_labels,omitempty"` // some label is the name of a class, and not its number
	GroupNA     bool `json:"group_na,omitempty"`     // some group's id is NA
	SkippedNA   bool `json:"skipped_na,omitempty"`   // some label that is the text NA was taken as missing

	// Binary counts the rows whose label was read as one of two classes, and Positives those of them above 0.5.
	Binary    int64 `json:"binary,omitempty"`
	Positives int64 `json:"positives,omitempty"`
	Masked    int64 `json:"masked,omitempty"` // missing labels of multi-label rows
}

// NoClues stands for rows that were not looked at. It rules out every notice that is about all rows.
var NoClues = Clues{Fractional: math.MaxUint64, NotOneHot: true, NamedLabels: true}

// Merge adds the clues of other rows.
func (c *Clues) Merge(o Clues) {
	c.Fractional |= o.Fractional
	c.Ranked |= o.Ranked
	c.Tied |= o.Tied
	c.NotOneHot = c.NotOneHot || o.NotOneHot
	c.NamedLabels = c.NamedLabels || o.NamedLabels
	c.GroupNA = c.GroupNA || o.GroupNA
	c.SkippedNA = c.SkippedNA || o.SkippedNA
	c.Binary += o.Binary
	c.Positives += o.Positives
	c.Masked += o.Masked
}

// findClues looks over rows that have passed. On ordinary input, each search ends at the first row or so.
func (ch *Checker) findClues() {
	p, clues := ch.plan, &ch.verdict.Clues
	labels := ch.rows.Labels(p)
	if p.NeedsLabel && len(labels) > 1 {
		clues.NotOneHot = !isOneHot(labels)
	} else if p.TakesMinusOne {
		clues.Binary = int64(ch.rows.Len)
		clues.Positives = countPositives(labels[0])
	}
	if !p.NeedsScore || p.PredIs != plan.Scores {
		return
	}
	for i, m := range p.Placed[:min(len(p.Placed), 64)] {
		score := ch.rows.Scores(p)[m.From+m.Columns-1]
		if m.Columns > 1 || ch.hasFraction(score) {
			clues.Fractional |= 1 << i
		} else if p.ReadsGroups && ch.rows.Bounds[m.From].Hi >= 2 {
			ch.findRanks(score, 1<<i)
		}
	}
}

func countPositives(label column.Column) (n int64) {
	if label.Kind == column.Uint8 {
		return int64(bytes.Count(label.Bytes(), []byte{1}))
	}
	for _, y := range column.As[float64](label) {
		n += int64(kernel.Bit(y > 0.5))
	}
	return n
}

func isOneHot(labels []column.Column) bool {
	for _, c := range labels {
		if c.Kind != column.Uint8 || c.Missing != nil {
			return false
		}
	}
	for row := range labels[0].Len() {
		total := 0
		for _, c := range labels {
			total += int(c.Bytes()[row])
		}
		if total != 1 {
			return false
		}
	}
	return true
}

// hasFraction passes over the stand-in scores of rows that were not retrieved.
func (ch *Checker) hasFraction(score column.Column) bool {
	judgements := ch.rows.Columns[Judgements].Bytes()
	if score.Kind == column.Float32 {
		return anyFraction(column.As[float32](score), judgements)
	}
	return anyFraction(column.As[float64](score), judgements)
}

func anyFraction[T float32 | float64](scores []T, judgements []uint8) bool {
	for i, v := range scores {
		if float64(v) != math.Trunc(float64(v)) && (len(judgements) == 0 || judgements[i] != state.Unretrieved) {
			return true
		}
	}
	return false
}

// findRanks looks at the first rows of a column of whole scores.
func (ch *Checker) findRanks(score column.Column, model uint64) {
	const sampled, rankBits = 1024, 20
	s := &ch.scratch
	rows := min(score.Len(), sampled)
	ids := groupid.New(ch.rows.Columns[Group].Slice(0, rows), s)
	keys := column.Take[uint64](s, rows)[:0] // a hash of the group, and then the rank
	rises := false
	for i, v := range ch.scratch.Widen(score.Slice(0, rows)) {
		if v < 0 || v >= 1<<rankBits {
			return
		}
		key := uint64(v)
		if ids.Keys != nil {
			key |= kernel.Hash(ids.Fingerprint(i)) << rankBits
		}
		rises = rises || i > 0 && key>>rankBits == keys[i-1]>>rankBits && key > keys[i-1]
		keys = append(keys, key)
	}
	slices.Sort(keys)
	if len(slices.Compact(keys)) < rows {
		ch.verdict.Clues.Tied |= model
		return
	}
	// Scores that fall row by row were sorted best first, so they are no ranks.
	for i := 0; i+2 < rows && rises; i++ {
		if keys[i]%(1<<rankBits) <= 1 && keys[i+2] == keys[i]+2 {
			ch.verdict.Clues.Ranked |= model
		}
	}
}
