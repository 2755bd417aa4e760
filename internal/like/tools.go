package like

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
			"map":            {"denominator": "min"},
			"pre":            {"denominator": "min"},
			"gamma-deviance": {"shift": "1e-6"},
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
			"xendcg": "ndcg", "xe_ndcg": "ndcg", "xe_ndcg_mart": "ndcg", "xendcg_mart": "ndcg",
			"multiclassova": "mlogloss", "multiclass_ova": "mlogloss", "ova": "mlogloss", "ovr": "mlogloss",
			"quantile": "quantile@0.9", "mean_absolute_percentage_error": "mape",
			"poisson": "poisson-nloglik", "gamma": "gamma-nloglik", "tweedie": "tweedie-nloglik", "gamma_deviance": "gamma-deviance:reduce=sum",
			"kullback_leibler": "kldiv", "cross_entropy_lambda": "xentlambda",
		},
		defaults: map[string]settings{
			"logloss":         {"eps": "1e-15"},
			"mlogloss":        {"eps": "1e-15"},
			"map":             {"denominator": "min"},
			"mape":            {"floor": "1"},
			"huber":           {"delta": "0.9"},
			"kldiv":           {"eps": "1e-12"},
			"poisson-nloglik": {"constant": "drop", "eps": "1e-10"},
		},
	},
	"sklearn": {
		names: sklearnNames(),
		defaults: map[string]settings{
			"logloss":    {"eps": machineEpsilon},
			"mlogloss":   {"eps": machineEpsilon},
			"ndcg":       {"gain": "linear", "ties": "average", "empty": "zero"},
			"precision":  {"absent": "skip"},
			"recall":     {"absent": "skip"},
			"f1":         {"absent": "skip"},
			"fbeta":      {"absent": "skip"},
			"jaccard":    {"absent": "skip"},
			"mape":       {"floor": machineEpsilon},
			"d2_logloss": {"eps": machineEpsilon},
		},
		multiClass: map[string]string{"auc": "auc:multi=ovr", "ap": "ap:multi=ovr", "logloss": "mlogloss", "brier": "mbrier"},
		multiLabel: map[string]string{
			"auc": "auc:multi=ovr", "ap": "ap:multi=ovr", "logloss": "mlogloss", "brier": "mbrier", "rmse": "rmse:average=macro",
			"accuracy": "accuracy:match=all", "classification_error": "classification_error:match=all",
			"precision": "precision:absent=zero", "recall": "recall:absent=zero", "f1": "f1:absent=zero",
			"fbeta": "fbeta:absent=zero", "jaccard": "jaccard:absent=zero", "rmsle": "rmsle:average=macro",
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

// sklearnNames has the names of functions and of scorers.
func sklearnNames() map[string]string {
	names := map[string]string{
		"roc_auc": "auc", "roc_auc_ovr": "auc:multi=ovr", "roc_auc_ovo": "auc:multi=ovo", "average_precision": "ap",
		"roc_auc_ovr_weighted": "auc:multi=ovr:average=weighted", "roc_auc_ovo_weighted": "auc:multi=ovo:average=weighted",
		"brier_score_loss": "brier", "zero_one_loss": "classification_error", "hamming_loss": "classification_error:match=each",
		"matthews_corrcoef": "mcc", "confusion_matrix": "confusion", "roc_auc_score": "auc", "average_precision_score": "ap",
		"cohen_kappa_score": "kappa", "top_k_accuracy": "accuracy@2", "top_k_accuracy_score": "accuracy@2",
		"mean_pinball_loss": "quantile", "mean_tweedie_deviance": "tweedie-deviance@0",
		"d2_absolute_error_score": "d2_pinball@0.5", "d2_tweedie_score": "d2_tweedie@0", "d2_log_loss_score": "d2_logloss",
		"label_ranking_average_precision_score": "lrap", "label_ranking_loss": "ranking_loss",
		"neg_brier_score": "-brier", "neg_max_error": "-max_error", "neg_negative_likelihood_ratio": "-negative_likelihood_ratio",
	}
	for name, loss := range map[string]string{
		"log_loss": "logloss", "mean_absolute_error": "mae", "median_absolute_error": "median_ae", "mean_absolute_percentage_error": "mape",
		"mean_squared_error": "mse", "root_mean_squared_error": "rmse", "mean_squared_log_error": "msle", "root_mean_squared_log_error": "rmsle",
		"mean_poisson_deviance": "poisson-deviance", "mean_gamma_deviance": "gamma-deviance",
	} {
		names[name] = loss
		names["neg_"+name] = "-" + loss
	}
	for _, name := range []string{
		"accuracy", "balanced_accuracy", "precision", "recall", "f1", "fbeta", "jaccard", "r2", "ndcg", "explained_variance", "d2_pinball", "d2_brier",
	} {
		names[name+"_score"] = name
	}
	for _, name := range []string{"precision", "recall", "f1", "jaccard"} {
		for _, average := range []string{"macro", "micro", "weighted", "samples"} {
			names[name+"_"+average] = name + ":average=" + average
		}
	}
	return names
}
