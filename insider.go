package assay

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/shuffle"
)

// An insider is an Evaluator as the other packages of this module see it, through inner.Of.
type insider struct{ *Evaluator }

type door = inner.Door[insider]

// States describes each state that the metrics share.
func (e insider) States() []string { return e.plan.Describe() }

// FormatVersion returns that of the saved state that the evaluator was loaded from, or else the newest.
func (e insider) FormatVersion() int { return e.version }

// Parts returns the identities of the saved states whose rows the evaluator holds.
func (e insider) Parts() []string { return slices.Sorted(maps.Keys(e.copyLedger(true).identity.parts)) }

// Sources returns the names of the label, group and weight columns that the rows were read from.
func (e insider) Sources() (label, group, weight []string) {
	s := e.copyLedger(false).sources
	return s.Label, s.Group, s.Weight
}

// ScattersByScore reports whether Scatter reads the values of its bounds, and not just their number.
func (e insider) ScattersByScore() bool {
	_, byScore := shuffle.Scatters(e.plan)
	return byScore
}

// CheckMerge returns the error that Merge would, and changes nothing.
func (e insider) CheckMerge(other *Evaluator) error {
	if err := e.checkConfigs(other); err != nil {
		return err
	}
	if err := e.checkSlices(other); err != nil {
		return fmt.Errorf("cannot merge: %w", err)
	}
	ours := e.copyLedger(true)
	if _, err := ours.merge(e.plan, other.copyLedger(true), e.window != nil); err != nil {
		return fmt.Errorf("cannot merge: %w", err)
	}
	return nil
}

// GuessAdjacent readies a new evaluator for one report on input that can be read again. Groups are
// sealed if the first rows look adjacent, and every id is checked. If the guess was wrong, Add returns
// adjacency.ErrNotAdjacent. After any error the evaluator is of no use, and it cannot be checked, merged or saved.
func (e insider) GuessAdjacent() error {
	cfg := e.plan.Config
	if cfg.AdjacentGroups || cfg.KeepRows || cfg.Blocks || e.config.Window != nil || !e.plan.ReadsGroups || cfg.DeviceOnly || len(cfg.By) > 0 {
		return nil
	}
	cfg.AdjacentGroups = true
	sealing, err := plan.New(cfg)
	if err != nil {
		return err
	}
	e.plan = sealing
	e.guess = adjacency.NewGuess(cfg.Store.Limit() / 10)
	return nil
}

var errGuessing = errors.New("an evaluator that guesses only takes rows and reports")

// NumberRowsFrom tells a new evaluator the number of its input's first row, so that a header changes no row's block.
func (e insider) NumberRowsFrom(first int64) { e.firstRow = first }

// Answers reports whether ReportOn would take some specs.
func (e insider) Answers(metrics []string) bool {
	_, err := e.read().on(metrics)
	return err == nil
}

// Plan returns the evaluator's.
func (e insider) Plan() *plan.Plan { return e.plan }

// Look checks a batch of at most check.ChunkLen rows, and shows them as the states would get them. It adds nothing.
func (e insider) Look(b Batch, see func(*check.Rows, *fill.Filler)) error {
	s := e.acquire()
	defer e.release(s)
	if err := b.toChunk(e.plan, &s.chunk); err != nil {
		return err
	}
	rows, verdict := s.checker.Check(&s.chunk, 0, s.chunk.Len)
	if fault := verdict.Fault; fault != nil {
		return b.refusal(fault.Row, fault.Column, fault.Problem)
	}
	see(rows, s.filler)
	return nil
}
