package inspect

import (
	"io"

	"github.com/assay-eval/assay/internal/escape"
)

// Values prints a line for each row, and then where sequences and sub-sequences start.
func Values(w io.Writer, rows Rows, opt Options) error { return matrix(w, "values:\n", rows, opt) }

// Gradients is Values for a gradient matrix.
func Gradients(w io.Writer, rows Rows, opt Options) error {
	return matrix(w, "gradients:\n", rows, opt)
}

func matrix(w io.Writer, title string, rows Rows, opt Options) error {
	p := newPrinter(w, opt)
	p.keepStarts = true
	printRow := func(_, _ bool) error {
		p.print(title)
		title = ""
		for k, c := range p.values {
			text := "null"
			if !c.IsMissing(p.i) {
				text = escape.Terminal(c.Text(p.i))
			}
			if k > 0 {
				p.print(" ")
			}
			p.print(text)
		}
		p.print("\n")
		return nil
	}
	return p.walk(rows, printRow, func() error {
		p.print(title)
		return p.printStarts()
	})
}
