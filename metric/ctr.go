package metric

func init() {
	register(Def{
		Name:    "count",
		Family:  ofProbabilities,
		Summary: "Total weight of the rows.",
		Range:   notNegative,
		Help:    "The number of rows if there are no weights, and 0 if there are no rows.",
		Read:    OverRows{Value: func(weight float64, _ []float64) Value { return Value{Number: weight} }},
	})
	register(Def{
		Name:    "actual_ctr",
		Family:  ofProbabilities,
		Summary: "Weighted mean label: the observed click rate.",
		Range:   unitRange,
		Needs:   Needs{Label: Soft},
		Read:    shareOf(labelTerm),
	})
	register(Def{
		Name:    "predicted_ctr",
		Family:  ofProbabilities,
		Summary: "Weighted mean score: the predicted click rate.",
		Range:   unitRange,
		Needs:   Needs{Score: Probability},
		Read:    meanOf(scoreTerm),
	})
	register(Def{
		Name:    "copc",
		Family:  ofProbabilities,
		Summary: "Clicks over predicted clicks; 1 is calibrated.",
		Best:    new(1.0),
		Range:   notNegative,
		Help:    "actual_ctr divided by predicted_ctr. Undefined if every score is 0.",
		Needs:   Needs{Label: Soft, Score: Probability},
		Read:    OverRows{Terms: []Term{labelTerm, scoreTerm}, Value: copc},
	})
	register(Def{
		Name:    "ctr",
		Family:  ofProbabilities,
		Summary: "Paddle's set of click metrics, in fixed memory.",
		Help: "Stands for `auc:bins=1000000`, `bucket_error`, `mae`, `rmse`, `actual_ctr`, `predicted_ctr`, `copc` and `count`, " +
			"as if those had been typed. Options pass on to them.",
		Options: []Option{binsOption("1000000")},
		Needs:   Needs{Label: Binary, Score: Probability},
		Expand:  expandCTR,
	})
}

func copc(weight float64, totals []float64) Value {
	if weight == 0 {
		return Undefined(noWeight)
	}
	return ratio(totals[0], totals[1], "every score is 0, so no clicks are predicted")
}

func expandCTR(s *Spec) []string {
	bins := ":bins=" + s.Option("bins")
	specs := []string{"auc" + bins, "bucket_error", "mae", "rmse", "actual_ctr", "predicted_ctr", "copc", "count"}
	if s.Typed("bins") {
		specs[1] += bins
	}
	for _, o := range s.Def.Common() {
		if !s.Typed(o.Name) {
			continue
		}
		for i := range specs {
			specs[i] += ":" + o.Name + "=" + s.Option(o.Name)
		}
	}
	return specs
}
