package join

import (
	"encoding/binary"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/suggest"
)

// compoundKeys is the keys of one column, or of several together.
type compoundKeys struct {
	numbers []uint64
	parts   []keys
}

func compoundOf(columns []column.Column, s *column.Scratch) compoundKeys {
	var k compoundKeys
	for _, c := range columns {
		k.parts = append(k.parts, keysOf(c, s))
	}
	k.numbers = k.parts[0].numbers
	if len(k.parts) == 1 {
		return k
	}
	k.numbers = append(column.Take[uint64](s, len(k.numbers))[:0], k.numbers...)
	for _, part := range k.parts[1:] {
		for i, number := range part.numbers {
			k.numbers[i] = groupid.Mix(k.numbers[i]) + number
		}
	}
	return k
}

// appendText adds what tells a row's key from others of its number. Of several parts, each has its number and its text's length first.
func (k compoundKeys) appendText(dst []byte, i int) []byte {
	if len(k.parts) == 1 {
		return append(dst, k.parts[0].text(i)...)
	}
	for _, part := range k.parts {
		text := part.text(i)
		dst = binary.LittleEndian.AppendUint64(dst, part.numbers[i])
		dst = binary.AppendUvarint(dst, uint64(len(text)))
		dst = append(dst, text...)
	}
	return dst
}

// quoteCompound undoes appendText, for a message.
func quoteCompound(number uint64, text []byte, parts int) string {
	if parts == 1 {
		return suggest.Quote(spellKey(number, string(text)))
	}
	var quoted []string
	for len(text) > 0 {
		length, n := binary.Uvarint(text[8:])
		own := text[8+n:][:length]
		quoted = append(quoted, suggest.Quote(spellKey(binary.LittleEndian.Uint64(text), string(own))))
		text = text[8+n+len(own):]
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}
