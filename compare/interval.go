package compare

import (
	"math"

	"github.com/assay-eval/assay/internal/resample"
	"github.com/assay-eval/assay/metric"
)

var (
	unitRange   = metric.Range{Low: 0, High: 1}
	notNegative = metric.Range{Low: 0, High: math.Inf(1)}
)

// rounding is the share of a value below which a difference or a spread is only that.
const rounding = 1e-12

// standardError returns 0 for a variance that rounding would give values of some size.
func standardError(variance, size float64) float64 {
	se := math.Sqrt(variance)
	if se <= rounding*size {
		return 0
	}
	return se
}

// rangeOf returns the values that a result can have.
func (j *judging) rangeOf(i int) metric.Range {
	within := j.Spec(i).Def.Range
	switch {
	case j.All[i].Trials > 0:
		return unitRange
	case within == metric.Range{}:
		return metric.Range{Low: math.Inf(-1), High: math.Inf(1)}
	}
	return within
}

func (j *judging) addInterval(i int) {
	res, u := &j.Results[i], &j.All[i]
	res.Details["method"] = u.Method
	if u.Plain { // Wilson's interval holds on few rows too.
		if u.Method != resample.Blocks {
			res.Details["method"] = "wilson"
		}
		res.Details["ci_low"], res.Details["ci_high"] = wilson(res.Value, u.Trials, j.Quantile(0))
		return
	}
	if u.Why != "" {
		j.note(i, u.Why)
		return
	}
	if u.Units < leastUnits {
		j.noteTooFew(i, u.Units)
	} else {
		j.note(i, u.Notice)
	}
	low, high := j.bounds(i)
	if !finite(high-low) || low == high && u.Units < leastUnits {
		return
	}
	if u.Method == resample.DeLong {
		res.Details["variance"] = u.Variance
	}
	res.Details["ci_low"] = low
	res.Details["ci_high"] = high
}

// bounds leans an interval away from the end of the range, since a value near that seems surer than it is. It returns NaN if there is none.
func (j *judging) bounds(i int) (low, high float64) {
	value, u, within := j.Results[i].Value, &j.All[i], j.rangeOf(i)
	se := standardError(u.Variance, math.Abs(value))
	t := j.Quantile(u.Degrees)
	low, high = value-t*se, value+t*se
	// All rows keep the even interval of the classic methods, which other tools give too, wherever it is sound.
	even := len(j.Results[i].Slice) == 0 && u.Method != resample.Blocks && se > 0
	inRange := low >= within.Low && high <= within.High
	share := min(max(value, 0), 1)
	trials := share * (1 - share) / (se * se) // as many as would give this spread
	if se == 0 || trials == 0 {
		trials = luckyTrials(u)
	}
	switch {
	case u.AllUnits < 2 || u.Trials == 0 && u.Units < 2:
		return math.NaN(), math.NaN()
	case u.Trials > 0 && even && trials*min(share, 1-share) >= nearEndTrials:
	case u.Trials > 0: // Wilson's form itself allows for few of the rarer outcome.
		return wilson(share, trials, j.Quantile(float64(u.AllUnits-1)))
	case even && (inRange || u.Method == resample.DeLong):
	case within == unitRange:
		return wilson(share, trials, t)
	case within == notNegative && value > 0:
		return value * math.Exp(-t*se/value), value * math.Exp(t*se/value)
	}
	return max(low, within.Low), min(high, within.High)
}

// luckyTrials returns how many independent trials there have surely been, where all came out alike and so show no spread.
func luckyTrials(u *resample.Uncertainty) float64 {
	switch {
	case u.Plain:
		return u.Trials
	case u.Trials > 0 && u.Units < 2:
		return min(float64(u.AllUnits), max(u.Trials, 1))
	}
	return float64(u.Units)
}

// nearEndTrials of the rarer outcome are too few for a share to be spread evenly.
const nearEndTrials = 50

// wilson returns the shares from which one seen in n trials is at most z of their own standard errors away.
func wilson(share, n, z float64) (low, high float64) {
	pull := z * z / n
	// This form of the lower end does not cancel, and is exactly 0 for a share of 0.
	lowerEnd := func(p float64) float64 {
		return p * p / (p + pull/2 + math.Sqrt(float64(pull*p*(1-p))+pull*pull/4))
	}
	return lowerEnd(share), 1 - lowerEnd(1-share)
}
