package metric

import (
	"cmp"
	"fmt"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	registerRanking(Def{
		Name:    "popularity",
		Family:  ofLists,
		Summary: "Mean popularity of the top k items.",
		Help:    "`--popularity` names the column of each item's count in training. A shorter list counts the rows that it has.",
		Range:   notNegative,
		Needs:   Needs{Score: Ordered, Popularity: true},
	}, requiredK, noEmpty, func(*Spec) ranked { return meanOfTop })
	registerOfItems(Def{
		Name:    "coverage",
		Summary: "Share of all items that are in anyone's top k.",
		Better:  Higher,
	}, func(counts []int64, items float64) float64 { return float64(len(counts)) / items })
	registerOfItems(Def{
		Name:    "gini",
		Summary: "How unevenly the places in the top k fall on the items: 0 if equally, and near 1 if on one.",
		Better:  Lower,
	}, gini)
}

func meanOfTop(l list) float64 {
	top := l.Top(l.ties)
	sum := 0.0
	for at := 0; at < l.k; {
		labels, tied, ends := top.Next()
		if len(labels) == 0 {
			break
		}
		if !tied {
			sum += kernel.Total(labels[:min(len(labels), l.k-at)], nil).Value()
			at += len(labels)
			continue
		}
		t := l.readTier(&top, labels, ends, func(y float64) float64 { return y })
		sum += t.gain * float64(min(t.size, l.k-at)) / float64(t.size)
		at += t.size
	}
	return sum / float64(min(l.k, l.Len()))
}

// gini takes the counts above 0, rising. The other items come before them.
func gini(counts []int64, items float64) float64 {
	var spread, total kernel.Sum
	for i, count := range counts {
		place := items - float64(len(counts)-1-i)
		spread.Add(float64(count) * (2*place - items - 1))
		total.Add(float64(count))
	}
	return spread.Value() / (items * total.Value())
}

var itemsOption = Option{Name: "items", Min: 1, Max: 1e15, Whole: true, Help: "How many items there are. Without it, as many as the rows have."}

func registerOfItems(d Def, value func(counts []int64, items float64) float64) {
	d.Family = ofLists
	d.Help = "One value for all lists, without labels or weights. `--doc` names the column of the items' ids."
	d.Range = unitRange
	d.Biased = true
	d.At = kOption(requiredK)
	d.Options = []Option{itemsOption, {Name: "ties", Choices: []string{"input", "doc"}, Default: "input", Help: "Rank equal scores in input order, or put high ids first."}}
	d.Needs = Needs{Score: Ordered, Items: true}
	d.Bind = func(s *Spec) error {
		r := newRanking(s, nil)
		f := r.formula()
		f.Fold = func(*Group, []Total) {}
		f.Value = func([]float64) Value { return Undefined("it is one value for all lists") }
		f.OfItems = &ItemCounts{Top: r.countTop, Value: func(counts []int64, seen int) (Value, error) {
			items := cmp.Or(s.Int("items"), seen)
			switch {
			case items < seen:
				return Value{}, fmt.Errorf("the rows have %d items, and items is %d; raise it, or leave it out", seen, items)
			case len(counts) == 0:
				return Undefined("there are no rows"), nil
			}
			return Value{Number: value(counts, float64(items)), Details: map[string]any{"items": int64(items)}}, nil
		}}
		s.Read = f
		return nil
	}
	register(d)
}

func (r *ranking) countTop(g *Group, count func(items []float64)) {
	if g.Len() == 0 {
		return
	}
	top := g.Top(r.ties)
	for left := r.k; left > 0; {
		items, _, _ := top.Next()
		if len(items) == 0 {
			return
		}
		count(items[:min(len(items), left)])
		left -= len(items)
	}
}
