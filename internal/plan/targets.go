package plan

import (
	"cmp"

	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/metric"
)

// A Combination is a result that joins the values of its formulas, for each label or class.
type Combination struct {
	Result   int
	From, To int // slots
	Targets  int // how many values each formula has
	Combine  func([]float64) float64
}

// readsEach reports whether a spec's formula reads each of a model's columns with its own label.
func (p *Plan) readsEach(spec *metric.Spec, m PlacedModel) bool {
	if p.LabelColumns > 1 {
		return spec.EachLabel
	}
	return spec.EachClass && m.Columns > 1
}

func (p *Plan) isPooled(spec *metric.Spec, m PlacedModel) bool {
	return spec.Pooled && p.readsEach(spec, m)
}

// byTarget reports whether it then has a value for each.
func (p *Plan) byTarget(spec *metric.Spec, m PlacedModel) bool {
	return !spec.Pooled && p.readsEach(spec, m)
}

func (p *Plan) isCombined(spec *metric.Spec, m PlacedModel) bool {
	return p.byTarget(spec, m) || spec.Beside != nil || inner.Of(spec).Negated
}

func (p *Plan) addCombination(spec *metric.Spec, m PlacedModel, result int) error {
	c := Combination{Result: result, From: p.Slots, Combine: spec.Combine}
	p.addSlots(spec, m, result)
	c.Targets = p.Slots - c.From
	if spec.Beside != nil {
		second := *spec
		second.Read = spec.Beside
		if err := cmp.Or(checkNeeds(&second), p.checkShape(&second, m)); err != nil {
			return err
		}
		p.addSlots(&second, m, result)
	}
	c.To = p.Slots
	p.Combinations = append(p.Combinations, c)
	return nil
}

func (p *Plan) addSlots(spec *metric.Spec, m PlacedModel, result int) {
	k := p.keyOf(spec, m)
	if !p.byTarget(spec, m) {
		p.addOutput(spec, m, k, result, p.Slots)
		p.Slots++
		return
	}
	for target, c := range m.byClass().Columns() {
		k.Target = target + 1
		k.Scores = Span{From: c, Len: 1}
		p.addOutput(spec, m, k, result, p.Slots)
		p.Slots++
	}
}
