// Package escape keeps text from the data as text wherever it is written.
package escape

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// obeyed reports whether a terminal would act on r instead of showing it.
func obeyed(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// isPlain reports whether s is all printable ASCII, as most text is.
func isPlain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Terminal spells out whatever in s a terminal would obey instead of showing,
// tabs and line breaks included. Bytes that are not UTF-8 become U+FFFD.
func Terminal(s string) string {
	if isPlain(s) {
		return s
	}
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

// CSV keeps a spreadsheet from taking a cell for a formula. A negative number stays one.
// No two texts come out alike: a cell that starts with an apostrophe has gained it,
// and after it stands the text or, if that cannot be shown as it is, its Go literal.
func CSV(s string) string {
	if !isPlain(s) && (!utf8.ValidString(s) || strings.ContainsFunc(s, obeyed)) {
		return "'" + strconv.Quote(s)
	}
	if strings.HasPrefix(s, "'") {
		return "'" + s
	}
	start := strings.TrimLeft(s, " ")
	first, _ := utf8.DecodeRuneInString(start)
	if !strings.ContainsRune("=+-@＝＋－＠", first) {
		return s
	}
	if start[0] == '-' && strings.Trim(start[1:], "0123456789.") == "" {
		return s
	}
	return "'" + s
}

// Markdown keeps s from being taken for markup, a link or a table's edge.
func Markdown(s string) string {
	var out strings.Builder
	runes := []rune(Terminal(s))
	for i, r := range runes {
		isMarkup := strings.ContainsRune("\\`*[]<>|&~$#!", r) || r == '_' && !inWord(runes, i)
		if isMarkup || makesLink(runes, i) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// inWord reports whether a letter comes before runes[i], and a letter or digit after it.
func inWord(runes []rune, i int) bool {
	if i == 0 || i+1 == len(runes) {
		return false
	}
	return unicode.IsLetter(runes[i-1]) && (unicode.IsLetter(runes[i+1]) || unicode.IsDigit(runes[i+1]))
}

// makesLink reports whether runes[i] is the slash of http:/ or the dot of www., which GitHub would link by itself.
func makesLink(runes []rune, i int) bool {
	switch runes[i] {
	case '/':
		return i > 0 && runes[i-1] == ':'
	case '.':
		return i >= 3 && strings.EqualFold(string(runes[i-3:i]), "www")
	}
	return false
}

// CSVNumber spells a value with every digit, and leaves NaN empty.
func CSVNumber(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

var plainWord = regexp.MustCompile(`^[\w./:,@+-][\w./:,@+=-]*$`)

// Shell returns a text as one word of a POSIX shell.
func Shell(s string) string {
	switch {
	case plainWord.MatchString(s):
		return s
	case strings.Contains(s, "'") && !strings.ContainsAny(s, "\"$`\\!"):
		return `"` + s + `"`
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

var latexMarks = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`, "^", `\textasciicircum{}`,
	"~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, "[", "{[}", "*", "{*}",
)

// LaTeX keeps text as text in a cell of a table.
func LaTeX(text string) string { return latexMarks.Replace(Terminal(text)) }
