package metric

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/suggest"
)

var builtin []*Def

func register(d Def) {
	i, _ := slices.BinarySearchFunc(builtin, d.Usage(), func(e *Def, usage string) int { return strings.Compare(e.Usage(), usage) })
	builtin = slices.Insert(builtin, i, &d)
}

// All returns the built-in metrics, by name.
func All() []Def {
	defs := make([]Def, len(builtin))
	for i, d := range builtin {
		defs[i] = *d
	}
	return defs
}

// Lookup returns the built-in metric that a name or a spec refers to.
func Lookup(name string) (Def, error) {
	head, _, _ := strings.Cut(name, ":")
	head, _, hasAt := strings.Cut(strings.TrimSuffix(head, "-"), "@")
	d, err := find(builtin, head, hasAt)
	if err != nil {
		return Def{}, fmt.Errorf("metric %s: %w", suggest.Quote(name), err)
	}
	return *d, nil
}

// Usage returns the name with its parameter, such as "ndcg[@k]".
func (d Def) Usage() string {
	switch {
	case d.At == nil:
		return d.Name
	case d.At.Required:
		return d.Name + "@" + d.At.Name
	}
	return d.Name + "[@" + d.At.Name + "]"
}

// find prefers the metric whose parameter fits, since a name may mean one thing
// with "@" and another without.
func find(defs []*Def, name string, hasAt bool) (*Def, error) {
	if name == "" {
		return nil, errors.New("the name is empty; remove the stray comma or give a name, such as auc")
	}
	var found *Def
	var names []string
	for _, d := range defs {
		if d.Name == name || slices.Contains(d.Aliases, name) && !strings.HasSuffix(name, "@") || hasAt && slices.Contains(d.Aliases, name+"@") {
			fits := hasAt && d.At != nil || !hasAt && (d.At == nil || !d.At.Required)
			if fits || found == nil {
				found = d
			}
		}
		names = append(names, d.Name)
		for _, alias := range d.Aliases {
			if strings.HasSuffix(alias, "@") {
				alias += d.At.Name
			}
			names = append(names, alias)
		}
	}
	if found != nil {
		return found, nil
	}
	if best, ok := suggest.Nearest(name, names); ok {
		return nil, fmt.Errorf("there is no such metric; did you mean %q?", best)
	}
	return nil, errors.New(`there is no such metric; "assay metrics" lists them`)
}

// withCustom puts custom metrics last, where find prefers them. Refusing a built-in
// name would let a release that adds the name break a program.
func withCustom(custom []Def) ([]*Def, error) {
	defs := slices.Clone(builtin)
	for _, d := range custom {
		for i, name := range append([]string{d.Name}, d.Aliases...) {
			if i > 0 && d.At != nil {
				name = strings.TrimSuffix(name, "@")
			}
			if name == "" || strings.ContainsAny(name, ",:@= ") || strings.HasSuffix(name, "-") {
				return nil, fmt.Errorf("custom metric %q: a name cannot be empty, hold a space or one of ,:@= or end in -", name)
			}
			if _, err := find(defs[len(builtin):], name, true); err == nil {
				return nil, fmt.Errorf("custom metric %q: the name is taken by another; choose a new one", name)
			}
		}
		defs = append(defs, &d)
	}
	return defs, nil
}

// namesOf returns the names and aliases of some metrics.
func namesOf(defs []Def) (names []string) {
	for _, d := range defs {
		names = append(names, d.Name)
		for _, alias := range d.Aliases {
			names = append(names, strings.TrimSuffix(alias, "@"))
		}
	}
	return names
}
