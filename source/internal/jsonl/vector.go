package jsonl

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

// isVector reports whether an object is a vector of Spark ML, which leaves out the fields that are null.
func isVector(object gjson.Result) bool {
	kind := object.Get("type")
	if kind.Type != gjson.Number || !object.Get("values").IsArray() {
		return false
	}
	if kind.Num != table.Dense && !object.Get("indices").Exists() {
		return false
	}
	ok := true
	object.ForEach(func(key, _ gjson.Result) bool {
		ok = slices.Contains(table.VectorFields, key.Str)
		return ok
	})
	return ok
}

func readVector(object gjson.Result) (v table.Vector, err error) {
	read := func(value gjson.Result) float64 {
		n, ok := number.Cell(cell(value).Text)
		if !ok {
			n = math.NaN()
			err = fmt.Errorf("the vector holds %s, which is not a number; correct it", suggest.Quote(cell(value).Text))
		}
		return n
	}
	v.Type = read(object.Get("type"))
	v.Size = read(object.Get("size"))
	for _, index := range object.Get("indices").Array() {
		v.Indices = append(v.Indices, read(index))
	}
	for _, value := range object.Get("values").Array() {
		v.Values = append(v.Values, read(value))
	}
	return v, err
}

// length returns how many cells a value fills.
func length(v gjson.Result) int {
	if !v.IsObject() {
		return len(v.Array())
	}
	vector, _ := readVector(v) // The row is refused in its turn.
	return vector.Len()
}

// fill gives a wanted key's cells its value, which is an object only if it is a vector.
func fill(cells []text.Cell, v gjson.Result) error {
	switch {
	case cells[0].Present:
		return errors.New("the key is given twice; remove one")
	case v.IsObject() && v.Get("type").Num != table.Dense:
		return fillSparse(cells, v)
	case v.IsObject():
		v = v.Get("values")
	case !v.IsArray() && len(cells) == 1:
		cells[0] = cell(v)
		return nil
	}
	list := v.Array()
	if len(list) > 0 && len(list) != len(cells) {
		return errors.New(table.UnevenList(len(list), len(cells)))
	}
	for i, element := range list {
		cells[i] = cell(element)
	}
	return nil
}

func fillSparse(cells []text.Cell, object gjson.Result) error {
	vector, err := readVector(object)
	if err != nil {
		return err
	}
	scores, err := vector.Scores(new([]float64))
	if err != nil {
		return err
	}
	if len(scores) > 0 && len(scores) != len(cells) {
		return errors.New(table.UnevenList(len(scores), len(cells)))
	}
	for i, score := range scores {
		cells[i] = text.Cell{Text: strconv.FormatFloat(score, 'g', -1, 64), Present: true}
	}
	return nil
}
