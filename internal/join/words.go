package join

import (
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// words numbers the names of classes, so that a payload has a fixed size. Many goroutines may use it.
type words struct {
	mu      sync.Mutex
	numbers map[string]uint64
	texts   []string
}

// numberer returns a function for one batch, which takes the lock once for each word.
func (w *words) numberer() func(string) uint64 {
	seen := map[string]uint64{}
	return func(text string) uint64 {
		n, ok := seen[text]
		if !ok {
			n = w.number(text)
			seen[text] = n
		}
		return n
	}
}

func (w *words) number(text string) uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if n, ok := w.numbers[text]; ok {
		return n
	}
	if w.numbers == nil {
		w.numbers = map[string]uint64{}
	}
	text = strings.Clone(text)
	w.numbers[text] = uint64(len(w.texts))
	w.texts = append(w.texts, text)
	return w.numbers[text]
}

func (w *words) all() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.texts
}

// classes returns the number of each row's text. A missing one is "".
func (w *words) classes(c column.Column, s *column.Scratch) []float64 {
	number := w.numberer()
	numbers := column.Take[float64](s, c.Len())
	for i := range numbers {
		numbers[i] = float64(number(textAt(c, i)))
	}
	return numbers
}

// spellClasses undoes classes.
func (w *words) spellClasses(c column.Column, s *column.Scratch) column.Column {
	all := w.all()
	texts := column.Take[string](s, c.Len())
	for i, n := range column.As[float64](c) {
		texts[i] = all[int(n)]
	}
	return column.Of(texts)
}

// wordLabel marks a label that is no number. With a word's number it is a NaN that no number has.
const wordLabel = 0xfffc << 48

// labels gives one value to the spellings of each label: the bits of its number, or else its word.
func (w *words) labels(c column.Column, s *column.Scratch) []uint64 {
	values := column.Take[float64](s, c.Len())
	bits := column.As[uint64](column.Of(values))
	numeric := !c.Kind.IsText()
	if numeric {
		c.Widen(values)
	}
	number := w.numberer()
	for i, v := range values {
		if numeric && math.Abs(v) < 1<<53 && !c.IsMissing(i) {
			continue
		}
		v, ok := table.FloatAt(c, i)
		switch {
		case !ok:
			bits[i] = wordLabel | number(strings.TrimSpace(c.Text(i)))
		case math.IsNaN(v):
			values[i] = math.NaN()
		default:
			values[i] = v
		}
	}
	return bits
}

func (w *words) spellLabel(bits uint64) string {
	if bits >= wordLabel {
		return w.all()[bits-wordLabel]
	}
	return fmt.Sprint(math.Float64frombits(bits))
}
