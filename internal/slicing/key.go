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
	Values  []string // of each facet
}

// ParseKey reports false for a key that Key cannot have made.
func (by By) ParseKey(key string) (name Name, ok bool) {
	name = Name{Key: key, Values: []string{key}}
	if !by.oneFacet() {
		name.Slicing, name.Values = splitKey(key)
	}
	return name, name.Slicing >= 0 && name.Slicing < len(by) && len(name.Values) == len(by[name.Slicing])
}

// Value returns a slice's value in a column, and reports whether it has one.
func (by By) Value(name Name, column string) (string, bool) {
	for i, value := range name.Values {
		if by[name.Slicing][i].Column == column {
			return value, true
		}
	}
	return "", false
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
