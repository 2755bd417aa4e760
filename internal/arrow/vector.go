package arrow

import (
	"cmp"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// isVector reports whether a struct is a vector of Spark ML.
func isVector(s *arrow.StructType) bool {
	lacks := func(name string) bool {
		_, ok := s.FieldIdx(name)
		return !ok
	}
	if slices.ContainsFunc(table.VectorFields, lacks) {
		return false
	}
	kind, _ := s.FieldByName("type")
	values, _ := s.FieldByName("values")
	_, isList := values.Type.(arrow.ListLikeType)
	return isList && (arrow.IsInteger(kind.Type.ID()) || arrow.IsFloating(kind.Type.ID()))
}

// vectors is a column of them, with its fields as numbers.
type vectors struct {
	array           *array.Struct
	types, sizes    []float64
	indices, values numberLists
}

func readVectors(s *array.Struct) (*vectors, error) {
	field := func(name string) arrow.Array {
		i, _ := s.DataType().(*arrow.StructType).FieldIdx(name)
		return s.Field(i)
	}
	types, typesErr := numbers(field("type"))
	sizes, sizesErr := numbers(field("size"))
	indices, indicesErr := readLists(field("indices"))
	values, valuesErr := readLists(field("values"))
	return &vectors{s, types, sizes, indices, values}, cmp.Or(typesErr, sizesErr, indicesErr, valuesErr)
}

func (v *vectors) at(row int) table.Vector {
	if v.array.IsNull(row) {
		return table.Vector{Type: math.NaN()}
	}
	return table.Vector{Type: v.types[row], Size: v.sizes[row], Indices: v.indices.at(row), Values: v.values.at(row)}
}

// vectorWidth returns the length of the first vector that has one, or 0.
func vectorWidth(s *array.Struct) int {
	for row := range s.Len() {
		if s.IsNull(row) {
			continue
		}
		one := array.NewSlice(s, int64(row), int64(row+1))
		v, err := readVectors(one.(*array.Struct))
		width := 0
		if err == nil { // Reading the row will say what is wrong.
			width = v.at(0).Len()
		}
		one.Release()
		if width > 0 {
			return width
		}
	}
	return 0
}

func numbers(a arrow.Array) ([]float64, error) {
	c, err := convert(a, table.Number)
	if err != nil {
		return nil, err
	}
	return table.Elements(c)
}

// numberLists is a column of lists, with their elements as numbers.
type numberLists struct {
	lists  array.ListLike // nil for a column of another type, whose rows are all empty
	first  int64          // the offset of values[0]
	values []float64
	kind   column.Kind
}

func readLists(a arrow.Array) (numberLists, error) {
	lists, ok := a.(array.ListLike)
	if !ok {
		return numberLists{}, nil
	}
	// Views need not lie in order.
	first := int64(lists.ListValues().Len())
	var last int64
	for row := range lists.Len() {
		from, to := lists.ValueOffsets(row)
		if from < to && lists.IsValid(row) {
			first = min(first, from)
			last = max(last, to)
		}
	}
	first = min(first, last)
	elements, err := convertSlice(lists.ListValues(), first, last, table.Number)
	if err != nil {
		return numberLists{}, err
	}
	values, err := table.Elements(elements)
	return numberLists{lists, first, values, elements.Kind}, err
}

func (l *numberLists) at(row int) []float64 {
	if l.lists == nil || l.lists.IsNull(row) {
		return nil
	}
	from, to := l.lists.ValueOffsets(row)
	if from == to {
		return nil
	}
	return l.values[from-l.first : to-l.first]
}
