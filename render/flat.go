package render

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay-eval/assay"
)

// longestName is MLflow's limit of 250 characters, less the room for a hash.
const longestName = 230

// A flatEntry is one number. Its identity is its name before any character was replaced.
type flatEntry struct {
	name, identity string
	value          float64
}

// Flat writes one JSON object of names and numbers, for an experiment tracker. A value that is undefined or infinite is left out.
func Flat(w io.Writer, r *assay.Report) error {
	entries := flatEntries(r)
	uses := map[string]int{}
	for _, e := range entries {
		uses[e.name]++
	}
	var lines []string
	for _, e := range entries {
		if math.IsNaN(e.value) || math.IsInf(e.value, 0) {
			continue
		}
		name := []rune(e.name)
		if uses[e.name] > 1 || len(name) > longestName {
			hash := sha256.Sum256([]byte(e.identity))
			e.name = fmt.Sprintf("%s-%x", string(name[:min(len(name), longestName)]), hash[:6])
		}
		lines = append(lines, "\n  \""+e.name+`": `+strconv.FormatFloat(e.value, 'g', -1, 64))
	}
	_, err := io.WriteString(w, "{"+strings.Join(lines, ",")+"\n}\n")
	return err
}

func flatEntries(r *assay.Report) (entries []flatEntry) {
	results := latest(r)
	modelsOf := map[string]map[string]bool{} // by task
	for _, res := range results {
		if modelsOf[res.Name] == nil {
			modelsOf[res.Name] = map[string]bool{}
		}
		modelsOf[res.Name][res.Model] = true
	}
	for _, res := range results {
		s := seriesOf(res)
		if len(modelsOf[s.task]) == 1 {
			s.model = ""
		}
		entries = append(entries, s.entry("", res.Value))
		for _, key := range trackedDetails {
			if value, ok := res.Details[key].(float64); ok {
				entries = append(entries, s.entry(key, value))
			}
		}
	}
	return entries
}

// entry joins with dots, since a store of files cannot have both auc and auc/ci_low.
func (s series) entry(figure string, value float64) flatEntry {
	parts := []string{s.task, s.metric, s.model, s.slice, figure}
	identity := fmt.Sprintf("%q", parts)
	name := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
	name = strings.Map(acceptable, name)
	if strings.HasPrefix(name, ".") {
		name = "_" + name
	}
	return flatEntry{name, identity, value}
}

// acceptable replaces a character that MLflow refuses, and the slash. None that is left needs escaping in JSON.
func acceptable(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.: ", r) {
		return r
	}
	return '_'
}
