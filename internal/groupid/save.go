package groupid

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/wire"
)

// The forms of a saved id. Text adds its length to savedText.
const (
	savedSigned = iota
	savedUnsigned
	savedText
)

// Save writes the ids: the form of each, the keys of the integers, and the texts.
func (d *IDs) Save(w *wire.Writer, s *column.Scratch) {
	forms := column.Take[uint16](s, len(d.Keys))
	integers := column.Take[uint64](s, len(d.Keys))[:0]
	texts := column.Take[byte](s, len(d.Tags))[:0]
	for i, key := range d.Keys {
		tag := d.Tag(i)
		switch {
		case len(tag) == 0:
			forms[i] = savedSigned
			integers = append(integers, key)
		case tag[0] == tagLarge:
			forms[i] = savedUnsigned
			integers = append(integers, key)
		default:
			forms[i] = uint16(savedText + len(tag) - 1)
			texts = append(texts, tag[1:]...)
		}
	}
	wire.SaveList(w, forms)
	wire.SaveList(w, integers)
	w.Raw(texts)
}

// Load reads n ids that Save wrote, into s.
func Load(r *wire.Reader, n int, s *column.Scratch) IDs {
	forms := column.Take[uint16](s, n)
	wire.LoadList(r, forms)
	count := 0
	for _, form := range forms {
		count += kernel.Bit(form < savedText)
		r.Require(form <= savedText+MaxBytes, "an id is too long")
	}
	integers := column.Take[uint64](s, count)
	wire.LoadList(r, integers)
	ids := IDs{Keys: column.Take[uint64](s, n)[:0], Ends: column.Take[uint32](s, n)[:0]}
	for i := 0; i < n && r.Err() == nil; i++ {
		if forms[i] >= savedText {
			ids.pushText(string(r.Next(int(forms[i] - savedText))))
			continue
		}
		ids.push(integers[0], forms[i] == savedUnsigned && integers[0] >= 1<<63)
		integers = integers[1:]
	}
	return ids.trimmed(len(ids.Tags))
}

// A Loader reads the ids of format 1, which lie among the rows.
type Loader struct {
	ids  IDs
	text []byte
}

// NewLoader returns one with room for some ids.
func NewLoader(most int, s *column.Scratch) Loader {
	return Loader{ids: IDs{Keys: column.Take[uint64](s, most)[:0], Ends: column.Take[uint32](s, most)[:0]}}
}

// Next reads one.
func (l *Loader) Next(r *wire.Reader) {
	form := r.Count(savedText + MaxBytes)
	switch form {
	case savedSigned:
		l.ids.push(uint64(r.Int()), false)
	case savedUnsigned:
		key := r.Uint()
		l.ids.push(key, key >= 1<<63)
	default:
		l.text = column.Resize(l.text, form-savedText)
		r.Raw(l.text)
		l.ids.pushText(string(l.text))
	}
}

// IDs returns those that were read.
func (l *Loader) IDs() IDs { return l.ids.trimmed(len(l.ids.Tags)) }
