package runs

import "github.com/assay-eval/assay/internal/column"

// Lone returns n rows of any content in memory of their own, with huge pages if they are many.
func Lone(k column.Kind, n int) column.Column {
	size := n * k.Width()
	if size < 2*hugePage {
		return new(column.Scratch).Column(k, n)
	}
	return column.Over(k, hugeSlab(size)[:size])
}
