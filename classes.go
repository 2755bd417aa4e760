package assay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/suggest"
)

// A classBook holds, by their codes, the classes seen in labels and in predicted classes.
type classBook map[float64]plan.Class

var errManyClasses = fmt.Errorf("there are more than the limit of %d classes; name columns of classes, or leave out --pred-is if these are scores", plan.MaxClasses)

// note adds to news what a class tells that b does not hold, unless the class cannot be taken.
func (b classBook) note(news *classBook, c plan.Class) error {
	code := c.Code()
	known, ok := (*news)[code]
	if !ok {
		known, ok = b[code]
	}
	if ok && known.Name != c.Name {
		return fmt.Errorf("the classes %s and %s have the same hash; rename one", suggest.Quote(c.Name), suggest.Quote(known.Name))
	}
	c.Labelled = c.Labelled || known.Labelled
	c.Predicted = c.Predicted || known.Predicted
	if c == known {
		return nil
	}
	if *news == nil {
		*news = classBook{}
	}
	(*news)[code] = c
	return nil
}

// fits reports whether b has room for the news.
func (b classBook) fits(news classBook) bool {
	if len(b)+len(news) <= plan.MaxClasses {
		return true
	}
	total := len(b)
	for code := range news {
		if _, known := b[code]; !known {
			total++
		}
	}
	return total <= plan.MaxClasses
}

// with returns b, changed in place if it is not nil.
func (b classBook) with(news classBook) classBook {
	if b == nil {
		return news
	}
	maps.Copy(b, news)
	return b
}

// newsOf returns what some classes tell that b does not hold.
func (b classBook) newsOf(classes []plan.Class) (news classBook, err error) {
	for _, c := range classes {
		if err := b.note(&news, c); err != nil {
			return nil, err
		}
	}
	if !b.fits(news) {
		return nil, errManyClasses
	}
	return news, nil
}

func (b classBook) list() []plan.Class {
	return slices.SortedFunc(maps.Values(b), func(x, y plan.Class) int { return cmp.Compare(x.Name, y.Name) })
}
