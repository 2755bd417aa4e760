package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/phrase"
)

// taskMark parts a task's name, which has no colon, from what follows it.
const taskMark = ": "

// acrossTasks rewords a report whose tasks have several models, so that one decision covers them all:
// a task becomes part of each metric's name, and the models in one place of all tasks become one. It also says what each stands for.
func acrossTasks(given *assay.Report) (*assay.Report, []fact) {
	tasks := phrase.Distinct(given.Results, taskOf)
	models := map[string][]string{}
	most := 0
	for _, res := range given.Results {
		if res.Name != "" && !slices.Contains(models[res.Name], res.Model) {
			models[res.Name] = append(models[res.Name], res.Model)
			most = max(most, len(models[res.Name]))
		}
	}
	if most < 2 {
		return given, nil
	}
	names, facts := jointNames(tasks, models, most)
	joint := func(task, model string) string { return names[max(slices.Index(models[task], model), 0)] }
	r := *given
	r.Results = slices.Clone(r.Results)
	for i, res := range r.Results {
		r.Results[i].Name = ""
		r.Results[i].Metric = res.Name + taskMark + res.Metric
		r.Results[i].Model = joint(res.Name, res.Model)
	}
	r.Tallies = slices.Clone(r.Tallies)
	for i, t := range r.Tallies {
		r.Tallies[i].Metric = t.Name + taskMark + t.Metric
		r.Tallies[i].Model = joint(t.Name, t.Model)
	}
	r.Curves = slices.Clone(r.Curves)
	for i, res := range r.Curves {
		r.Curves[i].Model = joint(res.Name, res.Model)
	}
	return &r, facts
}

// jointNames returns a name for the models in each place: their own if all tasks agree on it.
func jointNames(tasks []string, models map[string][]string, places int) (names []string, facts []fact) {
	for place := range places {
		var own []string
		for _, task := range tasks {
			if place < len(models[task]) && !slices.Contains(own, models[task][place]) {
				own = append(own, models[task][place])
			}
		}
		if len(own) == 1 && !slices.Contains(names, own[0]) {
			names = append(names, own[0])
			continue
		}
		names = append(names, fmt.Sprint("model ", place+1))
		facts = append(facts, fact{names[place], brief(strings.Join(own, ", "), 400)})
	}
	return names, facts
}

func taskOf(res assay.Result) string { return res.Name }
