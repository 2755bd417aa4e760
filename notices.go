package assay

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/lookalike"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/suggest"
)

// notices are about all input since the start.
func (l *ledger) notices(p *plan.Plan) []string {
	notices := l.leftOut()
	say := func(format string, args ...any) { notices = append(notices, fmt.Sprintf(format, args...)) }
	if l.negative == "NA" && len(p.Classes) == 0 {
		say("the label NA was taken as the negative class; if it means that the label is missing, drop such rows with --missing skip")
	}
	if l.clues.SkippedNA && l.negative == "" && p.Positive != "" && len(p.Classes) == 0 {
		say("the label NA was taken as missing; if it is a class, name all the classes with --classes")
	}
	if ids := l.lookalikeIDs; ids != nil {
		say("the group ids %+.60q and %+.60q are written in different ways, and only equal ids make one group; if one group may be written both ways, spell them one way", ids[0], ids[1])
	}
	if l.period.cutShort {
		say("the rows before %s were dropped when a state was saved, so the window starts there; for a longer one, merge the states of its own steps", clock.Format(l.period.start))
	}
	if !l.span.Empty() {
		if text := clock.SmallNumbers(p.Time, p.Scale.Start(l.span.Last)); text != "" {
			say("%s", text)
		}
	}
	if l.identity.doubled {
		say("some rows count twice, since parts that were merged hold the same saved state; load a saved state into only one of them")
	}
	if p.FormatOne {
		say("this state is of format version 1, which read several score or label columns in a way that has since been corrected; evaluate its rows again")
	}
	return append(notices, l.sources.notices(p.NeedsLabel, p.ReadsGroups || p.Blocks)...)
}

func (l *ledger) leftOut() []string {
	notices := []string{}
	if l.dropped > 0 {
		notices = append(notices, fmt.Sprintf("skipped %d of %d rows for a missing or NaN value", l.dropped, l.rows+l.dropped))
	}
	if l.clues.Masked > 0 {
		notices = append(notices, fmt.Sprintf("skipped %d missing labels, each for its own class alone", l.clues.Masked))
	}
	if l.undecided > 0 {
		notices = append(notices, fmt.Sprintf(`left out %d rows where a missing value kept the filter from deciding; "or COLUMN is null" keeps them`, l.undecided))
	}
	return notices
}

// sliceNotices points out values of a column that may not be the slices they seem. Only the user can tell.
func sliceNotices(by slicing.By, column string, parts []report.Part) (notices []string) {
	values := make([]string, 0, len(parts))
	for i := range parts {
		if value, ok := by.Value(parts[i].Slice, column); ok {
			values = append(values, value)
		}
	}
	if pair := lookalike.FirstPair(values); pair != nil {
		notices = append(notices, fmt.Sprintf("%s has the values %+.60q and %+.60q, which look alike and are separate slices; to join them, spell them one way", column, pair[0], pair[1]))
	}
	if slices.Contains(values, "NA") {
		notices = append(notices, fmt.Sprintf(`NA is a slice of %s like any other value; if it means that the value is missing, leave those rows out with --where "COLUMN != 'NA'"`, suggest.Quote(column)))
	}
	return notices
}
