package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/resample"
	"github.com/assay-eval/assay/internal/student"
)

// leastUnits blocks, groups or rows must hold the rarer class for a verdict. With fewer, a variance says too little of the tails.
const leastUnits = 10

// A judging adds to a report what its estimates tell.
type judging struct {
	*assay.Report
	*resample.Estimates
	student.Quantiles

	tests  []test
	tooFew int // results of slices
}

func newJudging(r *assay.Report, estimates *resample.Estimates, opt Options) *judging {
	r.Level = cmp.Or(opt.Level, 0.95)
	j := &judging{Report: r, Estimates: estimates, Quantiles: student.At(r.Level)}
	for i := range r.Results {
		if r.Results[i].Reason == "" && !j.Spec(i).Drift {
			j.addInterval(i)
		}
	}
	return j
}

// note adds a notice to a result. The report repeats that of a result over all rows, once for all models.
func (j *judging) note(i int, text string) {
	res := &j.Results[i]
	if text == "" || slices.Contains(res.Notices, text) {
		return
	}
	res.Notices = append(slices.Clip(res.Notices), text)
	repeated := res.Metric + ": " + text
	if len(res.Slice) == 0 && !slices.Contains(j.Notices, repeated) {
		j.Notices = append(j.Notices, repeated)
	}
}

// noteTooFew says that a result rests on so few units.
func (j *judging) noteTooFew(i, units int) {
	if len(j.Results[i].Slice) > 0 {
		j.tooFew++
	}
	const text = "it rests on only %d independent rows or groups of the rarer kind, and a sure interval or a verdict takes %d"
	j.note(i, fmt.Sprintf(text, units, leastUnits))
}

func (j *judging) finish(opt Options) *assay.Report {
	j.decide()
	j.noteBias()
	if j.tooFew > 0 {
		const text = "%d results of slices rest on too little to trust an interval or to give a verdict; --min-rows hides small slices"
		j.Notices = append(j.Notices, fmt.Sprintf(text, j.tooFew))
	}
	byBlocks := len(j.All) > 0 && j.All[0].Method == resample.Blocks
	if byBlocks && (opt.Seed != 0 || opt.Replicates != 0) {
		j.Notices = append(j.Notices, "the intervals come from blocks, which take no --seed or --replicates")
	}
	return j.Report
}

func (j *judging) noteBias() {
	const text = "noise alone moves this estimate one way, more so on fewer rows, and its interval does not allow for that"
	for i, res := range j.Results {
		if j.Spec(i).Def.Biased && res.Reason == "" && j.All[i].Why == "" {
			j.note(i, text)
		}
	}
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
