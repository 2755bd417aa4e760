// Package distinct numbers the distinct values of a column.
package distinct

import (
	"math"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// A Numbering gives each row the number of its text, from 0 in the order first seen.
type Numbering struct {
	Keys  []uint32
	Texts []string
}

// Values numbers the values of c. A missing one has the text "". The texts may lie in c's memory.
func Values(c column.Column, s *column.Scratch) (n Numbering) {
	n.Keys = column.Take[uint32](s, c.Len())
	byText := map[string]uint32{}
	keyOf := func(text string) uint32 {
		key, ok := byText[text]
		if !ok {
			key = uint32(len(n.Texts))
			n.Texts = append(n.Texts, text)
			byText[text] = key
		}
		return key
	}
	keyOfRow := func(row int) uint32 {
		if c.IsMissing(row) || c.Kind != column.String && math.IsNaN(c.Float(row)) {
			return keyOf("")
		}
		return keyOf(c.Text(row))
	}
	switch {
	case c.Missing != nil:
		for row := range n.Keys {
			n.Keys[row] = keyOfRow(row)
		}
	case c.Kind == column.String:
		numberTexts(n.Keys, column.As[string](c), keyOf)
	case c.Kind.Width() == 8:
		numberWords(n.Keys, column.As[uint64](c), keyOfRow)
	default:
		numberWords(n.Keys, column.As[uint64](column.Of(s.Widen(c))), keyOfRow)
	}
	return n
}

// Such columns have few values, so these two look in a small cache before any map.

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
