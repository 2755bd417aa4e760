package plan

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

var (
	kindNames = [...]string{SumsState: "sums", HistogramState: "histogram", ConfusionState: "confusion", ScoresState: "scores", ClassScoresState: "class scores", GroupsState: "groups",
		PredictedClassesState: "predicted classes"}
	viewNames = [...]string{unsigned: "unsigned", asGiven: "as given", bySign: "by sign", censored: "censored"}
)

// Describe returns a line for each state that tells it from any other. A saved
// file holds these, so that it is never read into states that mean something else.
func (p *Plan) Describe() []string {
	lines := make([]string, len(p.nodes))
	for i, n := range p.nodes {
		lines[i] = fmt.Sprintf("%s, labels %s, score columns %v", kindNames[n.kind], viewNames[n.view], n.scores.columns())
		switch n.kind {
		case SumsState:
			for _, term := range n.terms {
				lines[i] += fmt.Sprintf(", term %q", term.Name)
			}
		case HistogramState:
			lines[i] += fmt.Sprint(", bins ", n.binning.Bins)
		case ConfusionState:
			lines[i] += fmt.Sprint(", threshold ", n.decision.Threshold)
		case GroupsState:
			lines[i] = fmt.Sprintf("groups, labels %s", viewNames[n.view])
			for _, c := range n.columns {
				lines[i] += fmt.Sprintf(", score columns %v", c.columns)
				if c.term.Of != nil {
					lines[i] += fmt.Sprintf(" as %q", c.term.Name)
				}
			}
		default:
		}
		if n.target > 0 {
			lines[i] += fmt.Sprint(", target ", n.target-1)
		}
		for _, flag := range []struct {
			set  bool
			name string
		}{{n.binning.Thresholds, "thresholds"}, {n.decision.Strict, "strict"}, {n.paired, "paired"}, {n.whole, "whole"}, {n.shows, "shows"},
			{n.labelSpread, "label spread"}, {n.scoreSums, "score sums"}, {n.matrix, "matrix"}, {n.inputOrder, "input order"}, {n.sealed, "sealed"}} {
			if flag.set {
				lines[i] += ", " + flag.name
			}
		}
	}
	return lines
}

// Save writes a set that was made by merging.
func (s *Set) Save(w *wire.Writer) {
	w.Uint(uint64(s.Rows))
	for _, e := range s.extents {
		w.Float(e.lo)
		w.Float(e.hi)
		w.Count(kernel.Bit(e.fractions))
	}
	for _, st := range s.states {
		st.Save(w)
	}
	w.Count(len(s.slices))
	for _, value := range slices.Sorted(maps.Keys(s.slices)) {
		w.Bytes([]byte(value))
		s.slices[value].Save(w)
	}
}

// Load reads what Save wrote.
func (w *Worker) Load(r *wire.Reader) *Set { return w.load(r, len(w.plan.By) > 0) }

func (w *Worker) load(r *wire.Reader, sliced bool) *Set {
	s := w.plan.NewSet()
	s.Rows = int64(r.Count(math.MaxInt))
	for i := range s.extents {
		s.extents[i] = extent{r.Float(), r.Float(), r.Count(1) == 1}
	}
	for _, st := range s.states {
		st.Load(r, &w.work)
	}
	for n := r.Count(math.MaxInt * kernel.Bit(sliced)); n > 0 && r.Err() == nil; n-- {
		value := string(r.Bytes(1 << 30))
		_, named := w.plan.parseKey(value)
		r.Require(named && s.slices[value] == nil, "a slice comes twice, or has no proper name")
		if s.slices == nil {
			s.slices = map[string]*Set{}
		}
		s.slices[value] = w.load(r, false)
	}
	return s
}

// SliceValues returns the values of Config.By that have rows.
func (s *Set) SliceValues() []string { return slices.Collect(maps.Keys(s.slices)) }

func (p *Plan) means(threads int) state.Resources {
	return state.Resources{Threads: threads, Store: p.Store}
}
