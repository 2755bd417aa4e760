package groups

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/internal/state"
)

// judged is the part of a Group that knows which rows were retrieved and judged.
// Without marks, all were both.
type judged struct {
	graded        []float64 // the labels of the judged rows, retrieved or not
	ranked        []float64 // Label, with -1 where it is not judged
	docs          []float64 // the document order of each retrieved row
	marks         []float64
	markedWeights []float64 // of all rows, if there are marks
	memory        [7][]float64
}

// applyMarks leaves only the retrieved rows in the group's slices.
func (g *Group) applyMarks(marks []float64) {
	for i := range g.memory {
		g.memory[i] = slices.Grow(g.memory[i][:0], len(marks))
	}
	graded := g.memory[0]
	ranked := g.memory[1]
	docs := g.memory[2]
	label := g.memory[3]
	score := g.memory[4]
	weight := g.memory[5]
	shows := g.memory[6]
	for i, mark := range marks {
		judgement := state.Judgement(int64(mark) & 3)
		y := g.Label[i]
		if judgement != state.Unjudged {
			graded = append(graded, y)
		}
		if judgement == state.Unretrieved {
			continue
		}
		label = append(label, y)
		score = append(score, g.Score[i])
		docs = append(docs, float64(int64(mark)>>2))
		weight = append(weight, state.WeightAt(g.Weight, i))
		shows = append(shows, state.WeightAt(g.Shows, i))
		ranked = append(ranked, y)
		if judgement == state.Unjudged {
			ranked[len(ranked)-1] = -1
		}
	}
	g.graded, g.ranked, g.docs, g.Label, g.Score, g.marks, g.markedWeights = graded, ranked, docs, label, score, marks, g.Weight
	if g.Weight != nil {
		g.Weight = weight
	}
	if g.Shows != nil {
		g.Shows = shows
	}
}

// Judged returns how many rows, retrieved or not, have a label.
func (g *Group) Judged() int {
	if g.external != nil {
		return g.external.judged
	}
	return len(g.graded)
}

func (g *Group) allWeights() []float64 {
	if g.marks != nil {
		return g.markedWeights
	}
	return g.Weight
}

func (g *Group) orderByDocument() []float64 {
	for from := g.tiedFrom; from < len(g.top) && g.docs != nil; from = g.tierEnds[from] {
		slices.SortStableFunc(g.topRows[from:g.tierEnds[from]], func(a, b uint32) int { return cmp.Compare(g.docs[b], g.docs[a]) })
	}
	g.byDocument = g.byDocument[:0]
	for _, row := range g.topRows[:len(g.top)] {
		g.byDocument = append(g.byDocument, g.ranked[row])
	}
	return g.byDocument
}
