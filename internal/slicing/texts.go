package slicing

import "strings"

// A textTable remembers a number for each text. It holds copies, since a column's texts may lie in a caller's memory.
type textTable struct {
	all    map[string]numberedText
	recent [512]numberedText // Most columns have few values, and the map takes several times as long.
}

type numberedText struct {
	text   string
	stored uint32 // its number plus 1
}

func (t *textTable) reset() {
	clear(t.all)
	clear(t.recent[:])
}

func (t *textTable) recentSlot(text string) *numberedText {
	n := len(text)
	if n == 0 {
		return &t.recent[0]
	}
	mark := uint32(text[0]) | uint32(text[n/2])<<8 | uint32(text[n-1])<<16 | uint32(n)<<24
	return &t.recent[mark*0x9e3779b1>>23]
}

// number asks numberOf only for a text that is new, and gives it the copy. It reports false if numberOf does.
func (t *textTable) number(text string, numberOf func(string) (uint32, bool)) (uint32, bool) {
	slot := t.recentSlot(text)
	if slot.stored != 0 && slot.text == text {
		return slot.stored - 1, true
	}
	known, ok := t.all[text]
	if !ok {
		known.text = strings.Clone(text)
		number, fits := numberOf(known.text)
		if !fits {
			return 0, false
		}
		known.stored = number + 1
		if t.all == nil {
			t.all = map[string]numberedText{}
		}
		t.all[known.text] = known
	}
	*slot = known
	return known.stored - 1, true
}
