package slicing

import (
	"math/bits"

	"github.com/assay-eval/assay/internal/kernel"
)

// A wordTable remembers a number for each word. Small words index an array, and the others are hashed.
// It stores each number plus 1, so that 0 is a word that it has not met.
type wordTable struct {
	direct []uint32
	slots  []wordSlot // with linear probing
	hashed int
}

type wordSlot struct {
	word   uint64
	stored uint32
}

// directWords bounds the array at 4 MiB.
const directWords = 1 << 20

func (t *wordTable) reset() {
	clear(t.direct)
	clear(t.slots)
	t.hashed = 0
}

// slot returns the one that has a word, or the empty one where it belongs.
func (t *wordTable) slot(word uint64) *wordSlot {
	mask := uint64(len(t.slots) - 1)
	for i := kernel.Hash(word) >> 32; ; i++ {
		s := &t.slots[i&mask]
		if s.word == word || s.stored == 0 {
			return s
		}
	}
}

// place returns where the number of a word is stored, and makes room for it.
func (t *wordTable) place(word uint64) *uint32 {
	if word < directWords {
		if word >= uint64(len(t.direct)) {
			t.direct = append(t.direct, make([]uint32, 1<<bits.Len64(word)-len(t.direct))...)
		}
		return &t.direct[word]
	}
	if 2*t.hashed >= len(t.slots) {
		t.grow()
	}
	s := t.slot(word)
	if s.stored == 0 {
		s.word = word
		t.hashed++
	}
	return &s.stored
}

func (t *wordTable) grow() {
	old := t.slots
	t.slots = make([]wordSlot, max(2*len(old), 256))
	for _, s := range old {
		if s.stored != 0 {
			*t.slot(s.word) = s
		}
	}
}

// A numberFunc numbers the value of a row that has not been met before, or says what is wrong with it.
type numberFunc func(row int) (uint32, *BadValue)

// numberWords sets each row's number, and asks numberOf once for each word.
func numberWords[W uint8 | uint16 | uint32 | uint64](t *wordTable, numbers []uint32, words []W, numberOf numberFunc) *BadValue {
	for row := 0; ; row++ {
		row += knownWords(t, numbers[row:], words[row:])
		if row == len(words) {
			return nil
		}
		number, bad := numberOf(row)
		if bad != nil {
			return bad
		}
		*t.place(uint64(words[row])) = number + 1
		numbers[row] = number
	}
}

// knownWords numbers the rows up to the first whose word is new, and returns how many those are.
func knownWords[W uint8 | uint16 | uint32 | uint64](t *wordTable, numbers []uint32, words []W) int {
	direct := t.direct
	numbers = numbers[:len(words)]
	for row, word := range words {
		var stored uint32
		if uint64(word) < uint64(len(direct)) {
			stored = direct[word]
		} else if t.hashed > 0 {
			stored = t.slot(uint64(word)).stored
		}
		if stored == 0 {
			return row
		}
		numbers[row] = stored - 1
	}
	return len(words)
}
