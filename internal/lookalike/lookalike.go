// Package lookalike finds values that may be one value written in two ways.
package lookalike

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/assay-eval/assay/internal/column"
)

// Fold gives one text to those that differ only in case, padding, Unicode form or a final point.
func Fold(text string) string {
	return strings.ToLower(strings.TrimRight(strings.TrimSpace(norm.NFKC.String(text)), "."))
}

// SameName reports whether two names of columns differ at most in case and padding.
func SameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

const (
	firstRows    = 4096 // are all looked at
	stride       = 512  // between the rows that are looked at after those
	maxForms     = 4096
	maxSpellings = 4   // of one form
	maxLength    = 128 // of an id that is looked at
	maxKept      = 256 // examples in a saved state
)

// IDs looks at a sample of group ids. An id's form is its text without its number, so that
// u7 and U9 tell as much as u7 and U7, which a sample would seldom both hold.
type IDs struct {
	rows    int
	integer string           // the least that a column of integers had, while there is no text
	forms   map[string]*form // by folded form
	buf     []byte
}

// A form holds the least example of each way in which it was written.
type form struct {
	spellings       map[string]string
	padded, natural string // with leading zeros and the most digits; with none and the fewest
}

// Sample looks at some rows of a column.
func (d *IDs) Sample(c column.Column) {
	if c.Kind == column.Float32 || c.Kind == column.Float64 || c.Kind == column.Bool {
		return
	}
	first := max(min(firstRows-d.rows, c.Len()), 0)
	if !c.Kind.IsText() {
		d.sampleIntegers(c, first)
		return
	}
	d.rows += first
	for i := 0; i < c.Len(); i++ {
		repeats := i > 0 && i < first && c.Text(i) == c.Text(i-1)
		if !c.IsMissing(i) && !repeats {
			d.Note(c.Text(i))
		}
		if i >= first {
			i += stride - 1
		}
	}
}

// sampleIntegers needs just one, since all are written alike. A short one shows the most beside padded ids.
func (d *IDs) sampleIntegers(c column.Column, rows int) {
	if d.integer != "" || c.Len() == 0 {
		return
	}
	least := -1.0
	for i := range max(min(rows, 256), 1) {
		v := c.Float(i)
		if !c.IsMissing(i) && v >= 0 && (least < 0 || v < least) {
			least = v
		}
	}
	if least >= 0 {
		d.integer = strconv.FormatFloat(least, 'f', 0, 64)
	}
}

// split returns the text around an id's number, and its digits. An id with no number, or with several, is all before.
func split(id string) (before, digits, after string) {
	const decimals = "0123456789"
	start := strings.IndexAny(id, decimals)
	if start < 0 {
		return id, "", ""
	}
	after = strings.TrimLeft(id[start:], decimals)
	if strings.ContainsAny(withoutZeroFraction(after), decimals) {
		return id, "", ""
	}
	return id[:start], id[start : len(id)-len(after)], after
}

func withoutZeroFraction(after string) string {
	if rest, ok := strings.CutPrefix(after, ".0"); ok {
		return strings.TrimLeft(rest, "0")
	}
	return after
}

// Note looks at one id.
func (d *IDs) Note(id string) {
	if len(id) > maxLength || !utf8.ValidString(id) {
		return
	}
	before, digits, after := split(id)
	f := d.formOf(before, digits, withoutZeroFraction(after))
	if f == nil {
		return
	}
	d.buf = append(d.buf[:0], before...)
	d.buf = append(d.buf, 0)
	d.buf = append(d.buf, after...)
	example, ok := f.spellings[string(d.buf)]
	if ok && comesFirst(id, example) || !ok && len(f.spellings) < maxSpellings {
		f.spellings[string(d.buf)] = strings.Clone(id)
	}
	if digits != "" && !isHexadecimal(before, after) { // A hash such as e0868529 is not padded.
		f.noteDigits(id, digits)
	}
}

// noteDigits keeps an id if it is the best example so far of a padded number, or of one that is not.
func (f *form) noteDigits(id, digits string) {
	if len(digits) > 1 && digits[0] == '0' {
		most := digitsIn(f.padded)
		if len(digits) > most || len(digits) == most && id < f.padded {
			f.padded = strings.Clone(id)
		}
		return
	}
	fewest := digitsIn(f.natural)
	if f.natural == "" || len(digits) < fewest || len(digits) == fewest && id < f.natural {
		f.natural = strings.Clone(id)
	}
}

func isHexadecimal(before, after string) bool {
	const letters = "abcdefABCDEF"
	return len(before)+len(after) > 0 && strings.Trim(before, letters) == "" && strings.Trim(after, letters) == ""
}

func digitsIn(id string) int {
	_, digits, _ := split(id)
	return len(digits)
}

func comesFirst(a, b string) bool { return len(a) < len(b) || len(a) == len(b) && a < b }

// formOf returns nil for a new form if there are too many already.
func (d *IDs) formOf(before, digits, after string) *form {
	d.buf = appendFolded(d.buf[:0], before)
	if digits != "" {
		d.buf = appendFolded(append(d.buf, 0), after)
	}
	f := d.forms[string(d.buf)]
	if f != nil || len(d.forms) >= maxForms {
		return f
	}
	if d.forms == nil {
		d.forms = map[string]*form{}
	}
	f = &form{spellings: map[string]string{}}
	d.forms[string(d.buf)] = f
	return f
}

// appendFolded is Fold, but takes no memory for ASCII.
func appendFolded(dst []byte, text string) []byte {
	text = strings.TrimRight(strings.TrimSpace(text), ".")
	start := len(dst)
	for _, c := range []byte(text) {
		if c >= utf8.RuneSelf {
			return append(dst[:start], Fold(text)...)
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

// pair returns two ids of the form that are written in different ways, if there are any.
func (f *form) pair() []string {
	if len(f.spellings) > 1 {
		return slices.Sorted(maps.Values(f.spellings))[:2]
	}
	if f.natural != "" && digitsIn(f.natural) < digitsIn(f.padded) {
		return []string{f.natural, f.padded}
	}
	return nil
}

// Pair returns two ids that are written in different ways, or nil.
func (d *IDs) Pair() (least []string) {
	if d.forms != nil && d.integer != "" {
		d.Note(d.integer)
	}
	for _, f := range d.forms {
		pair := f.pair()
		if pair != nil && (least == nil || slices.Compare(pair, least) < 0) {
			least = pair
		}
	}
	return least
}

// Examples returns a few ids that stand for the sample, for another to Note.
func (d *IDs) Examples() []string {
	var all []string
	for _, f := range d.forms {
		all = slices.AppendSeq(all, maps.Values(f.spellings))
		all = append(all, f.padded, f.natural)
	}
	all = append(all, d.integer)
	all = slices.DeleteFunc(all, func(id string) bool { return id == "" })
	slices.Sort(all)
	all = slices.Compact(all)
	return append(d.Pair(), all[:min(len(all), maxKept)]...)
}
