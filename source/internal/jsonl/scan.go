package jsonl

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/assay-eval/assay/source/internal/text"
)

// A scanner checks a line and finds its wanted values in one pass. It gives up on all that is rare, such as an escape
// in a key or a wanted value, a vector, NaN or a mistake, and the line is then read by parse and walk, which define the result.
//
// Each method takes the offset where something starts, and returns that after it, or giveUp.
type scanner struct {
	*reader
	line  string
	cells []text.Cell
}

const giveUp = -1

// scan reports whether it has filled in the cells.
func (r *reader) scan(line string, cells []text.Cell) bool {
	s := scanner{r, line, cells}
	i := s.space(0)
	if s.at(i) != '{' {
		return false
	}
	i = s.object(i, "", true, 0)
	return i != giveUp && s.space(i) == len(line)
}

// at returns 0 past the end, and for giveUp.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.line)) {
		return s.line[i]
	}
	return 0
}

func (s *scanner) space(i int) int {
	const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\n'
	for uint(i) < uint(len(s.line)) && s.line[i] <= ' ' && spaces>>s.line[i]&1 != 0 {
		i++
	}
	return i
}

// object takes the wanted values if entered is set. prefix is its path and a dot, or "" for the line's own.
func (s *scanner) object(i int, prefix string, entered bool, depth int) int {
	i = s.space(i + 1)
	if s.at(i) == '}' {
		return i + 1
	}
	for s.at(i) == '"' {
		end := s.plainText(i + 1)
		if s.at(end) != '"' {
			return giveUp
		}
		key := s.line[i+1 : end]
		i = s.space(end + 1)
		if s.at(i) != ':' {
			return giveUp
		}
		i = s.space(i + 1)
		if entered {
			i = s.member(i, prefix, key, depth)
		} else {
			i = s.value(i, depth)
		}
		i = s.space(i)
		if s.at(i) == '}' {
			return i + 1
		}
		if s.at(i) != ',' {
			return giveUp
		}
		i = s.space(i + 1)
	}
	return giveUp
}

// member takes the value of a key, if it is wanted.
func (s *scanner) member(i int, prefix, key string, depth int) int {
	if depth > 0 && key == "type" { // The object may be a vector.
		return giveUp
	}
	if s.at(i) == '{' {
		return s.inner(i, prefix, key, depth)
	}
	end := s.value(i, depth)
	for k, wanted := range s.keys {
		isWanted := len(wanted) == len(prefix)+len(key) && wanted[len(prefix):] == key && wanted[:len(prefix)] == prefix
		if isWanted && (end == giveUp || !s.fill(s.cells[s.starts[k]:][:s.widths[k]], i, end)) {
			return giveUp
		}
	}
	return end
}

// inner is member for an object, which is entered if a wanted key lies in it.
func (s *scanner) inner(i int, prefix, key string, depth int) int {
	if depth >= maxNesting {
		return giveUp
	}
	path := ""
	for _, wanted := range s.keys {
		rest, inPrefix := strings.CutPrefix(wanted, prefix)
		rest, inKey := strings.CutPrefix(rest, key)
		switch {
		case !inPrefix || !inKey:
		case rest == "":
			return giveUp
		case rest[0] == '.':
			path = wanted[:len(prefix)+len(key)+1]
		}
	}
	return s.object(i, path, path != "", depth+1)
}

// fill gives a key's cells the value at [from, to), which has been checked.
func (s *scanner) fill(cells []text.Cell, from, to int) bool {
	if cells[0].Present {
		return false
	}
	if s.line[from] != '[' {
		return len(cells) == 1 && s.fillOne(&cells[0], from, to)
	}
	for k := range cells {
		from = s.space(from + 1)
		to = s.scalar(from)
		if to == giveUp || !s.fillOne(&cells[k], from, to) {
			return false
		}
		from = s.space(to)
		if isLast := k == len(cells)-1; isLast != (s.at(from) == ']') {
			return false
		}
	}
	return true
}

