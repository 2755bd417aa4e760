package plan

import (
	"math"
	"slices"
	"sort"
	"strings"
	"time"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// A numbering gives each row the number of its text, from 0 in the order first seen.
type numbering struct {
	keys  []uint32
	texts []string
}

// findSlices numbers each row's slice under each slicing. The columns are then of no more use.
func (w *Worker) findSlices() {
	p := w.plan
	columns := w.rows.Columns[FirstBy:][:len(w.plan.ByColumns)]
	for i, slicing := range p.By {
		var all numbering
		var values [][]string // of each of all's numbers
		for k, f := range slicing {
			own := w.facet(f, columns[slices.Index(p.ByColumns, f.Column)])
			if k == 0 {
				all = own
				values = slices.Collect(slices.Chunk(own.texts, 1))
				continue
			}
			pairs := column.Take[uint64](&w.work.Scratch, len(own.keys))
			before := values
			for row, key := range own.keys {
				pairs[row] = uint64(all.keys[row])<<32 | uint64(key)
			}
			values = nil
			numberWords(all.keys, pairs, func(row int) uint32 {
				values = append(values, append(slices.Clip(before[pairs[row]>>32]), own.texts[uint32(pairs[row])]))
				return uint32(len(values) - 1)
			})
		}
		all.texts = make([]string, 0, len(values))
		for row := 0; len(all.texts) < len(values); row++ {
			if key := int(all.keys[row]); key == len(all.texts) {
				all.texts = append(all.texts, p.sliceKey(i, values[key]))
				w.verdict.Slices = append(w.verdict.Slices, Sighting{all.texts[key], w.given(row)})
			}
		}
		w.slices = append(w.slices, all)
	}
	clear(columns)
}

func (w *Worker) facet(f Facet, c column.Column) numbering {
	switch {
	case f.period != nil:
		stretches := w.stretchesOfTime(c, f.period.seconds)
		return w.distinct(column.Of(stretches), func(row int) string {
			return f.period.name(time.Unix(int64(stretches[row])*f.period.seconds, 0).UTC())
		})
	case f.bounds != nil:
		buckets := w.buckets(c, f.bounds)
		return w.distinct(column.Of(buckets), func(row int) string { return f.names[int(buckets[row])] })
	}
	return w.distinct(c, c.Text)
}

// buckets returns the number of each row's bucket, or NaN if it has no value.
func (w *Worker) buckets(c column.Column, bounds []float64) []float64 {
	buckets := column.Take[float64](&w.work.Scratch, c.Len())
	if c.Kind != column.String {
		c.Widen(buckets)
	}
	if c.Kind == column.Float32 { // so that a value typed as a bound is on it
		bounds = slices.Clone(bounds)
		for i, v := range bounds {
			bounds[i] = float64(float32(v))
		}
	}
	for i, v := range buckets {
		buckets[i] = math.NaN()
		if c.IsMissing(i) {
			continue
		}
		ok := true
		if c.Kind == column.String {
			v, ok = number.Cell(c.Text(i))
		}
		if !ok {
			w.refuse(c, i, "%s is not a number, which buckets need; correct it, or slice by the column as it is", suggest.Quote(c.Text(i)))
		} else if !math.IsNaN(v) {
			buckets[i] = float64(sort.Search(len(bounds), func(k int) bool { return v < bounds[k] }))
		}
	}
	return buckets
}

// stretchesOfTime returns how many whole stretches of some seconds lie between 1970 and each row, or NaN if it has no value.
func (w *Worker) stretchesOfTime(c column.Column, seconds int64) []float64 {
	stretches := column.Take[float64](&w.work.Scratch, c.Len())
	if c.Kind != column.String {
		c.Widen(stretches)
	}
	for i, v := range stretches {
		switch {
		case c.IsMissing(i):
			v = math.NaN()
		case c.Kind == column.String || math.Abs(v) >= number.MaxSeconds:
			v = w.unixTime(c, i)
		}
		stretches[i] = math.Floor(v / float64(seconds))
	}
	return stretches
}

// unixTime returns a row's time in whole seconds, or NaN if it has none.
func (w *Worker) unixTime(c column.Column, i int) float64 {
	if t, ok := number.TimeAt(c, i); ok {
		return float64(t.Unix())
	}
	v, ok := number.Cell(c.Text(i))
	if !ok || !math.IsNaN(v) {
		w.refuse(c, i, "%s is not a time; %s", suggest.Quote(c.Text(i)), number.TimeCure)
	}
	return math.NaN()
}

// distinct numbers the values of c. A missing one has the text "". The texts may lie in c's memory.
func (w *Worker) distinct(c column.Column, textOf func(row int) string) (n numbering) {
	n.keys = column.Take[uint32](&w.work.Scratch, c.Len())
	byText := map[string]uint32{}
	keyOf := func(text string) uint32 {
		key, ok := byText[text]
		if !ok {
			key = uint32(len(n.texts))
			n.texts = append(n.texts, text)
			byText[text] = key
		}
		return key
	}
	switch {
	case c.Missing != nil:
		for i := range n.keys {
			if c.Missing[i] || c.Kind != column.String && math.IsNaN(c.Float(i)) {
				n.keys[i] = keyOf("")
			} else {
				n.keys[i] = keyOf(textOf(i))
			}
		}
	case c.Kind == column.String:
		numberTexts(n.keys, column.As[string](c), keyOf)
	default:
		bits := c
		if c.Kind.Width() != 8 {
			bits = column.Of(w.widen(c))
		}
		numberWords(n.keys, column.As[uint64](bits), func(row int) uint32 {
			if math.IsNaN(c.Float(row)) {
				return keyOf("")
			}
			return keyOf(textOf(row))
		})
	}
	return n
}

// A column to slice by has few values, so these two look in a small cache before any map.

func numberTexts(keys []uint32, texts []string, keyOf func(string) uint32) {
	var recent [512]struct {
		text      string
		mark, key uint32
	}
	for i, text := range texts[:len(keys)] {
		n := len(text)
		if n == 0 {
			keys[i] = keyOf("")
			continue
		}
		// The mark is all of a short text, and a dictionary's texts are shared, so few are compared in full.
		mark := uint32(text[0]) | uint32(text[n/2])<<8 | uint32(text[n-1])<<16 | uint32(n)<<24
		r := &recent[mark*0x9e3779b1>>23]
		if r.mark != mark || len(r.text) != n || n > 3 && unsafe.StringData(r.text) != unsafe.StringData(text) && r.text != text {
			r.text, r.mark, r.key = text, mark, keyOf(text)
		}
		keys[i] = r.key
	}
}

// numberWords asks keyOf once for each distinct word.
func numberWords(keys []uint32, words []uint64, keyOf func(row int) uint32) {
	var recent [512]struct {
		word uint64
		key  uint32 // plus 1
	}
	known := map[uint64]uint32{}
	for i, word := range words[:len(keys)] {
		r := &recent[kernel.Hash(word)>>55]
		if r.word != word || r.key == 0 {
			r.word, r.key = word, known[word]
			if r.key == 0 {
				r.key = keyOf(i) + 1
				known[word] = r.key
			}
		}
		keys[i] = r.key - 1
	}
}

// slice returns the states of one slice.
func (p *Plan) slice(s *Set, key string) *Set {
	slice, ok := s.slices[key]
	if !ok {
		if s.slices == nil {
			s.slices = map[string]*Set{}
		}
		slice = p.NewSet()
		s.slices[strings.Clone(key)] = slice
	}
	return slice
}
