"""Every name of each --like, on binary, multi-class and multi-label input: where the tool gives a value, assay gives that one."""

import re
import warnings

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn import metrics

import assay
from support import ROOT

ROWS = 500
RNG = np.random.default_rng(15)
WEIGHT = RNG.integers(1, 200, ROWS) / 64


def drawn(scores):
    return np.array([RNG.choice(len(p), p=p) for p in scores])


def as_float32(scores):
    return scores.astype(np.float32).astype(float)


ONE, CLASSES = as_float32(RNG.uniform(0.01, 0.99, ROWS)), RNG.dirichlet(np.ones(4), ROWS)
UNSEEN = np.column_stack([CLASSES, np.zeros(ROWS)])
TAGS = as_float32(RNG.uniform(0.01, 0.99, (ROWS, 3)))
SHAPES = {
    "binary": ((RNG.random(ROWS) < ONE).astype(int), ONE),
    "multi-class": (drawn(CLASSES), CLASSES),
    "an unseen class": (drawn(CLASSES), UNSEEN),
    "multi-label": ((RNG.random(TAGS.shape) < TAGS).astype(int), TAGS),
    "an unseen label": ((RNG.random(TAGS.shape) < TAGS) * [1, 1, 0], TAGS * [1, 1, 0.25]),
    "one-hot": (np.eye(4, dtype=int)[drawn(CLASSES)], CLASSES),
    "several targets": (as_float32(TAGS * 4 + RNG.normal(size=TAGS.shape)), TAGS),
}

pytestmark = [
    pytest.mark.parametrize("shape", SHAPES),
    pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"]),
]


def names_of(tool):
    return re.findall(rf"^--like {tool}: (\w+) is", (ROOT / "api/specs.txt").read_text(), re.MULTILINE)


def compare(tool, names, theirs, shape, weight, tolerance):
    y, scores = SHAPES[shape]
    compared = 0
    for name in names:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                want = theirs(name, y, scores, weight)
        except (ValueError, xgboost.core.XGBoostError, lightgbm.basic.LightGBMError):
            continue  # The tool refuses this shape.
        if want is None:
            continue
        result = assay.evaluate(None, name, label=y, pred=scores, weight=weight, like=tool).results[0]
        if result.value is None and "unseen" in shape:
            continue  # Where a class has no rows the tools give NaN, 0 or 0.5, and assay the reason.
        assert result.value == pytest.approx(want, abs=tolerance, rel=1e-14), name
        compared += 1
    return compared


OF_SCORES = (
    "average_precision",
    "log_loss",
    "brier",
    "mean_",
    "median_",
    "max_",
    "root_",
    "r2",
    "d2",
    "explained",
    "top_k",
    "label_rank",
)
FUNCTIONS = {
    "average_precision": "average_precision_score",
    "top_k_accuracy": "top_k_accuracy_score",
    "brier_score": "brier_score_loss",
}


def by_sklearn(name, y, scores, weight):
    hard = scores.argmax(1) if y.ndim < scores.ndim else (scores >= 0.5).astype(int)
    base, _, average = name.rpartition("_")
    if name in ("ndcg_score", "confusion_matrix"):  # One takes a query in each row, and the other is no number.
        return None
    if name == "neg_negative_likelihood_ratio":
        return -metrics.class_likelihood_ratios(y, hard, sample_weight=weight)[1]
    if name == "neg_max_error":  # It takes no weights, and none of these is 0.
        return -metrics.max_error(y, scores)
    if name.startswith("neg_"):
        return -by_sklearn(name.removeprefix("neg_"), y, scores, weight)
    if name.startswith("roc_auc"):
        pairing = {"multi_class": "ovo" if "ovo" in name else "ovr", "average": "weighted" if average == "weighted" else "macro"}
        return metrics.roc_auc_score(y, scores, sample_weight=weight, **pairing)
    if average in ("macro", "micro", "weighted", "samples"):
        return getattr(metrics, f"{base}_score")(y, hard, average=average, sample_weight=weight)
    if name == "fbeta_score@2":
        return metrics.fbeta_score(y, hard, beta=2, sample_weight=weight)
    return getattr(metrics, FUNCTIONS.get(name, name))(y, scores if name.startswith(OF_SCORES) else hard, sample_weight=weight)


def test_sklearn(shape, weight):
    names = [name.replace("fbeta_score", "fbeta_score@2") for name in names_of("sklearn")]
    if SHAPES[shape][0].ndim == 2:  # For labels it ignores multi_class, and assay refuses to pair them.
        names = [name for name in names if "ovo" not in name]
    assert compare("sklearn", names, by_sklearn, shape, weight, 1e-9) >= 4


def by_xgboost(name, y, scores, weight):
    """A model with no trees predicts its base margin."""
    params = {"eval_metric": name, "objective": "reg:squarederror", "base_score": 0.5}
    margin = scores
    if y.ndim < scores.ndim:
        params, margin = (
            {"eval_metric": name, "objective": "multi:softprob", "num_class": scores.shape[1]},
            np.log(scores + 1e-30),
        )
    elif name in ("merror", "mlogloss") or (y.dtype == float and name not in ("mae", "rmse")):
        return None  # It does not check that the labels suit the metric.
    data = xgboost.DMatrix(np.zeros((ROWS, 1)), y, base_margin=margin, weight=weight)
    return float(xgboost.Booster(params, [data]).eval(data).rsplit(":", 1)[1])


def test_xgboost(shape, weight):
    names = [*names_of("xgboost"), "auc", "aucpr", "logloss", "mlogloss", "error", "error@0.3", "mae", "rmse"]
    assert compare("xgboost", names, by_xgboost, shape, weight, 2e-6) >= 2


def by_lightgbm(name, y, scores, weight):
    of_classes = name.startswith(("multi", "softmax", "ov"))
    if "ndcg" in name or name in ("lambdarank", "mean_average_precision") or of_classes != (scores.ndim == 2):
        return None  # Those need groups, or another shape.
    if name == "cross_entropy_lambda":  # It takes the intensity to be ln(1 + exp(score)).
        scores = np.log(np.expm1(scores))
    params = {"objective": "custom", "metric": name, "verbose": -1} | ({"num_class": scores.shape[1]} if scores.ndim == 2 else {})
    data = lightgbm.Dataset(np.zeros((ROWS, 1)), y, init_score=scores, weight=weight, params=params)
    return lightgbm.Booster(params, data).eval_train()[0][2]


def test_lightgbm(shape, weight):
    if SHAPES[shape][0].ndim == 2:
        pytest.skip("LightGBM has one label")
    assert compare("lightgbm", [*names_of("lightgbm"), "auc"], by_lightgbm, shape, weight, 1e-6) >= 4
