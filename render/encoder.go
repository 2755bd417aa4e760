package render

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/phrase"
)

// An encoder writes results as encoding/json would, to the byte. That package's reflection
// takes longer than the evaluation when there are many slices, so it gets only unusual values.
type encoder struct {
	text     []byte
	indented bool
	depth    int
	first    bool // nothing has been written in the innermost list or object
	err      error
}

const indentation = "\n          "

// next starts an element.
func (e *encoder) next() {
	if !e.first {
		e.text = append(e.text, ',')
	}
	e.first = false
	e.newLine()
}

func (e *encoder) newLine() {
	if e.indented {
		e.text = append(e.text, indentation[:1+2*e.depth]...)
	}
}

func (e *encoder) open() {
	e.text = append(e.text, '{')
	e.depth++
	e.first = true
}

func (e *encoder) close() {
	e.depth--
	if !e.first {
		e.newLine()
	}
	e.first = false
	e.text = append(e.text, '}')
}

func (e *encoder) key(name string) {
	e.next()
	e.string(name)
	e.text = append(e.text, ':')
	if e.indented {
		e.text = append(e.text, ' ')
	}
}

func (e *encoder) result(r *assay.Result) {
	e.open()
	e.unlessEmpty("name", r.Name)
	e.key("metric")
	e.string(r.Metric)
	e.key("model")
	e.string(r.Model)
	e.key("slice")
	object(e, r.Slice, (*encoder).string)
	if r.Step != nil {
		e.key("step")
		e.int(*r.Step)
	}
	e.time("start", r.Start)
	e.time("end", r.End)
	if r.Empty {
		e.key("empty")
		e.text = append(e.text, "true"...)
	}
	e.key("rows")
	e.int(r.Rows)
	e.unlessEmpty("reason", r.Reason)
	e.key("details")
	object(e, r.Details, (*encoder).value)
	if len(r.Notices) > 0 {
		e.key("notices")
		e.unusual(r.Notices)
	}
	e.key("value")
	if r.Reason == "" {
		e.float(r.Value)
	} else {
		e.text = append(e.text, "null"...)
	}
	e.close()
}

func (e *encoder) time(key string, t *time.Time) {
	if t == nil {
		return
	}
	e.key(key)
	e.text = append(e.text, '"')
	e.text = t.AppendFormat(e.text, time.RFC3339Nano)
	e.text = append(e.text, '"')
}

func (e *encoder) unlessEmpty(key, text string) {
	if text != "" {
		e.key(key)
		e.string(text)
	}
}

func object[T any](e *encoder, m map[string]T, write func(*encoder, T)) {
	if m == nil {
		e.text = append(e.text, "null"...)
		return
	}
	e.open()
	for _, entry := range phrase.SortedEntries(m, make([]phrase.Entry[T], 0, 8)) {
		e.key(entry.Key)
		write(e, entry.Value)
	}
	e.close()
}

func (e *encoder) value(v any) {
	switch v := v.(type) {
	case string:
		e.string(v)
	case float64:
		e.float(v)
	case int:
		e.int(int64(v))
	case int64:
		e.int(v)
	default:
		e.unusual(v)
	}
}

func (e *encoder) int(v int64) { e.text = strconv.AppendInt(e.text, v, 10) }

func (e *encoder) float(v float64) {
	size := math.Abs(v)
	switch {
	case v == 0 || size >= 1e-6 && size < 1e21:
		e.text = strconv.AppendFloat(e.text, v, 'f', -1, 64)
	case size < 1e-9: // Its exponent has two digits, which strconv and encoding/json write alike.
		e.text = strconv.AppendFloat(e.text, v, 'e', -1, 64)
	default:
		e.unusual(v)
	}
}

// escaped marks the bytes that encoding/json may not write as they are.
var escaped = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c >= utf8.RuneSelf || strings.ContainsRune(`"\<>&`, rune(c))
	}
	return table
}()

func (e *encoder) string(text string) {
	for i := range len(text) {
		if escaped[text[i]] {
			e.unusual(text)
			return
		}
	}
	e.text = append(e.text, '"')
	e.text = append(e.text, text...)
	e.text = append(e.text, '"')
}

func (e *encoder) unusual(v any) {
	var text []byte
	var err error
	if e.indented {
		text, err = json.MarshalIndent(v, indentation[1:1+2*e.depth], "  ")
	} else {
		text, err = json.Marshal(v)
	}
	e.text = append(e.text, text...)
	e.err = cmp.Or(e.err, err)
}
