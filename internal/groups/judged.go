package groups

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/internal/state"
)

// judged is the part of a Group that knows which rows were retrieved and judged.
// Without marks, all were both.
type judged struct {
	graded  []float64 // the labels of the judged rows, retrieved or not
	ranked  []float64 // Label, with -1 where it is not judged
	docs    []float64 // the document order of each retrieved row
	given   markedRows
	weights []float64 // of all the run's rows, if there are marks
	marked  int       // how many those are
	memory  [8][]float64
	views   [readings]*Group
}

// markedRows are a group's, of all runs.
type markedRows struct {
	label, score, weight, shows, marks []float64
	run                                int // whose rows count
}

// A reading is a way to take the retrieved rows that have no judgement.
type reading int

const (
	asNotRelevant reading = iota
	asAbsent
	byPool
	readings
)

// The labels that a Ranking gives to such rows.
const (
	unjudgedLabel = -1
	// PoolLabel is that of one that was in the pool, in a group from WithPool.
	PoolLabel = -0.5
)

// applyMarks leaves only one run's retrieved rows in the group's slices.
func (g *Group) applyMarks(rows markedRows, how reading) {
	for i := range g.memory {
		g.memory[i] = slices.Grow(g.memory[i][:0], len(rows.marks))
	}
	graded := g.memory[0]
	ranked := g.memory[1]
	docs := g.memory[2]
	label := g.memory[3]
	score := g.memory[4]
	weight := g.memory[5]
	shows := g.memory[6]
	allWeights := g.memory[7]
	for i, number := range rows.marks {
		mark := state.Mark(number)
		if mark.Run() != rows.run {
			continue
		}
		allWeights = append(allWeights, state.WeightAt(rows.weight, i))
		judgement := mark.Judgement()
		y := rows.label[i]
		switch {
		case judgement == state.Unretrieved:
			graded = append(graded, y)
			continue
		case judgement == state.Judged:
			graded = append(graded, y)
			ranked = append(ranked, y)
		case how == asAbsent:
			continue
		case how == byPool && judgement == state.InPool:
			ranked = append(ranked, PoolLabel)
		default:
			ranked = append(ranked, unjudgedLabel)
		}
		label = append(label, y)
		score = append(score, rows.score[i])
		docs = append(docs, float64(mark.Order()))
		weight = append(weight, state.WeightAt(rows.weight, i))
		shows = append(shows, state.WeightAt(rows.shows, i))
	}
	g.given = rows
	g.marked = len(allWeights)
	g.graded, g.ranked, g.docs, g.Label, g.Score = graded, ranked, docs, label, score
	g.Weight, g.weights, g.Shows = nil, nil, nil
	if rows.weight != nil {
		g.Weight, g.weights = weight, allWeights
	}
	if rows.shows != nil {
		g.Shows = shows
	}
}

// JudgedOnly returns the group without its unjudged rows. Like WithPool it is no method, since those of a Group are public.
func JudgedOnly(g *Group) *Group { return g.view(asAbsent, knownJudgedOnly) }

// WithPool returns the group with rankings that give PoolLabel.
func WithPool(g *Group) *Group { return g.view(byPool, knownPool) }

func (g *Group) view(how reading, known primitive) *Group {
	if g.external != nil {
		streamed, ok := g.external.supplier.(*streamedGroup)
		if ok && g.needs(known) {
			g.views[how] = streamed.viewed(func(part *Group) *Group { return part.view(how, known) })
		}
		return cmp.Or(g.views[how], g) // A GPU takes no rows that have marks.
	}
	if g.given.marks == nil {
		return g
	}
	if g.views[how] == nil {
		g.views[how] = new(Group)
	}
	v := g.views[how]
	if g.needs(known) {
		v.ids, v.id, v.depth, v.smallLabels = g.ids, g.id, g.depth, g.smallLabels
		v.known = 0
		v.applyMarks(g.given, how)
	}
	return v
}

// Judged returns how many rows, retrieved or not, have a label.
func (g *Group) Judged() int {
	if g.external != nil {
		return g.external.judged
	}
	return len(g.graded)
}

// allRows counts those that were not retrieved too.
func (g *Group) allRows() int {
	if g.given.marks != nil {
		return g.marked
	}
	return len(g.Score)
}

func (g *Group) allWeights() []float64 {
	if g.given.marks != nil {
		return g.weights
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
