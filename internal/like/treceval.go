package like

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/suggest"
)

// trecEval also has the names of ir_measures, which computes with it.
func trecEval() Tool {
	const usual = "5,10,15,20,30,100,200,500,1000"
	t := Tool{
		names: map[string]string{
			"P": "pre", "map_cut": "map", "ndcg_cut": "ndcg", "success": "hit", "recip_rank": "mrr", "Rprec": "rprec",
			"infAP": "infap", "set_P": "pre", "set_F": "set_f", "iprec_at_recall": "iprec",

			"nDCG": "ndcg", "AP": "map", "MAP": "map", "RR": "mrr", "MRR": "mrr", "R": "recall", "Success": "hit", "Bpref": "bpref",
			"Judged": "judged", "ERR": "err", "RBP": "rbp", "IPrec": "iprec", "SetP": "pre", "SetR": "set_recall", "SetF": "set_f",
			"NumQ": "num_q", "NumRet": "num_ret", "NumRel": "num_rel", "NumRelRet": "num_rel_ret",
		},
		cutoffs: map[string]string{
			"P": usual, "map_cut": usual, "ndcg_cut": usual, "recall": usual, "success": "1,5,10",
			"iprec_at_recall": "0.00,0.10,0.20,0.30,0.40,0.50,0.60,0.70,0.80,0.90,1.00",
		},
		sets: map[string]string{"official": "num_q,num_ret,num_rel,num_rel_ret,map,gm_map,Rprec,bpref,recip_rank,iprec_at_recall,P"},
		defaults: map[string]settings{
			"ndcg":     {"ties": "doc", "empty": "zero", "gain": "linear"},
			"map":      {"ties": "doc", "empty": "zero"},
			"iprec":    {"ties": "doc", "rounding": "trec9"},
			"11pt_avg": {"ties": "doc", "rounding": "trec9"},
		},
		brackets: true,
	}
	for _, name := range []string{"pre", "recall", "mrr", "hit", "rprec", "bpref", "infap", "gm_map", "judged", "err", "rbp"} {
		t.defaults[name] = settings{"ties": "doc"}
	}
	return t
}

// Split cuts a list of specs at the commas that are not in brackets.
func Split(list string) (specs []string) {
	for text := range strings.SplitSeq(list, ",") {
		if last := len(specs) - 1; last >= 0 && strings.Count(specs[last], "(") > strings.Count(specs[last], ")") {
			specs[last] += "," + text
		} else {
			specs = append(specs, text)
		}
	}
	return specs
}

var (
	bracketForm = regexp.MustCompile(`^(\w+)\(([^()]*)\)(@[^:]*)?(:.*)?$`)
	setFForm    = regexp.MustCompile(`^set_F[._]([^:]+)(:.*)?$`)
)

// Respell rewrites the tool's own ways to give options, P(rel=2)@10 and set_F.2, in the grammar of specs.
func (t Tool) Respell(text string) (string, error) {
	if !t.brackets {
		return text, nil
	}
	if m := setFForm.FindStringSubmatch(text); m != nil {
		text = "set_F(beta=" + m[1] + ")" + m[2]
	}
	m := bracketForm.FindStringSubmatch(text)
	if m == nil {
		return text, nil
	}
	name, options := m[1], ""
	for pair := range strings.FieldsFuncSeq(m[2], func(r rune) bool { return r == ',' }) {
		key, value, _ := strings.Cut(pair, "=")
		key = strings.TrimSpace(key)
		option, err := optionOf(key, strings.Trim(value, ` '"`))
		if err != nil {
			return "", err
		}
		options += ":" + option
		if name == "NumRet" && key == "rel" {
			name = "NumRelRet"
		}
	}
	return name + m[3] + options + m[4], nil
}

// optionOf returns ours for a key of ir_measures.
func optionOf(key, value string) (string, error) {
	choices := map[string]map[string]string{
		"judged_only": {"True": "unjudged=drop", "False": "unjudged=keep"},
		"dcg":         {"log2": "gain=linear", "exp-log2": "gain=exponential"},
	}
	switch key {
	case "rel":
		return "relevant_from=" + value, nil
	case "p":
		return "p=" + value, nil
	case "beta":
		square, err := strconv.ParseFloat(value, 64)
		if err != nil || square < 0 {
			return "", fmt.Errorf("beta cannot be %s; give a number from 0", suggest.Quote(value))
		}
		return fmt.Sprint("beta=", math.Sqrt(square)), nil
	case "judged_only", "dcg":
		if option, ok := choices[key][value]; ok {
			return option, nil
		}
		return "", fmt.Errorf("%s cannot be %s; %s", key, suggest.Quote(value), suggest.Cure(value, slices.Sorted(maps.Keys(choices[key]))))
	}
	return "", fmt.Errorf("there is no key %s; %s", suggest.Quote(key), suggest.Cure(key, []string{"rel", "judged_only", "dcg", "p", "beta"}))
}
