package parquet

import (
	"math"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// withVectors gives the values of each Spark ML vector its other fields, and lists them once more under the vector's name.
func withVectors(leaves []leaf) []leaf {
	byName := map[string]leaf{}
	for _, l := range leaves {
		byName[l.name] = l
	}
	var all []leaf
	for _, l := range leaves {
		name, isValues := strings.CutSuffix(l.name, ".values")
		kind, hasType := byName[name+".type"]
		size, hasSize := byName[name+".size"]
		indices, hasIndices := byName[name+".indices"]
		hasFields := isValues && hasType && hasSize && hasIndices
		oneList := l.maxRep == 1 && kind.maxRep == 0 && size.maxRep == 0
		if hasFields && oneList && kind.Type.V != format.ByteArray {
			l.vectorFields = []leaf{kind, size, indices}
			vector := l
			vector.name = name
			all = append(all, vector)
		}
		all = append(all, l)
	}
	return all
}

// readVectors gives add the next n vectors.
func (c *cursor) readVectors(n int, s *column.Scratch, add func(table.Vector)) error {
	defer s.Rewind(s.Used())
	types, err := c.fields[0].readNumbers(n, s)
	if err != nil {
		return err
	}
	sizes, err := c.fields[1].readNumbers(n, s)
	if err != nil {
		return err
	}
	indices := c.fields[2]
	for row := range n {
		v := table.Vector{Type: types[row], Size: sizes[row]}
		if err := c.readLists(1, s, func(list []float64) { v.Values = list }); err != nil {
			return err
		}
		if indices.maxRep > 0 { // A field that is always null may have lost its type.
			if err := indices.readLists(1, s, func(list []float64) { v.Indices = list }); err != nil {
				return err
			}
		}
		if isEmpty(v.Indices) && isEmpty(v.Values) {
			v.Indices, v.Values = nil, nil
		}
		add(v)
	}
	return nil
}

// isEmpty reports whether a list is what readLists gives for a null or empty one.
func isEmpty(list []float64) bool { return len(list) == 0 || len(list) == 1 && math.IsNaN(list[0]) }

func (c *cursor) readNumbers(n int, s *column.Scratch) ([]float64, error) {
	values, err := c.read(n, s)
	if err != nil {
		return nil, err
	}
	return table.Elements(values)
}
