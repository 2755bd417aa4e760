package assay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/metric"
)

// Config says what an Evaluator computes.
type Config struct {
	// Metrics lists specs, such as "auc" or "ndcg@10:ties=average". One string
	// may hold several, separated by commas.
	Metrics []string
	// Models lists the models whose scores each Batch holds. The default is one
	// model, named "pred", with one score column.
	Models []Model
	// Positive names the positive class of a label column with two values, such
	// as "yes" or "2". Without it, binary labels are 0 and 1, or -1 and +1.
	Positive string
	// SkipMissing drops rows that have a NaN or missing value, and counts them in
	// a notice. Without it such a row is an error.
	SkipMissing bool
	// Threads is the most goroutines that one call uses; 0 means one for each
	// core. It never changes a result.
	Threads int
	// Custom defines further metrics for Metrics to name.
	Custom []metric.Def
}

// A Model is one source of scores.
type Model struct {
	Name string
	// Columns is how many score columns it has: one for each class, or just one. 0 means 1.
	Columns int
}

// MaxThreads is the largest Config.Threads.
const MaxThreads = 1024

func (c Config) plan() (*plan.Plan, error) {
	if len(c.Metrics) == 0 {
		return nil, errors.New(`no metric is asked for; name at least one, such as "auc"`)
	}
	if c.Threads < 0 || c.Threads > MaxThreads {
		return nil, fmt.Errorf("cannot use %d threads; give 1 to %d, or 0 for all cores", c.Threads, MaxThreads)
	}
	specs, err := metric.Parse(strings.Join(c.Metrics, ","), c.Custom...)
	if err != nil {
		return nil, err
	}
	pc := plan.Config{Specs: specs, Positive: c.Positive, SkipMissing: c.SkipMissing}
	if len(c.Models) == 0 {
		c.Models = []Model{{Name: "pred"}}
	}
	for _, m := range c.Models {
		if m.Columns < 0 || m.Columns > metric.MaxScoreColumns {
			return nil, fmt.Errorf("model %q cannot have %d score columns; give 1 to %d", m.Name, m.Columns, metric.MaxScoreColumns)
		}
		if slices.ContainsFunc(pc.Models, func(o plan.Model) bool { return o.Name == m.Name }) {
			return nil, fmt.Errorf("model %q is given twice; remove or rename one", m.Name)
		}
		pc.Models = append(pc.Models, plan.Model{Name: m.Name, Columns: max(m.Columns, 1)})
	}
	return plan.New(pc)
}

// differences says how the configs of two plans differ, or returns "" if their states can merge.
func differences(a, b *plan.Plan) string {
	texts := func(p *plan.Plan) (list []string) {
		for _, s := range p.Specs {
			list = append(list, s.Text)
		}
		return list
	}
	var found []string
	for _, field := range []struct{ name, a, b string }{
		{"Metrics", fmt.Sprintf("%q", texts(a)), fmt.Sprintf("%q", texts(b))},
		{"Models", fmt.Sprintf("%+v", a.Models), fmt.Sprintf("%+v", b.Models)},
		{"Positive", fmt.Sprintf("%q", a.Positive), fmt.Sprintf("%q", b.Positive)},
		{"SkipMissing", fmt.Sprint(a.SkipMissing), fmt.Sprint(b.SkipMissing)},
	} {
		if field.a != field.b {
			found = append(found, fmt.Sprintf("%s is %s here and %s there", field.name, field.a, field.b))
		}
	}
	if found == nil && !a.SameStates(b) {
		return "Custom defines a metric in another way"
	}
	return strings.Join(found, "; ")
}
