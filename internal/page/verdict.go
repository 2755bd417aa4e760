package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/phrase"
)

var tones = map[string]string{"better": "good", "worse": "bad"}

// A decision is the top of the page: a question, its answer, and how each model stands.
type decision struct {
	Question, Answer, Tone string
	Models                 []standing
	Omitted                int
}

// A standing is how one model does against its baseline.
type standing struct {
	Name, Answer, Tone, Text string

	rank    outcome
	metrics map[string][]string // over all rows, by their verdict
	harmed  []string            // the slices and segments on which it is worse, the clearest first
}

// An outcome sums up a standing, from the worst to the best.
type outcome int

const (
	worse outcome = iota
	harmsSome
	mixed
	untested
	moved // on a metric without a direction
	unclear
	better
)

var outcomeTones = [...]string{worse: "bad", harmsSome: "bad", better: "good"}

// The answers to "Ship it?", and to "Is it worse than before?".
var (
	shipAnswers = [...]string{
		worse:     "No: it is worse.",
		harmsSome: "Not yet: it is worse in places.",
		mixed:     "It is a trade-off.",
		untested:  "There is too little data to tell.",
		moved:     "It differs, with no clear gain or harm.",
		unclear:   "No clear gain, and no clear harm.",
		better:    "Yes: it is better, and no harm shows.",
	}
	driftAnswers = [...]string{
		worse:     "Yes.",
		harmsSome: "In places.",
		mixed:     "On some metrics.",
		untested:  "There is too little data to tell.",
		moved:     "It has changed, but is not clearly worse.",
		unclear:   "Not clearly.",
		better:    "No: it is better.",
	}
)

func (p *page) decide() {
	d := &p.Decision
	var all []standing
	for _, model := range phrase.Distinct(p.overall, modelOf) {
		if p.compares && model != p.first {
			all = append(all, p.standingOf(model))
		}
	}
	switch {
	case p.first != "":
		d.Question = "Ship it?"
		p.answerShip(all)
	case p.compares:
		d.Question = "Is it worse than before?"
		worst := slices.MinFunc(all, byRank)
		d.Answer, d.Tone = worst.Answer, worst.Tone
	case p.Gates != nil:
		d.Question = "Ship it?"
		d.Answer, d.Tone = "Yes: every requirement is met.", "good"
	}
	if p.compares {
		p.Title = "Comparison"
	}
	d.Models = firstOf(all, p.most)
	d.Omitted = len(all) - len(d.Models)
	if n := len(p.report.Failures); n > 0 {
		d.Question = "Ship it?"
		d.Answer, d.Tone = fmt.Sprintf("No: a requirement fails in %d %s.", n, plural(n, "place")), "bad"
	}
}

func byRank(a, b standing) int { return cmp.Compare(a.rank, b.rank) }

func (p *page) answerShip(all []standing) {
	d := &p.Decision
	best := slices.MaxFunc(all, byRank)
	d.Answer, d.Tone = best.Answer, best.Tone
	if len(all) == 1 {
		return
	}
	var fit []string
	for _, s := range all {
		if s.rank == better {
			fit = append(fit, s.Name)
		}
	}
	switch len(fit) {
	case 0:
		d.Answer = "No challenger is clearly better without harm."
	case 1:
		d.Answer = "Yes: " + fit[0] + ". No harm shows in it."
	default:
		d.Answer = "Yes: " + listed(fit, "other") + ". No harm shows in them."
	}
}

// listed names the first few, and counts the rest.
func listed(all []string, noun string) string { return listedWith(", ", all, noun) }

func listedWith(separator string, all []string, noun string) string {
	const most = 3
	text := strings.Join(firstOf(all, most), separator)
	if more := len(all) - most; more > 0 {
		text += fmt.Sprintf(" and %d %s", more, plural(more, noun))
	}
	return text
}

func (p *page) standingOf(model string) standing {
	s := standing{Name: p.name(model), metrics: map[string][]string{}, harmed: p.harmedBy(model)}
	for _, res := range p.overall {
		if word := phrase.Verdict(res); modelOf(res) == model && word != "" {
			s.metrics[word] = append(s.metrics[word], brief(res.Metric, 40))
		}
	}
	s.rank = s.outcome()
	s.Tone = outcomeTones[s.rank]
	s.Answer = driftAnswers[s.rank]
	baseline := "its baseline"
	if p.first != "" {
		s.Answer = shipAnswers[s.rank]
		baseline = p.name(p.first)
	}
	s.Text = s.sentence(baseline)
	return s
}

func (p *page) harmedBy(model string) (places []string) {
	var harmed []assay.Result
	for _, res := range p.sliced {
		if modelOf(res) == model && phrase.Verdict(res) == "worse" {
			harmed = append(harmed, res)
		}
	}
	slices.SortStableFunc(harmed, func(a, b assay.Result) int { return cmp.Compare(statistic(a), statistic(b)) })
	for _, f := range p.report.Findings {
		if f.Model == model && f.Verdict == "worse" {
			places = append(places, brief(f.Segment, 120))
		}
	}
	for _, name := range phrase.Distinct(harmed, sliceOf) {
		isSame := func(place string) bool { return asSlice.Replace(place) == name }
		if !slices.ContainsFunc(firstOf(places, len(p.report.Findings)), isSame) {
			places = append(places, brief(name, 120))
		}
	}
	return places
}

// asSlice writes a segment of one value as a slice is written.
var asSlice = strings.NewReplacer(" == ", " = ", "'", "")

func (s *standing) outcome() outcome {
	gains, losses := s.metrics["better"] != nil, s.metrics["worse"] != nil
	switch {
	case losses && gains:
		return mixed
	case losses:
		return worse
	case s.harmed != nil:
		return harmsSome
	case gains:
		return better
	case s.metrics["changed"] != nil:
		return moved
	case s.metrics["too_few"] != nil && len(s.metrics) == 1:
		return untested
	}
	return unclear
}

func (s *standing) sentence(baseline string) string {
	var parts []string
	for _, word := range []string{"better", "worse"} {
		if names := s.metrics[word]; names != nil {
			parts = append(parts, fmt.Sprintf("%s than %s on %s", word, baseline, listed(names, "other metric")))
		}
	}
	text := s.Name + " is " + cmp.Or(strings.Join(parts, ", and "), "not clearly better or worse than "+baseline+" overall") + "."
	if names := s.metrics["changed"]; names != nil {
		text += " Its " + listed(names, "other metric") + " changed."
	}
	if s.harmed != nil {
		text += " It is clearly worse where " + listedWith("; ", s.harmed, "other place") + "."
	}
	return text
}
