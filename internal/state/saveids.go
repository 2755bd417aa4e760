package state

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
	key, tag := d.Keys[i], d.tag(i)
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

// An IDLoader reads a list of ids.
type IDLoader struct {
	ids  IDs
	text []byte
}

// NewIDLoader returns one with room for some ids.
func NewIDLoader(most int, s *column.Scratch) IDLoader {
	return IDLoader{ids: IDs{Keys: column.Take[uint64](s, most)[:0], ends: column.Take[uint32](s, most)[:0]}}
}

// Next reads what Save wrote.
func (l *IDLoader) Next(r *wire.Reader) {
	form := r.Count(savedText + MaxIDBytes)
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
func (l *IDLoader) IDs() IDs { return l.ids.trimmed(len(l.ids.tags)) }
