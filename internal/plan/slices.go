package plan

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
)

// MaxSlices is the most values that Config.By may have.
const MaxSlices = 100_000

// distinct numbers the values of c from 0, and returns each row's number and each
// number's text, which is "" for a missing value. The texts may lie in c's memory.
func (w *Worker) distinct(c column.Column) (keys []uint32, texts []string) {
	keys = column.Take[uint32](&w.work.Scratch, c.Len())
	byText := map[string]uint32{}
	keyOf := func(text string) uint32 {
		key, ok := byText[text]
		if !ok {
			key, texts = uint32(len(texts)), append(texts, text)
			byText[text] = key
		}
		return key
	}
	if c.Kind == column.String {
		for i, text := range column.As[string](c) {
			if c.IsMissing(i) {
				text = ""
			}
			keys[i] = keyOf(text)
		}
		return keys, texts
	}
	bits := c
	if c.Kind.Width() != 8 {
		bits = column.Of(w.widen(c))
	}
	byBits := map[uint64]uint32{} // spares formatting each row
	for i, b := range column.As[uint64](bits) {
		key, ok := byBits[b]
		switch {
		case c.IsMissing(i) || !ok && math.IsNaN(c.Float(i)):
			key = keyOf("")
		case !ok:
			key = keyOf(c.Text(i))
			byBits[b] = key
		}
		keys[i] = key
	}
	return keys, texts
}

// slice returns the states of one value of Config.By.
func (p *Plan) slice(s *Set, value string) *Set {
	slice, ok := s.slices[value]
	if !ok {
		if s.slices == nil {
			s.slices = map[string]*Set{}
		}
		slice = p.NewSet()
		s.slices[strings.Clone(value)] = slice
	}
	return slice
}

// inOrder sorts values as people expect: numbers in order, then texts.
func inOrder(values iter.Seq[string]) []string {
	type entry struct {
		number float64
		text   string
	}
	var entries []entry
	for text := range values {
		v, ok := number.Parse(text)
		if !ok {
			v = math.Inf(1)
		}
		entries = append(entries, entry{v, text})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if c := cmp.Compare(a.number, b.number); c != 0 {
			return c
		}
		return strings.Compare(a.text, b.text)
	})
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = e.text
	}
	return texts
}
