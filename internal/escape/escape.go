// Package escape keeps text from the data as text wherever it is written.
package escape

import (
	"strconv"
	"strings"
	"unicode"
)

func obeyed(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Terminal spells out whatever in s a terminal would obey instead of showing,
// tabs and line breaks included. Bytes that are not UTF-8 become U+FFFD.
func Terminal(s string) string {
	var out strings.Builder
	for _, r := range s {
		if obeyed(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
