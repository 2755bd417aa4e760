package table

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/assay-eval/assay/internal/lookalike"
	"github.com/assay-eval/assay/internal/suggest"
)

// BEIRHeader names the query, the document and the grade in BEIR's judgements.
var BEIRHeader = []string{"query-id", "corpus-id", "score"}

// Find returns the index in names of a wanted column. Case and padding count
// only if they tell columns apart.
func Find(names []string, want Want) (int, error) {
	exact := func(name string) bool { return name == want.Name }
	loose := func(name string) bool { return lookalike.SameName(name, want.Name) }
	for _, match := range []func(string) bool{exact, loose} {
		found := -1
		for i, name := range names {
			if !match(name) {
				continue
			}
			if found >= 0 {
				return 0, fmt.Errorf("columns %d and %d could both be %s; rename one", found+1, i+1, suggest.Quote(want.Name))
			}
			found = i
		}
		if found >= 0 {
			return found, checkVectorField(names, names[found], want)
		}
	}
	return 0, &Absent{want, names}
}

// Absent is the error of a wanted column that a file does not have.
type Absent struct {
	Want  Want
	Names []string
}

// IsAbsent reports whether err is or wraps an Absent.
func IsAbsent(err error) bool { return errors.As(err, new(*Absent)) }

func (a *Absent) Error() string {
	flag := ""
	if a.Want.Flag != "" {
		flag = " for " + a.Want.Flag
	}
	cure := suggest.Cure(a.Want.Name, withoutVectorFields(a.Names))
	return fmt.Sprintf("there is no column %s%s; %s", suggest.Quote(a.Want.Name), flag, cure)
}

// FindBare finds the wanted columns among n that are numbered from 0. It returns
// their indexes, the width of each want, and the columns' names.
func FindBare(n int, wants []Want) (indexes, widths []int, names []string, err error) {
	for i := range n {
		names = append(names, strconv.Itoa(i))
	}
	for _, want := range wants {
		if want.Bare == All {
			for i := range n {
				indexes = append(indexes, i)
			}
			widths = append(widths, n)
			continue
		}
		want.Name = cmp.Or(want.Bare, want.Name)
		i, err := Find(names, want)
		if err != nil {
			return nil, nil, nil, fmt.Errorf("the columns have no names, and count from 0: %w", err)
		}
		indexes = append(indexes, i)
		widths = append(widths, 1)
	}
	return indexes, widths, names, nil
}

// FindAll is Find for each of wants.
func FindAll(names []string, wants []Want) ([]int, error) {
	indexes := make([]int, len(wants))
	for i, want := range wants {
		var err error
		indexes[i], err = Find(names, want)
		if err != nil {
			return nil, err
		}
	}
	return indexes, nil
}
