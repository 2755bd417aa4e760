package plan

import (
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/suggest"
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

// A ClassSighting is the first row of a column that has a class.
type ClassSighting struct {
	Class
	Row    int
	Column string
}

// Code stands for the class in states. It is a hash of the name, so workers need not agree on a numbering.
func (c Class) Code() float64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(c.Name)) // A hash never fails.
	return float64(kernel.Hash(h.Sum64()) >> 11)
}

// checkPredictions refuses a spec that cannot be computed from predicted classes, if those are given.
func (p *Plan) checkPredictions(spec *metric.Spec, m model) error {
	_, outcomes := spec.Read.(metric.OverOutcomes)
	fromClasses := outcomes || spec.Score == metric.ClassCode
	switch {
	case p.labelsAs != asCodes && spec.Score == metric.ClassCode:
		return errors.New("it reads predicted classes; declare them with --pred-is class")
	case p.PredIs != Classes || spec.Label == metric.NoLabel && spec.Score == metric.NoScore:
		return nil
	case p.labelsAs == asCodes && m.Columns > 1:
		return fmt.Errorf("--pred-is class takes one column, and model %q has %d; name that of the classes, or leave out --pred-is for a score per class", m.Name, m.Columns)
	case p.labelsAs == asCodes && !fromClasses || p.labelsAs != asCodes && !outcomes && spec.Label != metric.Class:
		return errors.New("it is not computed from predicted classes; give scores and leave out --pred-is, or ask for a metric such as accuracy or f1")
	case spec.Typed("threshold") || spec.Typed("t") || spec.Typed("labels"):
		return errors.New("predicted classes are compared with the labels as they are; remove the threshold and labels=")
	}
	return nil
}

// classCodes returns the code of each row's class. No row of c is missing.
func (w *Worker) classCodes(c column.Column, role string) column.Column {
	all := w.distinct(c, c.Text)
	of := column.Take[float64](&w.work.Scratch, len(all.texts))[:0]
	codes := column.Take[float64](&w.work.Scratch, c.Len())
	for row, key := range all.keys {
		if int(key) == len(of) { // Texts are numbered in the order first seen.
			of = append(of, w.sightClass(c, row, role).Code())
		}
		codes[row] = of[key]
	}
	return c.With(column.Of(codes))
}

func (w *Worker) sightClass(c column.Column, row int, role string) Class {
	if !w.isFirstFault(row) { // The chunk is refused, and may have a class for each row.
		return Class{}
	}
	class := Class{Name: strings.Clone(canonical(c.Text(row))), Labelled: role == labelRole, Predicted: role != labelRole}
	_, named := w.plan.numbers[class.Name]
	v, isNumber := number.Parse(class.Name)
	switch {
	case named:
	case len(w.plan.names) > 0:
		w.refuseClass(c, row, role)
	case isNumber && v != math.Trunc(v):
		w.refuse(c, row, "%s %s has a fraction; if these are scores, leave out --pred-is, and if they are classes, name them with --classes", role, c.Text(row))
	case len(class.Name) > groupid.MaxBytes:
		w.refuse(c, row, "the %s is longer than %d bytes; name a column of classes", role, groupid.MaxBytes)
	}
	w.verdict.Classes = append(w.verdict.Classes, ClassSighting{class, w.given(row), strings.Clone(c.Name)})
	return class
}

// seenClasses is the classes that all slices of a report share.
type seenClasses struct {
	all      []Class
	names    []string        // in order
	numbers  map[float64]int // by code
	positive int
}

// WithClasses returns the plan, ready to report on rows in which some classes were seen.
func (p *Plan) WithClasses(classes []Class) *Plan {
	if p.labelsAs != asCodes {
		return p
	}
	q := *p
	q.seen = seenClasses{all: classes, names: p.classOrder(classes), numbers: map[float64]int{}}
	for i, name := range q.seen.names {
		q.seen.numbers[Class{Name: name}.Code()] = i
	}
	q.seen.positive = slices.Index(q.seen.names, canonical(p.Positive))
	return &q
}

func (p *Plan) classOrder(classes []Class) (names []string) {
	for _, name := range p.names {
		names = append(names, canonical(name))
	}
	if names != nil {
		return names
	}
	all := map[string]bool{}
	for _, c := range classes {
		all[c.Name] = true
	}
	if p.Positive != "" {
		all[canonical(p.Positive)] = true
	}
	if len(all) == 0 || len(all) == 1 && (all["0"] || all["1"]) { // Rows of one kind are still binary.
		return []string{"0", "1"}
	}
	return inOrder(maps.Keys(all))
}

func (p *Plan) readPredicted(n *node, st *totals.PredictedClasses, values []metric.Value) {
	classes := len(p.seen.names)
	if n.matrix && classes > totals.MaxMatrixClasses {
		for _, r := range n.readers {
			values[r.slot] = metric.Undefined(tooManyForMatrix(classes))
		}
		return
	}
	outcomes := st.Read(p.seen.numbers)
	outcomes.Names = p.seen.names
	outcomes.Positive = p.seen.positive
	n.readOutcomes(outcomes, values)
}

func tooManyForMatrix(classes int) string {
	return "a matrix of " + strconv.Itoa(classes) + " classes is over the limit of " + strconv.Itoa(totals.MaxMatrixClasses) + "; leave it out, and ask for precision or recall by class"
}

// classNotices points out labels and predictions that seem to name the classes differently.
func (p *Plan) classNotices() (notices []string) {
	var neverPredicted, neverLabelled []string
	positiveSeen := false
	for _, c := range p.seen.all {
		positiveSeen = positiveSeen || c.Name == canonical(p.Positive)
		if !c.Predicted {
			neverPredicted = append(neverPredicted, c.Name)
		}
		if !c.Labelled {
			neverLabelled = append(neverLabelled, c.Name)
		}
	}
	if neverPredicted != nil && neverLabelled != nil {
		notices = append(notices, fmt.Sprintf("the labels %s are never predicted, and the predictions %s are never labels; if they are the same classes, write them the same way in both columns",
			suggest.List(neverPredicted), suggest.List(neverLabelled)))
	}
	if p.Positive != "" && len(p.seen.all) > 0 && !positiveSeen {
		notices = append(notices, fmt.Sprintf("no label or prediction is %s; check --positive", suggest.Quote(p.Positive)))
	}
	return notices
}
