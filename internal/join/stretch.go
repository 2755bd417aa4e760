package join

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
)

// A run and its judgements go to their cells as stretches: adjacent rows of one query. Most
// files list a query's rows together, and then cost one hash and one record for hundreds of rows.
//
// A stretch's body is texts, each after its length: the query's id; in a run, its two
// best scores and its queryColumns; and the id of each document, in judgements after its grade.

// stretchBytes is about the most that a stretch has, so that pages fill well.
const stretchBytes = 4 << 10

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// cutText undoes appendText, without a copy.
func cutText(src []byte) (text string, rest []byte) {
	size, n := uint64(src[0]), 1
	if size >= 0x80 {
		size, n = binary.Uvarint(src)
	}
	return column.TextOver(src[n:][:size]), src[n+int(size):]
}

func appendFloat(dst []byte, v float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
}

func cutFloat(src []byte) (v float64, rest []byte) {
	return math.Float64frombits(binary.LittleEndian.Uint64(src)), src[8:]
}

// putStretch sends a body to its query's cell.
func putStretch(out *exchange.Writer, query string, first ref, body []byte) {
	hash := maphash.String(textSeed, query)
	copy(out.Put(cellOf(hash), hash, first, len(body)), body)
}

// sameUntil returns the first row of (from, to) that may differ from row from, or else to.
func sameUntil(c column.Column, from, to int) int {
	switch {
	case c.Kind == column.None:
	case c.Kind == column.String:
		to = equalUntil(column.As[string](c), from, to)
	case c.Kind.Width() == 1:
		to = equalUntil(column.As[uint8](c), from, to)
	case c.Kind.Width() == 2:
		to = equalUntil(column.As[uint16](c), from, to)
	case c.Kind.Width() == 4:
		to = equalUntil(column.As[uint32](c), from, to)
	default:
		to = equalUntil(column.As[uint64](c), from, to)
	}
	if c.Missing != nil {
		return equalUntil(c.Missing, from, to)
	}
	return to
}

func equalUntil[T comparable](values []T, from, to int) int {
	first := values[from]
	for i, v := range values[from:to] {
		if v != first {
			return from + i
		}
	}
	return to
}

// stretchEnd returns where the stretch that starts at a row ends. The columns must not change within it.
func stretchEnd(docs []string, from int, columns []column.Column) int {
	const mostRows = stretchBytes / 8
	to := min(len(docs), from+mostRows)
	for _, c := range columns {
		to = sameUntil(c, from, to)
	}
	size := 0
	for i, doc := range docs[from:to] {
		size += len(doc)
		if size > stretchBytes {
			return from + i + 1
		}
	}
	return to
}

// textsOf returns each row of a column as it is written.
func textsOf(c column.Column, s *column.Scratch) []string {
	if c.Kind.IsText() {
		return column.As[string](s.Plain(c))
	}
	texts := column.Take[string](s, c.Len())
	if c.Kind != column.Int32 && c.Kind != column.Int64 {
		for i := range texts {
			texts[i] = c.Text(i)
		}
		return texts
	}
	const mostDigits = 20
	values := column.Take[int64](s, c.Len())
	column.ConvertInts(values, c)
	digits := column.Take[byte](s, mostDigits*c.Len())[:0]
	for i, v := range values {
		from := len(digits)
		digits = strconv.AppendInt(digits, v, 10)
		texts[i] = column.TextOver(digits[from:])
	}
	return texts
}

// firstMissing returns the first row that has no value, or the count of rows given.
func firstMissing(c column.Column, rows int) int {
	if i := slices.Index(c.Missing, true); i >= 0 {
		return i
	}
	return rows
}
