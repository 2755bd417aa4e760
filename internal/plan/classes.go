package plan

import (
	"errors"
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/metric"
)

// MaxClasses is the most classes that labels and predictions may have between them.
const MaxClasses = state.MaxScoreColumns

// A Class is one that a label or a predicted class has named.
type Class struct {
	Name                string // canonical
	Labelled, Predicted bool
}

// Code stands for the class in states. It is a hash of the name, so workers need not agree on a numbering.
func (c Class) Code() float64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(c.Name)) // A hash never fails.
	return float64(kernel.Hash(h.Sum64()) >> 11)
}

// checkPredictions refuses a spec that cannot be computed from predicted classes, if those are given.
func (p *Plan) checkPredictions(spec *metric.Spec, m PlacedModel) error {
	_, outcomes := spec.Read.(metric.OverOutcomes)
	fromClasses := outcomes || spec.Score == metric.ClassCode
	switch {
	case p.LabelsAs != AsCodes && spec.Score == metric.ClassCode:
		return errors.New("it reads predicted classes; declare them with --pred-is class")
	case p.PredIs != Classes || spec.Label == metric.NoLabel && spec.Score == metric.NoScore:
		return nil
	case p.LabelsAs == AsCodes && m.Columns > 1:
		return fmt.Errorf("--pred-is class takes one column, and model %q has %d; name that of the classes, or leave out --pred-is for a score per class", m.Name, m.Columns)
	case p.LabelsAs == AsCodes && !fromClasses || p.LabelsAs != AsCodes && !outcomes && spec.Label != metric.Class:
		return errors.New("it is not computed from predicted classes; give scores and leave out --pred-is, or ask for a metric such as accuracy or f1")
	case spec.Typed("threshold") || spec.Typed("t") || spec.Typed("labels"):
		return errors.New("predicted classes are compared with the labels as they are; remove the threshold and labels=")
	}
	return nil
}

// TooManyForMatrix words the limit on a confusion matrix.
func TooManyForMatrix(classes int) string {
	return "a matrix of " + strconv.Itoa(classes) + " classes is over the limit of " + strconv.Itoa(totals.MaxMatrixClasses) + "; leave it out, and ask for precision or recall by class"
}
