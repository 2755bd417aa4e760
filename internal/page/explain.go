package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/phrase"
)

// An explanation is a sentence, with the way to see it again.
type explanation struct {
	Text, Evidence, Tone, Command string
	Parts                         *grid
}

// A grid is a plain table, whose first column names its rows.
type grid struct {
	Titles []string
	Rows   [][]string
	Note   string
}

func (p *page) addFindings() {
	p.Searched = p.report.Findings != nil
	for _, f := range firstOf(p.report.Findings, p.most/8+1) {
		flags := []string{"-m", f.Metric, "--where", f.Where}
		if s := p.report.Source; s != nil && s.BaselineWhere != "" {
			flags = append(flags, "--baseline-where", "("+s.BaselineWhere+") and "+f.Segment)
		}
		if f.Against != "rest" {
			flags = append(flags, "--method", "blocks")
		}
		p.Findings = append(p.Findings, explanation{
			Text:     brief(phrase.Finding(f, p.name(f.Model), p.name(p.first)), 1000),
			Evidence: phrase.Evidence(f),
			Tone:     tones[f.Verdict],
			Command:  p.command(flags),
		})
	}
}

// command returns one that reads the same rows with some more flags. Rows that were not in files get Python's arguments.
func (p *page) command(flags []string) string {
	var words []string
	if s := p.report.Source; s != nil && s.Command != nil {
		for _, word := range slices.Concat(s.Command, flags) {
			words = append(words, escape.Shell(word))
		}
		return escape.Terminal(strings.Join(words, " "))
	}
	for pair := range slices.Chunk(flags, 2) {
		name := strings.ReplaceAll(strings.TrimLeft(pair[0], "-"), "-", "_")
		if name == "m" {
			name = "metrics"
		}
		words = append(words, name+"="+strconv.Quote(pair[1]))
	}
	function := "assay.evaluate"
	if p.compares {
		function = "assay.compare"
	}
	return function + "(..., " + strings.Join(words, ", ") + ")"
}

func (p *page) addMixes() {
	for _, res := range p.overall {
		if !phrase.IsSplit(res) || len(p.Mixes) > p.most/16 {
			continue
		}
		flags := []string{"-m", res.Metric, "--by", fmt.Sprint(res.Details["mix_by"])}
		s := cmp.Or(p.report.Source, new(assay.Source))
		if s.Where != "" {
			flags = append(flags, "--where", s.Where)
		}
		if s.BaselineWhere != "" {
			flags = append(flags, "--baseline-where", s.BaselineWhere)
		}
		p.Mixes = append(p.Mixes, explanation{
			Text:     brief(phrase.Mix(res, p.name(modelOf(res))), 1000),
			Evidence: mainCause(res),
			Tone:     tones[phrase.Verdict(res)],
			Command:  p.command(flags),
			Parts:    p.partsOf(res),
		})
	}
}

func mainCause(res assay.Result) string {
	mix, _ := phrase.Detail(res, "mix")
	within, _ := phrase.Detail(res, "within")
	switch {
	case phrase.Verdict(res) == "unclear" || phrase.Verdict(res) == "too_few":
		return "The change as a whole may be chance."
	case math.Abs(mix) > math.Abs(within):
		return "So it is mostly the mix of traffic that moved."
	}
	return "So it is mostly a change within the slices, and not in the mix of traffic."
}

// partsOf lists the slices that add most to a change.
func (p *page) partsOf(whole assay.Result) *grid {
	const most = 8
	var own []assay.Result
	for _, res := range p.sliced {
		if res.Metric == whole.Metric && modelOf(res) == modelOf(whole) && res.Details["mix"] != nil {
			own = append(own, res)
		}
	}
	slices.SortStableFunc(own, func(a, b assay.Result) int { return cmp.Compare(effectOf(b, whole), effectOf(a, whole)) })
	g := &grid{Titles: []string{"Slice", "Share before", "Share now", "Value before", "Value now", "By mix", "Within"}}
	for _, res := range firstOf(own, most) {
		now := "none"
		if res.Reason == "" {
			now = phrase.Short(res.Value)
		}
		g.Rows = append(g.Rows, []string{
			brief(sliceOf(res), 120),
			phrase.Figure(res, "baseline_share", percent),
			phrase.Figure(res, "share", percent),
			cmp.Or(phrase.Figure(res, "baseline_value", phrase.Short), "none"),
			now,
			phrase.Figure(res, "mix", phrase.ShortSigned),
			phrase.Figure(res, "within", phrase.ShortSigned),
		})
	}
	if len(own) > most {
		g.Note = fmt.Sprintf("The %d of %d slices that matter most.", most, len(own))
	}
	return g
}

// effectOf counts a slice's growth only as far as its value is unlike the whole's, since other slices shrink as much.
func effectOf(res, whole assay.Result) float64 {
	mix, _ := phrase.Detail(res, "mix")
	within, _ := phrase.Detail(res, "within")
	share, _ := phrase.Detail(res, "share")
	before, _ := phrase.Detail(res, "baseline_share")
	return math.Abs(mix-(share-before)*whole.Value) + math.Abs(within)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// A tally is how a model fares group by group.
type tally struct {
	Title, Text        string
	Wins, Ties, Losses int64
	Worst              *grid
}

func (p *page) addTallies() {
	group := "group"
	if s := p.report.Source; s != nil {
		group = brief(cmp.Or(s.Group, "query"), 40)
	}
	for _, t := range firstOf(p.report.Tallies, p.most/16+1) {
		model, first := p.name(t.Model), p.name(p.first)
		shown := tally{Title: brief(t.Metric, 80) + " by " + group, Wins: t.Wins, Ties: t.Ties, Losses: t.Losses}
		shown.Text = fmt.Sprintf("Against %s, %s wins %s, ties %s and loses %s.", first, model, phrase.Count(t.Wins), phrase.Count(t.Ties), phrase.Count(t.Losses))
		if len(t.Worst) > 0 {
			shown.Worst = &grid{Titles: []string{"Worst " + group, first, model, "Change"}}
		}
		for _, g := range t.Worst {
			row := []string{brief(g.ID, 120), phrase.Short(g.BaselineValue), phrase.Short(g.Value), phrase.ShortSigned(g.Value - g.BaselineValue)}
			shown.Worst.Rows = append(shown.Worst.Rows, row)
		}
		p.Tallies = append(p.Tallies, shown)
	}
}
