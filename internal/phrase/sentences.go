package phrase

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/assay-eval/assay"
)

// Explanations returns a line for each change that is split into mix and within, and then Findings.
func Explanations(r *assay.Report) (lines []string) {
	for _, res := range r.Results {
		if IsSplit(res) && (res.Step == nil || *res.Step == *r.Results[len(r.Results)-1].Step) {
			lines = append(lines, "why: "+Mix(res, cmp.Or(res.Name, res.Model)))
		}
	}
	return append(lines, Findings(r)...)
}

// Findings returns a line for each, or one that says that there are none. Without a search it returns nil.
func Findings(r *assay.Report) (lines []string) {
	if r.Findings != nil && len(r.Findings) == 0 {
		return []string{"found nothing: " + NothingFound}
	}
	first := "the first model"
	if len(r.Results) > 0 {
		first = r.Results[0].Model
	}
	for _, f := range r.Findings {
		lines = append(lines, "found: "+Finding(f, f.Model, first)+" "+Evidence(f))
	}
	return lines
}

// NothingFound is what a search without findings means.
const NothingFound = "no segment of the searched columns stands out from the other rows by more than chance."

// Finding words one. first is the name of the first model.
func Finding(f assay.Finding, model, first string) string {
	than := map[string]string{"model": first, "baseline": "in the baseline", "rest": "on the other rows"}[f.Against]
	how := "is " + f.Verdict + " than "
	if f.Verdict == "changed" {
		how = "is different than "
	}
	text := fmt.Sprintf("Where %s (%s rows), %s %s%s: its %s is %s against %s.",
		f.Segment, Count(f.Rows), model, how, than, f.Metric, Short(f.Value), Short(f.BaselineValue))
	if f.DeltaOutside != nil {
		text += fmt.Sprintf(" On all other rows the change is %s.", ShortSigned(*f.DeltaOutside))
	}
	if f.Also != nil {
		text += " It shows in " + strings.Join(f.Also, ", ") + " too."
	}
	return text
}

// Evidence gives the figures that a finding rests on.
func Evidence(f assay.Finding) string {
	return fmt.Sprintf("Difference %s (%s to %s), p = %s.", ShortSigned(f.Delta), ShortSigned(f.DeltaLow), ShortSigned(f.DeltaHigh), Chance(f.PValue))
}

// IsSplit reports whether a result is of all rows, and has mix and within.
func IsSplit(res assay.Result) bool { return len(res.Slice) == 0 && res.Details["mix_by"] != nil }

// Mix words the split of a change.
func Mix(res assay.Result, model string) string {
	delta, _ := Detail(res, "delta")
	part := func(v float64) string {
		if math.Abs(v) < 1e-9*math.Abs(delta) { // It is rounding.
			return "0"
		}
		return ShortSigned(v)
	}
	return fmt.Sprintf("The %s of %s moved by %s: %s because the rows are shared out differently by %v, and %s because it changed within each.",
		res.Metric, model, ShortSigned(delta), Figure(res, "mix", part), res.Details["mix_by"], Figure(res, "within", part))
}

// Short shows four significant digits, for a sentence.
func Short(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}

// ShortSigned shows a difference, for a sentence.
func ShortSigned(v float64) string {
	if v == 0 {
		return "0"
	}
	return fmt.Sprintf("%+.3g", v)
}

// Count shows one with its thousands apart.
func Count(n int64) string { return humanize.Comma(n) }
