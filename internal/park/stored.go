package park

import (
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
)

// A stored is a column on a tape.
type stored struct {
	like    column.Column // no rows, but the name, the kind, and any unit or scale
	values  int           // their offset; for text, that of its bounds
	missing int           // likewise, or -1
	entries *stored       // the dictionary of a Coded column
	n       int
}

func store(t *exchange.Tape, c column.Column, s *column.Scratch) stored {
	if c.Kind == column.None {
		return stored{like: c}
	}
	if c.Kind == column.Coded && len(c.Dictionary().Texts()) > 4*c.Len() { // Finding the entries in use would cost more.
		c = s.Plain(c)
	}
	c.Name = strings.Clone(c.Name) // It may lie in a caller's memory.
	out := stored{like: new(column.Scratch).Like(c, 0), missing: -1, n: c.Len()}
	if c.Missing != nil {
		out.missing = t.Append(column.Of(c.Missing).Bytes())
	}
	switch c.Kind {
	case column.String:
		out.values = storeTexts(t, column.As[string](c), s)
	case column.Coded:
		codes, texts := entriesInUse(c, s)
		entries := store(t, column.Of(texts), s)
		out.entries = &entries
		out.like = c.With(column.Of([]uint32{})) // It must not keep the whole dictionary alive.
		out.values = t.Append(column.BytesOf(codes))
	default:
		out.values = t.Append(c.Bytes())
	}
	return out
}

// storeTexts writes where each text starts and the last ends, and then the texts.
func storeTexts(t *exchange.Tape, texts []string, s *column.Scratch) (offset int) {
	bounds := column.Take[uint64](s, len(texts)+1)
	bounds[0] = 0
	for i, text := range texts {
		bounds[i+1] = bounds[i] + uint64(len(text))
	}
	offset = t.Append(column.BytesOf(bounds))
	for _, text := range texts {
		t.Append(column.BytesOver(text))
	}
	return offset
}

// entriesInUse returns a Coded column's rows as codes into just the texts that they have.
func entriesInUse(c column.Column, s *column.Scratch) (codes []uint32, texts []string) {
	all := c.Dictionary().Texts()
	counted := column.Take[uint32](s, len(all)) // the new code of each, plus 1
	clear(counted)
	codes = column.Take[uint32](s, c.Len())
	texts = column.Take[string](s, min(len(all), c.Len()))[:0]
	for i, code := range column.As[uint32](c) {
		if counted[code] == 0 {
			texts = append(texts, all[code])
			counted[code] = uint32(len(texts))
		}
		codes[i] = counted[code] - 1
	}
	return codes, texts
}

// load returns rows [from, to), in s.
func (c *stored) load(t *exchange.Tape, from, to int, s *column.Scratch) (column.Column, error) {
	if c.like.Kind == column.None {
		return c.like, nil
	}
	out, err := c.loadValues(t, from, to, s)
	if err != nil || c.missing < 0 {
		return out, err
	}
	out.Missing = column.Take[bool](s, to-from)
	return out, t.Read(column.Of(out.Missing).Bytes(), c.missing+from)
}

func (c *stored) loadValues(t *exchange.Tape, from, to int, s *column.Scratch) (column.Column, error) {
	out := s.Like(c.like, to-from)
	if out.Kind == column.String {
		return out, c.loadTexts(t, column.As[string](out), from, s)
	}
	err := t.Read(out.Bytes(), c.values+from*out.Kind.Width())
	if err != nil || c.entries == nil {
		return out, err
	}
	texts := make([]string, c.entries.n)
	err = c.entries.loadTexts(t, texts, 0, s)
	return out.With(column.OfCodes(column.As[uint32](out), column.NewDictionary(texts))), err
}

func (c *stored) loadTexts(t *exchange.Tape, dst []string, from int, s *column.Scratch) error {
	bounds := column.Take[uint64](s, len(dst)+1)
	if err := t.Read(column.BytesOf(bounds), c.values+8*from); err != nil {
		return err
	}
	start := bounds[0]
	all := column.Take[byte](s, int(bounds[len(dst)]-start))
	for i := range dst {
		dst[i] = column.TextOver(all[bounds[i]-start : bounds[i+1]-start])
	}
	return t.Read(all, c.values+8*(c.n+1)+int(start))
}
