// Package like holds the metric names and conventions of other tools.
package like

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/suggest"
)

// A Tool is another program's names and conventions.
type Tool struct {
	names    map[string]string // its name to our spec, after a "-" if its value is the negative of ours
	defaults map[string]settings
	// cutoffs lists the names that are written with their k, as P_10 or P.5,10, and the ks that they have alone.
	cutoffs  map[string]string
	sets     map[string]string // names that stand for a list of others
	brackets bool              // may hold options, as in P(rel=2)@10
	// multiClass and multiLabel say what one of our names stands for on such input, and byShape is the one in force.
	multiClass, multiLabel, byShape map[string]string
}

type settings = map[string]string

// SpellOut gives a spec of its own to each k of a name such as P or P.5,10.
func (t Tool) SpellOut(texts []string) (specs []string) {
	listing := "" // the name that a bare number continues, as P does in P.5,10
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if members := t.sets[text]; members != "" {
			specs = append(specs, t.SpellOut(Split(members))...)
			continue
		}
		_, err := strconv.ParseFloat(text, 64)
		if err == nil && listing != "" {
			specs = append(specs, listing+"."+text)
			continue
		}
		listing, _, _ = strings.Cut(text, ".")
		if t.cutoffs[listing] == "" {
			listing = ""
		}
		if t.cutoffs[text] == "" {
			specs = append(specs, text)
			continue
		}
		for k := range strings.SplitSeq(t.cutoffs[text], ",") {
			specs = append(specs, text+"_"+k)
		}
	}
	return specs
}

// WithAt rewrites P_10 and P.10 as P@10.
func (t Tool) WithAt(head string) string {
	for i, c := range head {
		if (c == '_' || c == '.') && t.cutoffs[head[:i]] != "" {
			return head[:i] + "@" + head[i+1:]
		}
	}
	return head
}

// Find returns a tool. "" is assay itself, which changes nothing.
func Find(name string) (Tool, error) {
	t, ok := tools[name]
	if !ok && name != "" {
		return t, fmt.Errorf("there are no conventions like %s; %s", suggest.Quote(name), suggest.Cure(name, Tools()))
	}
	return t, nil
}

// Default returns the tool's default for an option of a metric, or "" if it is assay's.
func (t Tool) Default(metric, option string) string { return t.defaults[metric][option] }

// Tools lists the names that Find knows.
func Tools() []string { return slices.Sorted(maps.Keys(tools)) }

// Conventions returns what a tool changes: the spec that each of
// its names stands for, and the defaults that differ from assay's, as specs.
func Conventions(like string) (names map[string]string, defaults []string) {
	t := tools[like]
	for _, name := range slices.Sorted(maps.Keys(t.defaults)) {
		spec := name
		for _, key := range slices.Sorted(maps.Keys(t.defaults[name])) {
			spec += ":" + key + "=" + t.defaults[name][key]
		}
		defaults = append(defaults, spec)
	}
	return maps.Clone(t.names), defaults
}

// ShapeConventions returns what a tool's names stand for with three or more score columns, and with several labels.
func ShapeConventions(like string) (multiClass, multiLabel map[string]string) {
	return maps.Clone(tools[like].multiClass), maps.Clone(tools[like].multiLabel)
}

// ForShape returns the tool as it reads input with so many columns.
func (t Tool) ForShape(labelColumns, scoreColumns int) Tool {
	switch {
	case labelColumns > 1:
		t.byShape = t.multiLabel
	case scoreColumns > 2:
		t.byShape = t.multiClass
	}
	return t
}

// Without returns the tool with nothing to say of some names, which a user has defined.
func (t Tool) Without(names []string) Tool {
	t.names = without(t.names, names)
	t.defaults = without(t.defaults, names)
	t.sets = without(t.sets, names)
	t.cutoffs = without(t.cutoffs, names)
	t.byShape = without(t.byShape, names)
	return t
}

func without[V any](all map[string]V, names []string) map[string]V {
	rest := maps.Clone(all)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

// A Meaning is what one of a tool's names stands for.
type Meaning struct {
	Name    string
	At      string   // the parameter, unless one is typed
	Options []string // as key=value
	Negated bool
}

// Translate returns the meaning of a name, given the options that were typed.
func (t Tool) Translate(name string, typed []string) (m Meaning) {
	m.Name = name
	if ours, ok := t.names[name]; ok {
		m = meaningOf(ours)
	}
	shaped, ok := t.byShape[m.Name]
	if !ok || slices.ContainsFunc(typed, choosesReading) {
		return m
	}
	more := meaningOf(shaped)
	m.Name = more.Name
	m.Options = slices.Concat(m.Options, more.Options)
	return m
}

func meaningOf(spec string) (m Meaning) {
	spec, m.Negated = strings.CutPrefix(spec, "-")
	fields := strings.Split(spec, ":")
	m.Name, m.At, _ = strings.Cut(fields[0], "@")
	m.Options = fields[1:]
	return m
}

// choosesReading reports whether a typed option itself says how several columns are read.
func choosesReading(field string) bool {
	key, _, _ := strings.Cut(field, "=")
	return slices.Contains([]string{"column", "labels", "multi", "per", "bins", "thresholds", "max_fpr"}, strings.TrimSpace(key))
}

// ExplainUnknown improves on err if name is another tool's, or a slip from one of this tool's.
func (t Tool) ExplainUnknown(name string, err error) error {
	for _, like := range Tools() {
		other := tools[like]
		base, _, _ := strings.Cut(other.WithAt(name), "@")
		if ours, ok := other.names[base]; ok {
			return fmt.Errorf("that is a name in %s; did you mean %q, or to add --like %s?", like, strings.TrimPrefix(ours, "-"), like)
		}
	}
	best, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(t.names)))
	if ok && !strings.Contains(err.Error(), "did you mean") {
		return fmt.Errorf("there is no such metric; did you mean %q?", best)
	}
	return err
}
