package slicing

import (
	"strconv"
	"strings"
)

func (by By) oneFacet() bool { return len(by) == 1 && len(by[0]) == 1 }

// Key names a slice in sets and saved states: by its value alone if there is
// one facet, and else by its slicing's number and each value, quoted.
func (by By) Key(slicing int, values []string) string {
	if by.oneFacet() {
		return values[0]
	}
	key := strconv.AppendInt(nil, int64(slicing), 10)
	for _, value := range values {
		key = strconv.AppendQuote(key, value)
	}
	return string(key)
}

// A Name is a key, read back.
type Name struct {
	Key     string
	Slicing int
	Values  []string  // of each facet
	order   []float64 // of each value
}

// ParseKey reports false for a key that Key cannot have made.
func (by By) ParseKey(key string) (name Name, ok bool) {
	name = Name{Key: key, Values: []string{key}}
	if !by.oneFacet() {
		name.Slicing, name.Values = splitKey(key)
	}
	if name.Slicing < 0 || name.Slicing >= len(by) || len(name.Values) != len(by[name.Slicing]) {
		return name, false
	}
	for i, f := range by[name.Slicing] {
		name.order = append(name.order, f.orderOf(name.Values[i]))
	}
	return name, true
}

// splitKey returns no values for a key that is not well formed.
func splitKey(key string) (slicing int, values []string) {
	digits, _, _ := strings.Cut(key, `"`)
	slicing, _ = strconv.Atoi(digits)
	for rest := key[len(digits):]; rest != ""; {
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return 0, nil
		}
		value, _ := strconv.Unquote(quoted) // It is quoted.
		values = append(values, value)
		rest = rest[len(quoted):]
	}
	return slicing, values
}
