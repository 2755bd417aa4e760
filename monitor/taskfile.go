package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/assay-eval/assay/internal/suggest"
)

// definesTasks reports whether a node is a list in which some entry has the key pred.
func definesTasks(list *yaml.Node) bool {
	var entries []map[string]yaml.Node
	_ = list.Decode(&entries) // Anything else leaves it empty.
	return slices.ContainsFunc(entries, func(keys map[string]yaml.Node) bool { return keys["pred"].Kind != 0 })
}

func decodeTasks(list *yaml.Node) (tasks []Task, err error) {
	var nodes []yaml.Node
	if err := list.Decode(&nodes); err != nil {
		return nil, fmt.Errorf(`line %d: tasks is not a list; start each task with "- name: "`, list.Line)
	}
	for _, node := range nodes {
		t, err := decodeTask(&node)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(tasks, func(other Task) bool { return other.Name == t.Name }) {
			return nil, fmt.Errorf("line %d: %w", node.Line, errTaken(entryOf(t)))
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// A keyReader takes the value of one key.
type keyReader func(value *yaml.Node) error

// keyReaders has one for each key of a task. They are named for the command's flags.
func (t *Task) keyReaders() map[string]keyReader {
	const name, share = "one name", "a share above 0 and at most 1"
	return map[string]keyReader{
		"name":                into(&t.Name, name),
		"label":               intoNames(&t.Label),
		"pred":                t.readModels,
		"metrics":             intoNames(&t.Metrics),
		"weight":              into(&t.Weight, name),
		"group":               into(&t.Group, name),
		"shows":               into(&t.Shows, name),
		"where":               into(&t.Where, "an expression, in quotes"),
		"positive":            into(&t.Positive, "one label"),
		"classes":             intoNames(&t.Classes),
		"pred_is":             into(&t.PredIs, "score, rank or class"),
		"event":               into(&t.Event, name),
		"label_upper":         into(&t.LabelUpper, name),
		"ignore_label":        into(&t.IgnoreLabel, "one label"),
		"like":                into(&t.Like, name),
		"ties":                into(&t.Ties, name),
		"logits":              into(&t.Logits, "true or false"),
		"missing":             t.readMissing,
		"negative_rate":       intoPositive(&t.NegativeRate, share),
		"train_negative_rate": intoPositive(&t.TrainNegativeRate, share),
		"relevant_from":       intoPositive(&t.RelevantFrom, "a grade above 0"),
	}
}

func decodeTask(node *yaml.Node) (t Task, err error) {
	var values map[string]yaml.Node
	if err := node.Decode(&values); err != nil {
		return t, fmt.Errorf("line %d: a task is a mapping that has each key once; give it name, label, pred and metrics", node.Line)
	}
	readers := t.keyReaders()
	name := values["name"]
	_ = name.Decode(&t.Name) // for the messages; a fault shows in its turn
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		read, known := readers[strings.ReplaceAll(key, "-", "_")]
		if !known {
			cure := suggest.Cure(key, slices.Sorted(maps.Keys(readers)))
			return t, fmt.Errorf("line %d: task %q: there is no key %s; %s", value.Line, t.Name, suggest.Quote(key), cure)
		}
		if value.ShortTag() == "!!null" {
			continue
		}
		if err := read(&value); err != nil {
			return t, fmt.Errorf("line %d: task %q: %s %w", value.Line, t.Name, key, err)
		}
	}
	if err := t.check(); err != nil {
		return t, fmt.Errorf("line %d: task %q: %w", node.Line, t.Name, err)
	}
	return t, nil
}

func errValue(wanted string) error { return errors.New("cannot be that; give " + wanted) }

func into(field any, wanted string) keyReader {
	return func(value *yaml.Node) error {
		if err := value.Decode(field); err != nil {
			return errValue(wanted)
		}
		return nil
	}
}

func intoPositive(field *float64, wanted string) keyReader {
	return func(value *yaml.Node) error {
		if err := value.Decode(field); err != nil || !(*field > 0) {
			return errValue(wanted)
		}
		return nil
	}
}

// intoNames takes a list, or a text with commas.
func intoNames(field *[]string) keyReader {
	return func(value *yaml.Node) error {
		var text string
		if err := value.Decode(&text); err != nil {
			return into(field, "a name, or a list of them")(value)
		}
		*field = splitNames(text)
		return nil
	}
}

func splitNames(text string) (names []string) {
	for name := range strings.SplitSeq(text, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

// readModels takes one model's columns, a list of those, or a mapping from the models' names to those.
func (t *Task) readModels(value *yaml.Node) error {
	value = cmp.Or(value.Alias, value)
	pairs := []*yaml.Node{value, value} // of a name and its columns
	switch value.Kind {
	case yaml.MappingNode:
		pairs = value.Content
	case yaml.SequenceNode:
		pairs = nil
		for _, model := range value.Content {
			pairs = append(pairs, model, model)
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		var m Model
		if pair[0].Decode(&m.Name) != nil || intoNames(&m.Columns)(pair[1]) != nil {
			return errValue(`a column, "p0,p1,p2" for a score per class, or several models as [old, new] or {old: p_old, new: p_new}`)
		}
		t.Pred = append(t.Pred, m)
	}
	return nil
}

func (t *Task) readMissing(value *yaml.Node) error {
	var rule string
	if err := value.Decode(&rule); err != nil || rule != "error" && rule != "skip" {
		return errValue("error or skip")
	}
	t.SkipMissing = new(rule == "skip")
	return nil
}
