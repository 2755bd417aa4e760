package assay

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/lookalike"
	"github.com/assay-eval/assay/internal/suggest"
)

// ErrAlreadyMerged refuses the merge of a saved state whose rows, or some of them, the evaluator has already.
var ErrAlreadyMerged = errors.New("rows of this saved state are already inside, and would count twice")

// An identity tells which saved states an evaluator's rows are in.
type identity struct {
	// own stands for all rows that did not come with a name. It is drawn at the first save and then stays, since a later save holds the earlier's rows.
	own      string
	nameless bool            // there are such rows
	parts    map[string]bool // own, and the names that loaded and merged states brought
	loaded   bool            // from a saved state, and not from another worker
	doubled  bool            // rows are known to count twice
	age      int             // steps since a name last came
}

// name gives the rows that lack one a name, for a save.
func (id *identity) name() {
	if id.nameless && id.own == "" {
		id.own = rand.Text()
	}
	if id.own != "" {
		id.hold(id.own)
	}
}

func (id *identity) hold(part string) {
	if id.parts == nil {
		id.parts = map[string]bool{}
	}
	id.parts[part] = true
	id.age = 0
}

func (id *identity) overlaps(other identity) bool {
	for part := range other.parts {
		if id.parts[part] {
			return true
		}
	}
	return false
}

func (id *identity) merge(other identity) {
	id.doubled = id.doubled || other.doubled || id.overlaps(other)
	id.nameless = id.nameless || other.nameless && other.own == ""
	for part := range other.parts {
		id.hold(part)
	}
}

// endStep forgets the names once all their rows have left a window of some steps.
func (id *identity) endStep(window int) {
	id.age++
	if window > 0 && id.age >= window {
		id.parts = nil
		id.own = ""
		id.doubled = false
	}
}

// sources names the columns that rows were read from: one name for each role, or several once unlike states have merged.
// Its JSON keys are part of the saved format.
type sources struct {
	Label  []string `json:"label,omitempty"`
	Group  []string `json:"group,omitempty"`
	Weight []string `json:"weight,omitempty"`
	// ScoredItself is a column that was both the label and a score.
	ScoredItself string `json:"scored_itself,omitempty"`
}

// sourceName returns "" for an absent column, and the role for one that has no name of its own.
func sourceName(c Column, role string) string {
	if !c.present() {
		return ""
	}
	if name := c.raw(role).Name; name[0] != 0 { // Those that a join makes start so.
		return strings.Clone(name)
	}
	return role
}

func sourcesOf(b *Batch) sources {
	labels := []string{sourceName(b.Label, "label")}
	for i, c := range b.Labels {
		labels = append(labels[:i], sourceName(c, "label"))
	}
	s := sources{
		Label:  []string{strings.Join(labels, ",")},
		Group:  []string{sourceName(b.Group, "group")},
		Weight: []string{sourceName(b.Weight, "weight")},
	}
	for _, c := range b.Pred {
		name := sourceName(c, "pred")
		if slices.ContainsFunc(labels, func(label string) bool { return lookalike.SameName(label, name) }) {
			s.ScoredItself = name
		}
	}
	return s
}

// maxSources keeps a notice short.
const maxSources = 8

func withNames(ours, theirs []string) []string {
	for _, name := range theirs {
		if len(ours) < maxSources && !slices.ContainsFunc(ours, func(own string) bool { return lookalike.SameName(own, name) }) {
			ours = append(slices.Clip(ours), name)
		}
	}
	return ours
}

func (s *sources) merge(o sources) {
	s.Label = withNames(s.Label, o.Label)
	s.Group = withNames(s.Group, o.Group)
	s.Weight = withNames(s.Weight, o.Weight)
	s.ScoredItself = max(s.ScoredItself, o.ScoredItself)
}

func (s *sources) labelNames() []string {
	if len(s.Label) == 0 {
		return nil
	}
	return strings.Split(s.Label[0], ",")
}

// notices covers the labels and the groups only if some metric reads them.
func (s *sources) notices(labels, groups bool) (notices []string) {
	differing := map[string][]string{"weight": s.Weight}
	if labels {
		differing["label"] = s.Label
	}
	if groups {
		differing["group"] = s.Group
	}
	for _, flag := range slices.Sorted(maps.Keys(differing)) {
		if names := differing[flag]; len(names) > 1 {
			notices = append(notices, fmt.Sprintf("the merged states were made from different %s columns: %s; unless those mean the same, save them again with the same --%s",
				flag, listNames(names), flag))
		}
	}
	if s.ScoredItself != "" && labels {
		notices = append(notices, fmt.Sprintf("column %s is both the label and the score, so it was scored against itself; name the model's column with --pred", suggest.Quote(s.ScoredItself)))
	}
	return notices
}

func listNames(names []string) string {
	var quoted []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		if name == "" {
			quoted = append(quoted, "none")
		} else {
			quoted = append(quoted, suggest.Quote(name))
		}
	}
	return strings.Join(quoted, ", ")
}
