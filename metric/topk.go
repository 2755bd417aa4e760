package metric

import (
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

func init() {
	register(Def{
		Name:    "accuracy",
		Family:  ofClasses,
		Summary: "Weighted share of rows whose class is among the k that score highest.",
		Help:    topHelp,
		Better:  Higher, Range: unitRange, At: &topOption, Options: []Option{thresholdOption}, Needs: oneLabelNeeds,
		Bind: func(s *Spec) error { return bindTop(s, rightShare, true) },
	})
	register(Def{
		Name:    "classification_error",
		Family:  ofClasses,
		Summary: "1 minus accuracy@k.",
		Help:    topHelp,
		Better:  Lower, Range: unitRange, At: &topOption, Options: []Option{thresholdOption}, Needs: oneLabelNeeds,
		Bind: func(s *Spec) error { return bindTop(s, wrongShare, false) },
	})
}

const topHelp = "Of equal scores, the earlier class comes first."

var topOption = Option{Name: "k", Min: 1, Max: state.MaxScoreColumns, Whole: true, Required: true, Help: "How many classes count."}

func bindTop(s *Spec, share func(*Outcomes) Value, right bool) error {
	if s.Int("k") == 1 {
		return bindMatch(s, share, right)
	}
	if s.Typed("threshold") {
		return errors.New("only k = 1 reads a threshold; remove it")
	}
	delete(s.defaults, "threshold")
	f := shareOf(rowMatch(outsideTop(s.Int("k")), right))
	f.ByOrder = true
	s.Read = f
	return nil
}

// outsideTop is 1 for a row whose class has k or more before it. k is at least 2, so one score column never has.
func outsideTop(k int) Term {
	return Term{Name: fmt.Sprint("outside top ", k), Of: func(r *Rows, out []float64) []float64 {
		clear(out)
		if len(r.Scores) <= k {
			return out
		}
		own := r.Spare[:len(out)]
		for i, y := range r.Label {
			own[i] = r.Scores[int(y)][i]
		}
		for class, scores := range r.Scores {
			kernel.CountBefore(out, scores, own, r.Label, float64(class))
		}
		for i, before := range out {
			out[i] = float64(kernel.Bit(before >= float64(k)))
		}
		return out
	}}
}
