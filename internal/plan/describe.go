package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/scores"
)

var (
	kindNames = [...]string{SumsState: "sums", HistogramState: "histogram", ConfusionState: "confusion", ScoresState: "scores", ClassScoresState: "class scores", GroupsState: "groups",
		PredictedClassesState: "predicted classes"}
	viewNames = [...]string{Unsigned: "unsigned", AsGiven: "as given", BySign: "by sign", Censored: "censored", Bounded: "bounded", Popular: "popularity", OfItems: "items"}
)

// Describe returns a line for each state that tells it from any other. A saved
// file holds these, so that it is never read into states that mean something else.
func (p *Plan) Describe() []string {
	lines := make([]string, len(p.Nodes))
	for i, n := range p.Nodes {
		lines[i] = strings.Join(n.describe(), ", ")
	}
	return lines
}

func (n *Node) describe() []string {
	facts := []string{kindNames[n.Kind], "labels " + viewNames[n.View]}
	if n.Kind != GroupsState {
		facts = append(facts, fmt.Sprint("score columns ", n.Scores.Columns()))
	}
	for _, term := range n.terms {
		facts = append(facts, fmt.Sprintf("term %q", term.Name))
	}
	for _, c := range n.Columns {
		fact := fmt.Sprint("score columns ", c.Columns)
		if c.Term.Of != nil {
			fact += fmt.Sprintf(" as %q", c.Term.Name)
		}
		facts = append(facts, fact)
	}
	if n.derived != "" {
		facts = append(facts, fmt.Sprintf("as %q", n.derived))
	}
	if n.Kind == HistogramState {
		facts = append(facts, fmt.Sprint("bins ", n.binning.Bins))
	}
	if n.Kind == ConfusionState {
		facts = append(facts, fmt.Sprint("threshold ", n.decision.Threshold))
	}
	if n.Target > 0 {
		facts = append(facts, fmt.Sprint("target ", n.Target-1))
	}
	if n.Parts > 0 {
		facts = append(facts, fmt.Sprintf("by block in %d parts", n.Parts))
	}
	return append(facts, n.flags()...)
}

func (n *Node) flags() (names []string) {
	for _, flag := range []struct {
		set  bool
		name string
	}{
		{n.binning.Thresholds, "thresholds"},
		{n.decision.Strict, "strict"},
		{n.pairing != scores.AgainstRest, "paired"},
		{n.pairing == scores.ByDifference, "differences"},
		{n.Pooled, "pooled"},
		{n.irregular, "irregular"},
		{n.OneGroup, "whole"},
		{n.Shows, "shows"},
		{n.Runs, "runs"},
		{n.labelSpread, "label spread"},
		{n.scoreSums, "score sums"},
		{n.Matrix, "matrix"},
		{n.inputOrder, "input order"},
		{n.Sealed, "sealed"},
		{n.Unlabelled, "unlabelled"},
	} {
		if flag.set {
			names = append(names, flag.name)
		}
	}
	return names
}

// UnownedIn returns the custom specs that have no term of their own in a description. Format version 1 gave none
// to a metric with the name of a built-in.
func (p *Plan) UnownedIn(description []string) (specs []string) {
	all := strings.Join(description, "\n")
	for _, spec := range p.Specs {
		quoted := strings.TrimSuffix(strconv.Quote(ownedPrefix(spec)), `"`)
		if inner.Of(spec).Custom && !strings.Contains(all, quoted) {
			specs = append(specs, spec.Text)
		}
	}
	return specs
}

// SameTerms reports whether two plans that differ only in SharedTerms keep as many terms, and so the same ones.
func (p *Plan) SameTerms(other *Plan) bool {
	return slices.EqualFunc(p.Nodes, other.Nodes, func(a, b *Node) bool {
		return len(a.terms) == len(b.terms) && len(a.Columns) == len(b.Columns)
	})
}

// CustomNames returns those of the custom metrics that the specs use.
func (p *Plan) CustomNames() (names []string) {
	for _, spec := range p.Specs {
		if inner.Of(spec).Custom && !slices.Contains(names, spec.Def.Name) {
			names = append(names, spec.Def.Name)
		}
	}
	return names
}
