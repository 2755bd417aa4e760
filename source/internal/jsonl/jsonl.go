// Package jsonl reads JSON Lines: an object on each line. A key inside another
// object is named by its path, joined by dots.
package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

const (
	maxNesting = 64
	// sampleRows is how many rows may pass before a wanted key first appears.
	sampleRows = 1000
)

type reader struct {
	text.Splitter
	keys   []string // of each Want, as the file spells them
	widths []int
	starts []int // of each Want's cells
}

// Open looks in the first rows for the wanted keys and the lengths of their lists.
func Open(req table.Request, in text.Input) (table.Reader, error) {
	r := &reader{Splitter: text.Splitter{Request: req, Input: in}}
	if err := r.Start(r.sample); err != nil {
		return nil, err
	}
	cells := 0
	for _, width := range r.widths {
		r.starts = append(r.starts, cells)
		cells += width
	}
	r.Parse = r.ByLine(cells, r.row, func(b *table.Block) { b.Widths = r.widths })
	return r, nil
}

func (r *reader) sample(lines []byte) (skip int, final bool, err error) {
	var names []string
	widths := map[string]int{} // 0 until a key has a value
	rows := 0
	r.keys = make([]string, len(r.Wants))
	r.widths = slices.Repeat([]int{1}, len(r.Wants))
	for i, line := range bytes.Split(lines, []byte{r.EOL}) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		object, bad := parse(string(line))
		if bad != nil {
			if rows > 0 { // An earlier row may be wrong too, and this one is refused in its turn.
				continue
			}
			return 0, true, r.Refuse(int64(i+1), "", "%v", bad)
		}
		walk(object, "", 0, func(string) bool { return true }, func(key string, v gjson.Result) {
			width, seen := widths[key]
			if !seen {
				names = append(names, key)
			}
			if width == 0 && v.Type != gjson.Null {
				width = length(v)
			}
			widths[key] = width
		})
		var indexes []int
		indexes, err = table.FindAll(names, r.Wants)
		final = err == nil
		for k, index := range indexes {
			r.keys[k] = names[index]
			r.widths[k] = max(widths[names[index]], 1)
			if r.widths[k] > table.MaxList {
				return 0, true, r.Refuse(int64(i+1), names[index], "the list is longer than the limit of %d; name another key", table.MaxList)
			}
			final = final && widths[names[index]] > 0
		}
		rows++
		if final || rows == sampleRows || len(names) > table.MaxColumns {
			return 0, true, err
		}
	}
	return 0, false, err
}

// pythonNumbers finds the numbers that Python's json module writes and JSON lacks,
// and strings, which may hold those words.
var pythonNumbers = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// respell turns a match of pythonNumbers into JSON.
func respell(word string) string {
	switch word {
	case "NaN":
		return "null"
	case "Infinity":
		return `"inf"`
	case "-Infinity":
		return `"-inf"`
	}
	return word
}

// parse returns the object on a line.
func parse(line string) (gjson.Result, error) {
	if !strings.HasPrefix(strings.TrimSpace(line), "{") {
		return gjson.Result{}, errors.New("the line is not a JSON object; write one object to a line, with no array around them and nothing between")
	}
	if json.Valid([]byte(line)) {
		return gjson.Parse(line), nil
	}
	line = pythonNumbers.ReplaceAllStringFunc(line, respell)
	if err := json.Unmarshal([]byte(line), new(struct{})); err != nil {
		return gjson.Result{}, fmt.Errorf("the line is not valid JSON (%w); write one whole object to a line, and check that the file is not cut short", err)
	}
	return gjson.Parse(line), nil
}

// walk visits the vectors and the values that are not objects, and enters the objects that enter allows.
func walk(object gjson.Result, prefix string, depth int, enter func(key string) bool, visit func(key string, v gjson.Result)) {
	object.ForEach(func(key, v gjson.Result) bool {
		name := prefix + key.Str
		if !v.IsObject() {
			visit(name, v)
			return true
		}
		if depth >= maxNesting || !enter(name) {
			return true
		}
		if !isVector(v) {
			walk(v, name+".", depth+1, enter, visit)
			return true
		}
		visit(name, v)
		visit(name+".type", v.Get("type"))
		visit(name+".size", v.Get("size"))
		visit(name+".values", v)
		return true
	})
}

func (r *reader) row(line string, number int64, cells []text.Cell) (bool, error) {
	if r.scan(line, cells) {
		return true, nil
	}
	clear(cells)
	return r.anyRow(line, number, cells)
}

// anyRow is row for a line of any kind.
func (r *reader) anyRow(line string, number int64, cells []text.Cell) (_ bool, err error) {
	object, err := parse(line)
	if err != nil {
		return false, r.Refuse(number, "", "%v", err)
	}
	enter := func(prefix string) bool {
		return slices.ContainsFunc(r.keys, func(key string) bool { return strings.HasPrefix(key, prefix) })
	}
	walk(object, "", 0, enter, func(key string, v gjson.Result) {
		for k, wanted := range r.keys {
			if key != wanted || err != nil {
				continue
			}
			if bad := fill(cells[r.starts[k]:][:r.widths[k]], v); bad != nil {
				err = r.Refuse(number, key, "%v", bad)
			}
		}
	})
	return true, err
}

// cell keeps a number as it is written, so that an id keeps every digit.
func cell(v gjson.Result) text.Cell {
	switch v.Type {
	case gjson.Null:
		return text.Cell{}
	case gjson.String:
		return text.Cell{Text: v.Str, Present: true}
	}
	return text.Cell{Text: v.Raw, Present: true}
}
