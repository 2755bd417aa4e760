// Package like holds the metric names and conventions of other tools.
package like

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/suggest"
)

// A Tool is another program's names and conventions.
type Tool struct {
	names    map[string]string // its name to ours, perhaps with options
	defaults map[string]settings
	// cutoffs lists the names that are written with their k, as P_10 or P.5,10, and the ks that they have alone.
	cutoffs map[string]string
	// multiClass and multiLabel say what one of our names stands for on such input, and byShape is the one in force.
	multiClass, multiLabel, byShape map[string]string
}

type settings = map[string]string

// machineEpsilon is where scikit-learn clips float64 probabilities.
const machineEpsilon = "2.220446049250313e-16"

var xgboostNames = map[string]string{"merror": "classification_error"}

var xgboostMultiClass = map[string]string{"auc": "auc:multi=ovr:average=weighted", "aucpr": "aucpr:multi=ovr"}

var tools = map[string]Tool{
	// assay's own defaults are those of XGBoost 1.
	"xgboost1": {names: xgboostNames, multiClass: map[string]string{"auc": xgboostMultiClass["auc"]}},
	"xgboost": {
		names: xgboostNames,
		defaults: map[string]settings{
			"map": {"denominator": "min"},
			"pre": {"denominator": "min"},
		},
		multiClass: xgboostMultiClass,
		multiLabel: map[string]string{"auc": "auc:multi=ovr", "aucpr": "aucpr:multi=ovr", "error": "error:reduce=mean"},
	},
	"lightgbm": {
		names: map[string]string{
			"l1": "mae", "mean_absolute_error": "mae", "regression_l1": "mae",
			"l2": "mse", "mean_squared_error": "mse", "regression": "mse", "regression_l2": "mse",
			"l2_root": "rmse", "root_mean_squared_error": "rmse",
			"binary": "logloss", "binary_logloss": "logloss", "binary_error": "error",
			"cross_entropy": "logloss:eps=1e-12", "xentropy": "logloss:eps=1e-12",
			"multiclass": "mlogloss", "multi_logloss": "mlogloss", "softmax": "mlogloss", "multi_error": "classification_error",
			"average_precision": "ap", "lambdarank": "ndcg", "rank_xendcg": "ndcg", "mean_average_precision": "map",
		},
		defaults: map[string]settings{
			"logloss":  {"eps": "1e-15"},
			"mlogloss": {"eps": "1e-15"},
			"map":      {"denominator": "min"},
		},
	},
	"sklearn": {
		names: sklearnNames(),
		defaults: map[string]settings{
			"logloss":   {"eps": machineEpsilon},
			"mlogloss":  {"eps": machineEpsilon},
			"ndcg":      {"gain": "linear", "ties": "average", "empty": "zero"},
			"precision": {"absent": "skip"},
			"recall":    {"absent": "skip"},
			"f1":        {"absent": "skip"},
		},
		multiClass: map[string]string{"auc": "auc:multi=ovr", "ap": "ap:multi=ovr", "logloss": "mlogloss", "brier": "mbrier"},
		multiLabel: map[string]string{
			"auc": "auc:multi=ovr", "ap": "ap:multi=ovr", "logloss": "mlogloss", "brier": "mbrier", "rmse": "rmse:average=macro",
			"accuracy": "accuracy:match=all", "classification_error": "classification_error:match=all",
			"precision": "precision:absent=zero", "recall": "recall:absent=zero", "f1": "f1:absent=zero",
		},
	},
	"trec_eval": trecEval(),
	"paddle": {
		names: map[string]string{
			"acc": "accuracy", "log_loss": "logloss", "cross_entropy": "mlogloss", "positive_negative_pair": "pnpair",
		},
		defaults: map[string]settings{
			"auc":             {"thresholds": "4095", "labels": "sign"},
			"last-column-auc": {"labels": "sign"},
		},
	},
}

func trecEval() Tool {
	const usual = "5,10,15,20,30,100,200,500,1000"
	t := Tool{
		names: map[string]string{
			"P": "pre", "map_cut": "map", "ndcg_cut": "ndcg", "success": "hit", "recip_rank": "mrr", "Rprec": "rprec",
		},
		cutoffs: map[string]string{"P": usual, "map_cut": usual, "ndcg_cut": usual, "recall": usual, "success": "1,5,10"},
		defaults: map[string]settings{
			"ndcg": {"ties": "doc", "empty": "zero", "gain": "linear"},
			"map":  {"ties": "doc", "empty": "zero"},
		},
	}
	for _, name := range []string{"pre", "recall", "mrr", "hit", "rprec", "bpref"} {
		t.defaults[name] = settings{"ties": "doc"}
	}
	return t
}

// SpellOut gives a spec of its own to each k of a name such as P or P.5,10.
func (t Tool) SpellOut(texts []string) (specs []string) {
	listing := "" // the name that a bare number continues, as P does in P.5,10
	for _, text := range texts {
		text = strings.TrimSpace(text)
		_, err := strconv.Atoi(text)
		if err == nil && listing != "" {
			specs = append(specs, listing+"."+text)
			continue
		}
		listing, _, _ = strings.Cut(text, ".")
		if t.cutoffs[listing] == "" {
			listing = ""
		}
		if t.cutoffs[text] == "" {
			specs = append(specs, text)
			continue
		}
		for k := range strings.SplitSeq(t.cutoffs[text], ",") {
			specs = append(specs, text+"_"+k)
		}
	}
	return specs
}

