package phrase

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
)

// DetailAs reads a detail that is a list, which has other types once it has been JSON.
func DetailAs[T any](res assay.Result, key string) (value T, ok bool) {
	value, ok = res.Details[key].(T)
	if ok || res.Details[key] == nil {
		return value, ok
	}
	text, err := json.Marshal(res.Details[key])
	ok = err == nil && json.Unmarshal(text, &value) == nil
	return value, ok
}

// widestMatrix classes fit across a wide terminal.
const widestMatrix = 32

var rateNames = []string{"precision", "recall", "f1"}

// HasClassFigures reports whether a result has any. It goes by the shape too, since a custom metric may have a number of such a name.
func HasClassFigures(res assay.Result) bool {
	isList := func(key string) bool { return reflect.ValueOf(res.Details[key]).Kind() == reflect.Slice }
	return isList("support") || isList("matrix")
}

// ClassTable returns the cells of a result's figures by class, under their titles, or nil if it has none.
func ClassTable(res assay.Result) [][]string {
	if !HasClassFigures(res) {
		return nil
	}
	names, _ := DetailAs[[]string](res, "classes")
	if support, ok := DetailAs[[]float64](res, "support"); ok {
		return reportTable(res, support, names)
	}
	if matrix, ok := DetailAs[[][]float64](res, "matrix"); ok {
		return matrixTable(matrix, names)
	}
	matrices, ok := DetailAs[[][2][2]float64](res, "matrix")
	if !ok {
		return nil
	}
	lines := [][]string{{"label", "true positives", "false positives", "false negatives", "true negatives"}}
	for label, m := range matrices {
		lines = append(lines, []string{ClassName(names, label), Weight(m[1][1]), Weight(m[0][1]), Weight(m[1][0]), Weight(m[0][0])})
	}
	return lines
}

func reportTable(res assay.Result, support []float64, names []string) [][]string {
	lines := [][]string{slices.Concat([]string{"class"}, rateNames, []string{"support"})}
	var rates [][]float64
	for _, name := range rateNames {
		list, _ := DetailAs[[]float64](res, name)
		if len(list) != len(support) {
			return nil
		}
		rates = append(rates, list)
	}
	total := 0.0
	for class, weight := range support {
		lines = append(lines, []string{ClassName(names, class), Number(rates[0][class]), Number(rates[1][class]), Number(rates[2][class]), Weight(weight)})
		total += weight
	}
	for _, average := range []string{"macro", "weighted"} {
		line := []string{average + " mean"}
		for _, name := range rateNames {
			line = append(line, Figure(res, average+"_"+name, Number))
		}
		lines = append(lines, append(line, Weight(total)))
	}
	return lines
}

func matrixTable(matrix [][]float64, names []string) [][]string {
	if len(matrix) > widestMatrix {
		return [][]string{{fmt.Sprintf("a matrix of %d classes is too wide to print; --format json has it, and classification_report sums it up", len(matrix))}}
	}
	lines := [][]string{{`true \ predicted`}}
	for class, row := range matrix {
		lines[0] = append(lines[0], ClassName(names, class))
		line := []string{ClassName(names, class)}
		for _, weight := range row {
			line = append(line, Weight(weight))
		}
		lines = append(lines, line)
	}
	return lines
}

// inClassTable reports whether ClassTable shows a detail.
func inClassTable(key string) bool {
	rate := strings.TrimPrefix(strings.TrimPrefix(key, "macro_"), "weighted_")
	return slices.Contains(rateNames, rate) || key == "classes" || key == "support" || key == "matrix"
}

// ClassName returns that of a class, or else its number.
func ClassName(names []string, class int) string {
	if class < len(names) {
		return names[class]
	}
	return strconv.Itoa(class)
}

// Weight writes one as a count if it is whole.
func Weight(weight float64) string {
	if weight == math.Trunc(weight) && weight < 1e15 {
		return Count(int64(weight))
	}
	return Short(weight)
}
