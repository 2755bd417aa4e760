package compare

import (
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/resample"
	"github.com/assay-eval/assay/internal/student"
	"github.com/assay-eval/assay/metric"
)

// The values of the detail "verdict".
const (
	Better = "better"
	Worse  = "worse"
	// Changed takes the place of those two for a metric that has no direction.
	Changed = "changed"
	Unclear = "unclear"
	// TooFew says that too few rows or groups hold the rarer class for any test.
	TooFew = "too_few"
)

var verdicts = []string{Better, Worse, Changed, Unclear, TooFew}

// A side is what a result is tested against.
type side struct {
	value, variance float64 // NaN if there is none
	units           int
}

func (j *judging) sideOf(i int) side {
	return side{j.Results[i].Value, j.All[i].Variance, j.All[i].Units}
}

// baselineOf returns a result's own on the baseline's rows, and notes it in the details.
func (j *judging) baselineOf(i int) side {
	res, base := &j.Results[i], j.All[i].Base
	switch {
	case j.Spec(i).Drift:
		return side{}
	case base == nil:
		j.note(i, "the baseline has no rows of this slice")
		return side{value: math.NaN()}
	}
	res.Details["baseline_rows"] = base.Rows
	if base.Value.Reason != "" {
		j.note(i, "it is undefined for the baseline: "+base.Value.Reason)
		return side{value: math.NaN()}
	}
	res.Details["baseline_value"] = base.Value.Number
	return side{base.Value.Number, base.Variance, base.Units}
}

// A test is of one result against its baseline.
type test struct {
	result int
	p      float64 // of no difference
	// gain is how much better the result is, and pGain the chance of that if it is neither better nor worse.
	gain, pGain float64
	directed    bool
}

// test adds the difference to a result's details, and leaves its verdict to decide if it can be tested.
func (j *judging) test(i int, base side) {
	res, u := &j.Results[i], &j.All[i]
	if j.Spec(i).Drift {
		return
	}
	res.Details["verdict"] = TooFew
	delta := res.Value - base.value
	if !finite(delta) {
		return
	}
	res.Details["delta"] = delta
	j.addContest(i)
	if res.Details["method"] != u.Method {
		res.Details["delta_method"] = u.Method
	}
	units := min(u.Units, base.units)
	switch {
	case u.Why != "":
		res.Details["verdict"] = Unclear
		return
	case units < leastUnits:
		if u.Units >= leastUnits || u.Plain { // Otherwise its interval has said so.
			j.noteTooFew(i, units)
		}
		return
	case !finite(u.DeltaVariance):
		j.note(i, "it is undefined without some of its rows or groups, so it cannot be tested")
		return
	}
	j.note(i, u.Notice)
	j.addTest(i, base, units)
}

func (j *judging) addContest(i int) {
	c, better := j.All[i].Groups, j.Spec(i).Def.Better
	if c == nil || better == metric.Neither {
		return
	}
	wins, losses := c.Above, c.Below
	if better == metric.Lower {
		wins, losses = losses, wins
	}
	details := j.Results[i].Details
	details["wins"] = wins
	details["draws"] = c.Same // "ties" is an option.
	details["losses"] = losses
}

func (j *judging) addTest(i int, base side, units int) {
	res, u := &j.Results[i], &j.All[i]
	degrees := u.Degrees
	if units < u.Units {
		degrees = float64(units - 1)
	}
	size := max(math.Abs(res.Value), math.Abs(base.value))
	delta := res.Value - base.value
	se := standardError(u.DeltaVariance, size)
	if math.Abs(delta) <= rounding*size && se == 0 { // as for two models that agree on every row
		delta = 0
	}
	within := j.rangeOf(i)
	width := within.High - within.Low
	t := j.Quantile(degrees)
	if se == 0 {
		se = j.unseenError(i, delta, units)
	}
	if !finite(2*t*se + delta) {
		return
	}
	res.Details["delta_ci_low"] = max(delta-t*se, -width)
	res.Details["delta_ci_high"] = min(delta+t*se, width)
	res.Details["delta_error"] = se
	res.Details["degrees"] = degrees
	if u.Method == resample.DeLong && (se > 0 || delta == 0) {
		res.Details["z"] = ratio(delta, se)
	}
	found := test{result: i, p: student.TwoSided(ratio(delta, se), degrees)}
	found.pGain = found.p
	gain, gainError, directed := j.gainOf(i, base, delta, se)
	if directed {
		found.gain, found.directed = gain, true
		found.pGain = student.TwoSided(ratio(gain, gainError), degrees)
		res.Details["gain"] = gain
		res.Details["gain_error"] = gainError
	}
	if u.P != 0 {
		found.p, found.pGain = u.P, u.P
	}
	j.tests = append(j.tests, found)
}

