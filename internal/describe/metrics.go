// Package describe writes what the command says of metrics and of saved states.
package describe

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/metric"
)

// Metrics writes a line for each metric.
func Metrics(w io.Writer, defs []metric.Def) error {
	var lines [][]string
	for _, d := range defs {
		names := append([]string{d.Usage()}, aliases(d)...)
		lines = append(lines, []string{strings.Join(names, ", "), plain(d.Summary)})
	}
	_, err := io.WriteString(w, escape.Align(lines))
	return err
}

// Metric explains one metric and its options.
func Metric(w io.Writer, d metric.Def) error {
	text := d.Usage() + "\n\n" + wrap(plain(d.Summary+" "+d.Help), "") + "\n"
	for _, fact := range facts(d) {
		text += plain(fact) + "\n"
	}
	text += "\nOptions:\n"
	for _, o := range slices.Concat(options(d), d.Common()) {
		text += fmt.Sprintf("  %s: %s (%s)\n%s", o.Name, o.Values(), byDefault(o), wrap(plain(o.Help), "      "))
	}
	_, err := io.WriteString(w, plain(text))
	return err
}

// Reference writes a Markdown index, and then a section for each family and each of its metrics.
func Reference(w io.Writer, defs []metric.Def) error {
	index := "| for | metrics |\n|---|---|\n"
	sections := ""
	anchor := strings.NewReplacer("[", "", "]", "", "@", "", " ", "-")
	for _, family := range metric.Families() {
		var links []string
		sections += "\n## " + family + "\n"
		for _, d := range defs {
			if d.Family == family {
				links = append(links, fmt.Sprintf("[`%s`](#%s)", d.Usage(), anchor.Replace(d.Usage())))
				sections += section(d)
			}
		}
		index += fmt.Sprintf("| [%s](#%s) | %s |\n", family, anchor.Replace(strings.ToLower(family)), strings.Join(links, ", "))
	}
	common := "\nEvery metric takes `labels`, and all but those that read every score column take `column`.\n" + optionTable(metric.Def{}.Common())
	_, err := io.WriteString(w, index+common+sections)
	return err
}

func section(d metric.Def) string {
	text := fmt.Sprintf("\n### `%s`\n\n%s\n\n", d.Usage(), strings.TrimSpace(d.Summary+" "+d.Help))
	return text + "- " + strings.Join(facts(d), "\n- ") + "\n" + optionTable(options(d))
}

func aliases(d metric.Def) []string {
	names := slices.Clone(d.Aliases)
	for i, name := range names {
		if strings.HasSuffix(name, "@") {
			names[i] += d.At.Name
		}
	}
	return names
}

func facts(d metric.Def) []string {
	var list []string
	if len(d.Aliases) > 0 {
		list = append(list, "Also called: `"+strings.Join(aliases(d), "`, `")+"`")
	}
	list = append(list, "Labels: "+d.Labels(), "Scores: "+d.Scores())
	if d.AllScores {
		list[len(list)-1] += ", in every column"
	}
	if d.OnlyMultiLabel {
		list = append(list, "Multi-label targets: required")
	} else if d.MultiLabel {
		list = append(list, "Multi-label targets: accepted")
	}
	if d.Group {
		list = append(list, "Groups: required")
	}
	if d.Better != metric.Neither {
		list = append(list, "Better: "+d.Better.String())
	}
	if d.Best != nil {
		list = append(list, fmt.Sprint("Better: nearer to ", *d.Best))
	}
	return list
}

func options(d metric.Def) []metric.Option {
	if d.At == nil {
		return d.Options
	}
	at := *d.At
	at.Name = "@" + at.Name
	return append([]metric.Option{at}, d.Options...)
}

func byDefault(o metric.Option) string {
	switch {
	case o.Required:
		return "required"
	case o.Default == "":
		return "optional"
	}
	return "default `" + o.Default + "`"
}

func optionTable(options []metric.Option) string {
	if len(options) == 0 {
		return ""
	}
	text := "\n| option | values | meaning |\n|---|---|---|\n"
	for _, o := range options {
		text += fmt.Sprintf("| `%s` | %s (%s) | %s |\n", o.Name, o.Values(), byDefault(o), cell(o.Help))
	}
	return text
}

func cell(s string) string { return strings.ReplaceAll(s, "|", `\|`) }

func plain(markdown string) string { return strings.ReplaceAll(markdown, "`", "") }

// wrap breaks text into indented lines that fit a terminal.
func wrap(text, indent string) string {
	const width = 80
	out := ""
	line := indent
	for word := range strings.FieldsSeq(text) {
		if line != indent && len(line)+len(word) > width {
			out += strings.TrimRight(line, " ") + "\n"
			line = indent
		}
		line += word + " "
	}
	return out + strings.TrimRight(line, " ") + "\n"
}