func (s *scanner) fillOne(cell *text.Cell, from, to int) bool {
	switch s.line[from] {
	case 'n':
		*cell = text.Cell{}
	case '"':
		*cell = text.Cell{Text: s.line[from+1 : to-1], Present: true}
		return strings.IndexByte(cell.Text, '\\') < 0
	default:
		*cell = text.Cell{Text: s.line[from:to], Present: true}
	}
	return true
}

// value checks one of any kind.
func (s *scanner) value(i, depth int) int {
	c := s.at(i)
	switch {
	case c != '{' && c != '[':
		return s.scalar(i)
	case depth >= maxNesting:
		return giveUp
	case c == '{':
		return s.object(i, "", false, depth+1)
	}
	i = s.space(i + 1)
	if s.at(i) == ']' {
		return i + 1
	}
	for {
		i = s.space(s.value(i, depth+1))
		if s.at(i) == ']' {
			return i + 1
		}
		if s.at(i) != ',' {
			return giveUp
		}
		i = s.space(i + 1)
	}
}

func (s *scanner) scalar(i int) int {
	switch s.at(i) {
	case '"':
		return s.text(i)
	case 't':
		return s.word(i, "true")
	case 'f':
		return s.word(i, "false")
	case 'n':
		return s.word(i, "null")
	}
	return s.number(i)
}

func (s *scanner) word(i int, word string) int {
	if !strings.HasPrefix(s.line[i:], word) {
		return giveUp
	}
	return i + len(word)
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	end := s.digits(i)
	if s.at(i) == '0' && end > i+1 {
		return giveUp
	}
	if s.at(end) == '.' {
		end = s.digits(end + 1)
	}
	if s.at(end)|0x20 != 'e' {
		return end
	}
	if sign := s.at(end + 1); sign == '+' || sign == '-' {
		end++
	}
	return s.digits(end + 1)
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// eight returns that many bytes from an offset, with zeros past the end.
func (s *scanner) eight(i int) uint64 {
	all := unsafe.Slice(unsafe.StringData(s.line), len(s.line))
	if i+8 <= len(all) {
		return binary.LittleEndian.Uint64(all[i:])
	}
	if len(all) >= 8 {
		return binary.LittleEndian.Uint64(all[len(all)-8:]) >> uint(8*(i+8-len(all)))
	}
	var short [8]byte
	copy(short[:], all[i:])
	return binary.LittleEndian.Uint64(short[:])
}

// digits passes one or more, eight at a time.
func (s *scanner) digits(from int) int {
	for i := from; ; i += 8 {
		w := s.eight(i) ^ '0'*eachByte
		others := (w | (w + 0x76*eachByte)) & highBits
		if others == 0 {
			continue
		}
		if end := i + bits.TrailingZeros64(others)/8; end > from {
			return end
		}
		return giveUp
	}
}

// plainText passes all but quotes, backslashes and control characters, eight bytes at a time.
// A subtraction borrows from a byte's high bit only at or after one of those, so the first mark is right.
func (s *scanner) plainText(i int) int {
	for ; ; i += 8 {
		w := s.eight(i)
		marks := ((w - ' '*eachByte) | ((w ^ '"'*eachByte) - eachByte) | ((w ^ '\\'*eachByte) - eachByte)) &^ w & highBits
		if marks != 0 {
			return i + bits.TrailingZeros64(marks)/8
		}
	}
}

func (s *scanner) text(i int) int {
	for i++; i != giveUp; i = s.escape(i) {
		i = s.plainText(i)
		if s.at(i) == '"' {
			return i + 1
		}
	}
	return giveUp
}

func (s *scanner) escape(i int) int {
	kind := s.at(i + 1)
	switch {
	case s.at(i) != '\\':
		return giveUp
	case strings.IndexByte(`"\/bfnrt`, kind) >= 0:
		return i + 2
	case kind == 'u' && i+6 <= len(s.line) && strings.Trim(s.line[i+2:i+6], "0123456789abcdefABCDEF") == "":
		return i + 6
	}
	return giveUp
}
