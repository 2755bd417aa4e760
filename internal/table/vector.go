package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
)

// VectorFields are those of the struct that Spark ML stores a vector as. A reader
// names the struct itself, and gives the whole vector for its field "values" too,
// since in a sparse row that field alone is not a score for each class.
var VectorFields = []string{"type", "size", "indices", "values"}

// A Vector is one row of such a column. A null number is NaN.
type Vector struct {
	Type, Size      float64
	Indices, Values []float64
}

// The values of Vector.Type.
const (
	Sparse = 0
	Dense  = 1
)

// Len returns how many scores the vector has, or 0 if it is null or its size is refused.
func (v Vector) Len() int {
	switch {
	case v.Type == Dense && len(v.Values) <= MaxList:
		return len(v.Values)
	case v.Type == Sparse && isIndex(v.Size, MaxList+1):
		return int(v.Size)
	}
	return 0
}

func isIndex(v float64, size int) bool { return v >= 0 && v < float64(size) && v == math.Trunc(v) }

// Scores returns a score for each class, perhaps in buf. A null vector has none.
func (v Vector) Scores(buf *[]float64) ([]float64, error) {
	const cure = "write the column again, or as a list with vector_to_array"
	switch {
	case math.IsNaN(v.Type):
		return nil, nil
	case v.Type == Dense:
		return v.Values, nil
	case v.Type != Sparse:
		return nil, fmt.Errorf("the vector's type is %v, where Spark has 0 for sparse and 1 for dense; %s", v.Type, cure)
	case !isIndex(v.Size, MaxList+1):
		return nil, fmt.Errorf("the vector's size is %v, and the limit is %d; name a column with a score for each class", v.Size, MaxList)
	case len(v.Indices) != len(v.Values):
		return nil, fmt.Errorf("the vector has %d indices and %d values; %s", len(v.Indices), len(v.Values), cure)
	}
	*buf = column.Resize(*buf, v.Len())
	scores := *buf
	clear(scores)
	for i, index := range v.Indices {
		ascends := i == 0 || index > v.Indices[i-1]
		if !isIndex(index, len(scores)) || !ascends {
			return nil, fmt.Errorf("the vector's index %v is out of order, or not below its size %d; %s", index, len(scores), cure)
		}
		scores[int(index)] = v.Values[i]
	}
	return scores, nil
}

// AddVector is Add for a vector.
func (l *Lists) AddVector(v Vector) {
	scores, err := v.Scores(&l.dense)
	if err != nil && l.Uneven < 0 {
		l.Uneven = l.next
		l.Problem = err.Error()
	}
	l.Add(scores)
}

// vectorOf returns the vector that a name is a field of, and the field. has says which columns there are.
func vectorOf(has func(string) bool, name string) (vector, field string, ok bool) {
	at := strings.LastIndexByte(name, '.')
	if at < 0 {
		return "", "", false
	}
	vector = name[:at]
	field = name[at+1:]
	ok = slices.Contains(VectorFields, field) && has(vector) && has(vector+".type") && has(vector+".values")
	return vector, field, ok
}

// checkVectorField refuses for scores or labels a field that only says how a vector is stored.
func checkVectorField(names []string, name string, want Want) error {
	vector, field, ok := vectorOf(func(name string) bool { return slices.Contains(names, name) }, name)
	if ok && field != "values" && (want.Flag == "--pred" || want.Flag == "--label") {
		return fmt.Errorf("that field only says how Spark stores the vector %q; give %s %s", vector, want.Flag, vector)
	}
	return nil
}

// withoutVectorFields returns the names that an error may suggest.
func withoutVectorFields(names []string) []string {
	known := map[string]bool{}
	for _, name := range names {
		known[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, _, ok := vectorOf(func(name string) bool { return known[name] }, name)
		return ok
	})
}
