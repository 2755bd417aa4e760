package metric

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/suggest"
)

// A tool is another program's names and conventions.
type tool struct {
	names    map[string]string // its name to ours, perhaps with options
	defaults map[string]settings
}

type settings = map[string]string

// machineEpsilon is where scikit-learn clips float64 probabilities.
const machineEpsilon = "2.220446049250313e-16"

var xgboostNames = map[string]string{"merror": "classification_error"}

var tools = map[string]tool{
	// assay's own defaults are those of XGBoost 1.
	"xgboost1": {names: xgboostNames},
	"xgboost": {names: xgboostNames, defaults: map[string]settings{
		"map": {"denominator": "min"},
		"pre": {"denominator": "min"},
	}},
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
			"logloss":  {"eps": machineEpsilon},
			"mlogloss": {"eps": machineEpsilon},
			"ndcg":     {"gain": "linear", "ties": "average", "empty": "zero"},
		},
	},
	"paddle": {
		names: map[string]string{"acc": "accuracy", "log_loss": "logloss", "cross_entropy": "mlogloss", "positive_negative_pair": "pnpair"},
		defaults: map[string]settings{
			"auc":             {"thresholds": "4095", "labels": "sign"},
			"last-column-auc": {"labels": "sign"},
		},
	},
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
		for _, average := range averages {
			names[name+"_"+average] = name + ":average=" + average
		}
	}
	return names
}

// Tools lists the values of Dialect.Like.
func Tools() []string { return slices.Sorted(maps.Keys(tools)) }

// Conventions returns what Dialect.Like changes for a tool: the spec that each of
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

// translate returns our name for one of the tool's, and the options that it implies.
func (t tool) translate(name string) (string, []string) {
	ours, ok := t.names[name]
	if !ok {
		return name, nil
	}
	fields := strings.Split(ours, ":")
	return fields[0], fields[1:]
}

// explainUnknown improves on err if name is another tool's, or a slip from one of this tool's.
func explainUnknown(name string, t tool, err error) error {
	for _, like := range Tools() {
		if ours, ok := tools[like].names[name]; ok {
			return fmt.Errorf("that is a name in %s; did you mean %q, or to add --like %s?", like, ours, like)
		}
	}
	if best, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(t.names))); ok && !strings.Contains(err.Error(), "did you mean") {
		return fmt.Errorf("there is no such metric; did you mean %q?", best)
	}
	return err
}
