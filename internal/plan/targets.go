package plan

import "github.com/assay-eval/assay/metric"

// A Combination is a result that joins a formula's values for each label, or each class.
type Combination struct {
	Result   int
	From, To int // slots
	Combine  func([]float64) float64
}

// byTarget reports whether a spec's formula runs once for each of a model's columns.
func (p *Plan) byTarget(spec *metric.Spec, m PlacedModel) bool {
	if p.LabelColumns > 1 {
		return spec.EachLabel
	}
	return spec.EachClass && m.Columns > 1
}

func (p *Plan) addTargets(spec *metric.Spec, m PlacedModel, k key, out Output) {
	p.Combinations = append(p.Combinations, Combination{out.Result, p.Slots, p.Slots + m.Columns, spec.Combine})
	for target, c := range m.byClass().Columns() {
		k.Target = target + 1
		k.Scores = Span{From: c, Len: 1}
		out.Slot = p.Slots
		p.Slots++
		p.addOutput(spec, m, k, out)
	}
}
