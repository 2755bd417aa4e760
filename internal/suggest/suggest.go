// Package suggest words the cure for a mistyped name.
package suggest

import (
	"fmt"
	"strings"
)

// Cure returns `did you mean "x"?` for the choice nearest to typed, or, if none
// is near, a list of the choices.
func Cure(typed string, choices []string) string {
	if best, ok := Nearest(typed, choices); ok {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "choose from " + List(choices)
}

// MostListed is how many names a list shows.
const MostListed = 12

// List quotes the first few names.
func List(names []string) string { return ListOf(len(names), names) }

// ListOf is List for a count of names, of which only the first MostListed need be given.
func ListOf(count int, first []string) string {
	var quoted []string
	for _, name := range first[:min(count, MostListed)] {
		quoted = append(quoted, Quote(name))
	}
	if count > MostListed {
		quoted = append(quoted, fmt.Sprintf("and %d more", count-MostListed))
	}
	return strings.Join(quoted, ", ")
}

// Quote makes a user's text safe and short enough for a message.
func Quote(s string) string {
	const most = 60
	if len(s) > most {
		return fmt.Sprintf("%q...", strings.ToValidUTF8(s[:most], ""))
	}
	return fmt.Sprintf("%q", s)
}

// Nearest returns the choice that the fewest slips turn into typed, if they are
// few. Case is no slip, and a name cut short or run on counts as two.
func Nearest(typed string, choices []string) (best string, ok bool) {
	a := strings.ToLower(typed)
	least := min(3, (len(a)+3)/3) + 1
	for _, choice := range choices {
		b := strings.ToLower(choice)
		d := least
		lengthGap := max(len(a)-len(b), len(b)-len(a))
		if lengthGap < least && len(a) < 256 {
			d = slips(a, b)
		}
		cutOrRunOn := strings.Contains(a, b) || strings.Contains(b, a)
		if cutOrRunOn && min(len(a), len(b)) >= 3 {
			d = min(d, 2)
		}
		if d < least && d < max(len(a), len(b)) {
			best = choice
			least = d
			ok = true
		}
	}
	return best, ok
}

// slips counts the insertions, deletions, changes and swaps of neighbours between a and b.
func slips(a, b string) int {
	before := make([]int, len(b)+1)
	last := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		before, last, row = last, row, before
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = 1 + min(last[j], last[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = min(row[j+1], last[j])
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
