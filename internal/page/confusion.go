package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/phrase"
)

// mostInMatrix classes fit across a page. More get only their own figures.
const mostInMatrix = 16

// A confusion is a labelled matrix, and the figures of each class.
type confusion struct {
	Title   string
	Classes []string
	Rows    []matrixRow
	Figures grid
}

type matrixRow struct {
	Class string
	Cells []matrixCell
}

type matrixCell struct {
	Text  string
	Shade int // the percentage of its row
	Right bool
}

func (p *page) addConfusions() {
	for _, res := range p.overall {
		if !phrase.HasClassFigures(res) || len(p.Confusions) > p.most/64 {
			continue
		}
		c := confusion{Title: p.name(modelOf(res))}
		if res.Metric != "confusion" {
			c.Title += ", " + brief(res.Metric, 80)
		}
		c.Figures.Titles = []string{"Class", "Rows", "Precision", "Recall", "F1"}
		names, _ := phrase.DetailAs[[]string](res, "classes")
		if matrix, ok := phrase.DetailAs[[][]float64](res, "matrix"); ok {
			c.setMatrix(matrix, names)
		} else if res.Details["matrix"] == nil {
			c.setReport(res)
		} else {
			c.setLabels(res, names)
		}
		if n := len(c.Figures.Rows); n > p.most {
			c.Figures.Rows = c.Figures.Rows[:p.most]
			c.Figures.Note = fmt.Sprintf("%d more are left out; the JSON has all.", n-p.most)
		}
		p.Confusions = append(p.Confusions, c)
	}
}

func className(names []string, class int) string { return brief(phrase.ClassName(names, class), 40) }

func (c *confusion) setMatrix(matrix [][]float64, names []string) {
	actual, predicted := make([]float64, len(matrix)), make([]float64, len(matrix))
	for is, row := range matrix {
		if len(row) != len(matrix) {
			return
		}
		for as, weight := range row {
			actual[is] += weight
			predicted[as] += weight
		}
	}
	c.Figures.Titles = append(c.Figures.Titles, "Most often taken for")
	for is, row := range matrix {
		mistakes := slices.Clone(row)
		mistakes[is] = 0
		mistaken := ""
		if most := slices.Max(mistakes); most > 0 {
			mistaken = className(names, slices.Index(mistakes, most))
		}
		c.Figures.Rows = append(c.Figures.Rows, append(figuresOf(className(names, is), row[is], actual[is], predicted[is]), mistaken))
		if len(matrix) <= mostInMatrix {
			c.addRow(className(names, is), row, is, actual[is])
		}
	}
}

func (c *confusion) addRow(name string, weights []float64, right int, total float64) {
	row := matrixRow{Class: name}
	for as, weight := range weights {
		row.Cells = append(row.Cells, matrixCell{phrase.Weight(weight), int(100 * weight / cmp.Or(total, 1)), as == right})
	}
	c.Classes = append(c.Classes, name)
	c.Rows = append(c.Rows, row)
}

func (c *confusion) setReport(res assay.Result) {
	c.Figures.Titles = []string{"Class", "Precision", "Recall", "F1", "Rows"}
	if lines := phrase.ClassTable(res); lines != nil {
		c.Figures.Rows = lines[1:]
	}
}

// setLabels takes a multi-label target, which has a matrix of two classes for each label.
func (c *confusion) setLabels(res assay.Result, names []string) {
	matrices, _ := phrase.DetailAs[[][2][2]float64](res, "matrix")
	c.Figures.Titles[0] = "Label"
	c.Figures.Titles = append(c.Figures.Titles, "Missed", "False alarms")
	for label, m := range matrices {
		hits, missed, alarms := m[1][1], m[1][0], m[0][1]
		row := figuresOf(className(names, label), hits, hits+missed, hits+alarms)
		c.Figures.Rows = append(c.Figures.Rows, append(row, phrase.Weight(missed), phrase.Weight(alarms)))
	}
}

func figuresOf(name string, hits, actual, predicted float64) []string {
	return []string{name, phrase.Weight(actual), shareText(hits, predicted), shareText(hits, actual), shareText(2*hits, actual+predicted)}
}

func shareText(part, whole float64) string {
	if whole == 0 {
		return "undefined"
	}
	return fmt.Sprintf("%.3f", part/whole)
}
