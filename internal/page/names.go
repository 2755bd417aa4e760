package page

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/assay-eval/assay/internal/escape"
)

// longestName is the most characters of a model's name that a legend or a table shows.
const longestName = 28

// brief keeps the two ends of a long text from the data, and shows its control codes.
func brief(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2:])
	}
	return escape.Terminal(text)
}

// shortNames gives each of some different names a short one of its own, from the part in which it differs from its like.
func shortNames(names []string) map[string]string {
	short := map[string]string{}
	taken := map[string]bool{}
	for i, name := range names {
		own := brief(withoutCommon(name, names), longestName)
		for taken[own] {
			own += fmt.Sprintf(" #%d", i+1)
		}
		taken[own] = true
		short[name] = own
	}
	return short
}

// withoutCommon drops the whole words at the start of a long name that all names which begin like it have too.
func withoutCommon(name string, all []string) string {
	if utf8.RuneCountInString(name) <= longestName {
		return name
	}
	const alike = longestName / 2 // bytes
	common := len(name)
	for _, other := range all {
		if n := commonStart(name, other); other != name && n >= alike {
			common = min(common, n)
		}
	}
	if common == len(name) {
		return name
	}
	if wordStart := strings.LastIndexAny(name[:common], "_-./ :") + 1; common-wordStart < alike {
		common = wordStart
	}
	for !utf8.RuneStart(name[common]) && common > 0 {
		common--
	}
	if common == 0 {
		return name
	}
	return "…" + name[common:]
}

func commonStart(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// name returns a model's short one.
func (p *page) name(model string) string { return cmp.Or(p.names[model], brief(model, longestName)) }