// WithAt rewrites P_10 and P.10 as P@10.
func (t Tool) WithAt(head string) string {
	i := strings.LastIndexAny(head, "_.")
	if i > 0 && t.cutoffs[head[:i]] != "" {
		return head[:i] + "@" + head[i+1:]
	}
	return head
}

// sklearnNames has the names of functions and of scorers. The neg_ scorers are
// left out, since their sign is not ours.
func sklearnNames() map[string]string {
	names := map[string]string{
		"roc_auc": "auc", "roc_auc_ovr": "auc:multi=ovr", "roc_auc_ovo": "auc:multi=ovo", "average_precision": "ap",
		"log_loss": "logloss", "brier_score_loss": "brier", "zero_one_loss": "classification_error",
		"mean_absolute_error": "mae", "mean_squared_error": "mse", "root_mean_squared_error": "rmse",
		"matthews_corrcoef": "mcc", "confusion_matrix": "confusion", "roc_auc_score": "auc", "average_precision_score": "ap",
	}
	for _, name := range []string{"accuracy", "balanced_accuracy", "precision", "recall", "f1", "r2", "ndcg"} {
		names[name+"_score"] = name
	}
	for _, name := range []string{"precision", "recall", "f1"} {
		for _, average := range []string{"macro", "micro", "weighted"} {
			names[name+"_"+average] = name + ":average=" + average
		}
	}
	return names
}

// Find returns a tool. "" is assay itself, which changes nothing.
func Find(name string) (Tool, error) {
	t, ok := tools[name]
	if !ok && name != "" {
		return t, fmt.Errorf("there are no conventions like %s; %s", suggest.Quote(name), suggest.Cure(name, Tools()))
	}
	return t, nil
}

// Default returns the tool's default for an option of a metric, or "" if it is assay's.
func (t Tool) Default(metric, option string) string { return t.defaults[metric][option] }

// Tools lists the names that Find knows.
func Tools() []string { return slices.Sorted(maps.Keys(tools)) }

// Conventions returns what a tool changes: the spec that each of
// its names stands for, and the defaults that differ from assay's, as specs.
func Conventions(like string) (names map[string]string, defaults []string) {
	t := tools[like]
	for _, name := range slices.Sorted(maps.Keys(t.defaults)) {
		spec := name
		for _, key := range slices.Sorted(maps.Keys(t.defaults[name])) {
			spec += ":" + key + "=" + t.defaults[name][key]
		}
		defaults = append(defaults, spec)
	}
	return maps.Clone(t.names), defaults
}

// ShapeConventions returns what a tool's names stand for with three or more score columns, and with several labels.
func ShapeConventions(like string) (multiClass, multiLabel map[string]string) {
	return maps.Clone(tools[like].multiClass), maps.Clone(tools[like].multiLabel)
}

// ForShape returns the tool as it reads input with so many columns.
func (t Tool) ForShape(labelColumns, scoreColumns int) Tool {
	switch {
	case labelColumns > 1:
		t.byShape = t.multiLabel
	case scoreColumns > 2:
		t.byShape = t.multiClass
	}
	return t
}

// Without returns the tool with nothing to say of some names, which a user has defined.
func (t Tool) Without(names []string) Tool {
	t.names = without(t.names, names)
	t.defaults = without(t.defaults, names)
	t.cutoffs = without(t.cutoffs, names)
	t.byShape = without(t.byShape, names)
	return t
}

func without[V any](all map[string]V, names []string) map[string]V {
	rest := maps.Clone(all)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

// Translate returns our name for one of the tool's, and the options that it implies, given those that were typed.
func (t Tool) Translate(name string, typed []string) (string, []string) {
	fields := []string{name}
	if ours, ok := t.names[name]; ok {
		fields = strings.Split(ours, ":")
	}
	shaped, ok := t.byShape[fields[0]]
	if !ok || slices.ContainsFunc(typed, choosesReading) {
		return fields[0], fields[1:]
	}
	more := strings.Split(shaped, ":")
	return more[0], slices.Concat(fields[1:], more[1:])
}

// choosesReading reports whether a typed option itself says how several columns are read.
func choosesReading(field string) bool {
	key, _, _ := strings.Cut(field, "=")
	return slices.Contains([]string{"column", "labels", "multi", "per", "bins", "thresholds", "max_fpr"}, strings.TrimSpace(key))
}

// ExplainUnknown improves on err if name is another tool's, or a slip from one of this tool's.
func (t Tool) ExplainUnknown(name string, err error) error {
	for _, like := range Tools() {
		other := tools[like]
		base, _, _ := strings.Cut(other.WithAt(name), "@")
		if ours, ok := other.names[base]; ok {
			return fmt.Errorf("that is a name in %s; did you mean %q, or to add --like %s?", like, ours, like)
		}
	}
	best, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(t.names)))
	if ok && !strings.Contains(err.Error(), "did you mean") {
		return fmt.Errorf("there is no such metric; did you mean %q?", best)
	}
	return err
}