// ratio returns a statistic, which is 0 for no difference even if that has no spread.
func ratio(difference, se float64) float64 {
	if difference == 0 {
		return 0
	}
	return difference / se
}

// unseenError stands in for a standard error of 0 where that may be luck: a few units in each so
// many might differ from all that were seen. It is Wilson's bound on their share, as a standard error.
func (j *judging) unseenError(i int, delta float64, units int) float64 {
	u, value := &j.All[i], j.Results[i].Value
	mayBeLuck := u.Trials > 0 || delta != 0 || value == 0 || value == 1
	if j.rangeOf(i) != unitRange || !mayBeLuck {
		return 0
	}
	trials := luckyTrials(u)
	if units < u.Units { // The baseline has fewer.
		trials = float64(units)
	}
	z := j.Quantile(0)
	return z / (trials + z*z)
}

// gainOf returns how much better a result is than its baseline, and the standard error of that.
func (j *judging) gainOf(i int, base side, delta, se float64) (gain, gainError float64, directed bool) {
	def := j.Spec(i).Def
	switch {
	case def.Better == metric.Higher:
		return delta, se, true
	case def.Better == metric.Lower:
		return 0 - delta, se, true
	case def.Best == nil:
		return 0, 0, false
	}
	// One of two values is nearer to the best just if both their difference and their sum, measured from it, have a sign. The less sure of those decides.
	now, before := j.Results[i].Value-*def.Best, base.value-*def.Best
	gain = math.Abs(before) - math.Abs(now)
	sumError := math.Sqrt(max(2*j.All[i].Variance+2*base.variance-se*se, 0))
	statistic := min(math.Abs(ratio(delta, se)), math.Abs(ratio(now+before, sumError)))
	switch {
	case delta == 0:
		return 0, se, true
	case !(statistic > 0):
		return gain, max(se, sumError), true
	}
	return gain, math.Abs(gain) / statistic, true
}

// A family is the tests that are adjusted together. Those of all rows stand apart, so that slicing never moves them.
type family struct {
	spec   *metric.Spec
	slices bool
}

// decide gives each test its p-value and its verdict.
func (j *judging) decide() {
	families := map[family][]test{}
	for _, t := range j.tests {
		f := family{j.Spec(t.result), len(j.Results[t.result].Slice) > 0}
		families[f] = append(families[f], t)
	}
	most := 0
	for _, tests := range families {
		j.decideFamily(tests)
		most = max(most, len(tests))
	}
	if most > 1 {
		const text = "p-values are adjusted by Holm's method for up to %d tests of each metric, with all rows apart from the slices; intervals are not"
		j.Notices = append(j.Notices, fmt.Sprintf(text, most))
	}
}

func (j *judging) decideFamily(tests []test) {
	ofDeltas, ofGains := make([]float64, len(tests)), make([]float64, len(tests))
	for k, t := range tests {
		ofDeltas[k], ofGains[k] = t.p, t.pGain
	}
	ofDeltas, ofGains = student.Holm(ofDeltas), student.Holm(ofGains)
	for k, t := range tests {
		details := j.Results[t.result].Details
		details["p_value"] = ofDeltas[k]
		if len(tests) > 1 {
			details["p_value_unadjusted"] = t.p
		}
		details["verdict"] = verdictOf(t.gain, ofGains[k], j.Level)
		if !t.directed && details["verdict"] != Unclear {
			details["verdict"] = Changed
		}
	}
}

func verdictOf(gain, p, level float64) string {
	switch {
	case p >= 1-level:
		return Unclear
	case gain > 0:
		return Better
	}
	return Worse
}
