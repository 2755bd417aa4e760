package lookalike

import "slices"

// FirstPair returns the first of some values that differs from an earlier one only as Fold allows, after that one. It returns nil if there is none.
func FirstPair(values []string) []string {
	var buf []byte
	changes := func(value string) bool {
		buf = appendFolded(buf[:0], value)
		return string(buf) != value
	}
	if !slices.ContainsFunc(values, changes) {
		return nil
	}
	seen := make(map[string]string, len(values))
	for _, value := range values {
		look := Fold(value)
		if other, met := seen[look]; met && other != value {
			return []string{other, value}
		}
		seen[look] = value
	}
	return nil
}
