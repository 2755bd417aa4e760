package groupid

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/wire"
)

// The forms of a saved id. Text adds its length to savedText.
const (
	savedSigned = iota
	savedUnsigned
	savedText
)

// Save writes id i.
func (d *IDs) Save(w *wire.Writer, i int) {
	key := d.Keys[i]
	tag := d.Tag(i)
	switch {
	case len(tag) == 0:
		w.Count(savedSigned)
		w.Int(int64(key))
	case tag[0] == tagLarge:
		w.Count(savedUnsigned)
		w.Uint(key)
	default:
		w.Count(savedText + len(tag) - 1)
		w.Raw(tag[1:])
	}
}

// A Loader reads a list of ids.
type Loader struct {
	ids  IDs
	text []byte
}

// NewLoader returns one with room for some ids.
func NewLoader(most int, s *column.Scratch) Loader {
	return Loader{ids: IDs{Keys: column.Take[uint64](s, most)[:0], Ends: column.Take[uint32](s, most)[:0]}}
}

// Next reads what Save wrote.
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
