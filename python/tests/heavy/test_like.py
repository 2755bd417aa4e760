"""Hold each --like to the real tool, on seeded rows with ties and weights.

Where a tool has a fault that docs/migrating.md lists, the rows avoid it.
"""

import json
import subprocess

import lightgbm
import numpy as np
import paddle
import pytest
import xgboost
from sklearn import metrics

from support import ASSAY

ROWS, CLASSES = 3000, 4
PER_CLASS = ",".join(f"p{k}" for k in range(CLASSES))


@pytest.fixture(params=[1, 2, 3])
def d(request):
    """Every value is a multiple of 1/64, so it is the same in float32, and scores tie often."""
    rng = np.random.default_rng(request.param)
    pred = rng.integers(1, 64, ROWS) / 64
    sizes = rng.multinomial(ROWS - 300, rng.dirichlet(np.ones(150))) + 2
    query = np.repeat(np.arange(150), sizes)
    grade = np.minimum(rng.integers(0, 4, ROWS), rng.integers(0, 4, ROWS))
    grade[np.cumsum(sizes) - 1] = 1
    by_class = (rng.multinomial(60, np.full(CLASSES, 1 / CLASSES), ROWS) + 1) / 64
    return {
        "label": (rng.random(ROWS) < pred).astype(int),
        "pred": pred,
        "edge": np.where(rng.random(ROWS) < 0.01, rng.integers(0, 2, ROWS), pred),  # with scores of 0 and 1
        "weight": rng.integers(0, 200, ROWS) / 64,
        "real": rng.integers(-200, 200, ROWS) / 64,
        "query": query,
        "query_weight": (rng.integers(1, 200, 150) / 64)[query],
        "grade": grade,
        "sparse_grade": grade * (query % 5 > 0),  # a fifth of the queries have nothing relevant
        "class": np.array([rng.choice(CLASSES, p=p) for p in by_class]),
        "tied": (by_class == by_class.max(1, keepdims=True)).sum(1) > 1,
        **{f"p{k}": by_class[:, k] for k in range(CLASSES)},
    }


@pytest.fixture
def assay(d, tmp_path):
    path = tmp_path / "rows.csv"
    np.savetxt(path, np.column_stack(list(d.values())), "%.17g", ",", header=",".join(d), comments="")

    def evaluate(like, spec, detail=None, **columns):
        flags = [f"--{flag}={name}" for flag, name in columns.items() if name]
        command = [ASSAY, "eval", path, "--like", like, "-m", spec, "--format=json", *flags]
        result = json.loads(subprocess.check_output(command))["results"][0]
        return result["details"][detail] if detail else result["value"]

    return evaluate


def matrix(d):
    return np.column_stack([d[f"p{k}"] for k in range(CLASSES)])


def sizes(d):
    return np.bincount(d["query"])


@pytest.mark.parametrize("weight", [None, "weight"])
def test_sklearn(d, assay, weight):
    w, y, p, scores = d.get(weight), d["label"], d["pred"], matrix(d)
    binary, classes, real = {}, {"label": "class", "pred": PER_CLASS}, {"label": "real"}
    cases = [(name, binary, (y, p), {}) for name in ("roc_auc_score", "average_precision_score", "brier_score_loss")]
    cases += [("log_loss", {"pred": "edge"}, (y, d["edge"]), {})]
    cases += [(f"{name}_error", real, (d["real"], p), {}) for name in ("mean_absolute", "mean_squared", "root_mean_squared")]
    cases += [("r2_score", real, (d["real"], p), {}), ("roc_auc_score", binary, (y, p), {"max_fpr": 0.15})]
    for name in ("accuracy_score", "balanced_accuracy_score", "matthews_corrcoef", "zero_one_loss"):
        cases += [(name, binary, (y, p >= 0.5), {}), (name, classes, (d["class"], scores.argmax(1)), {})]
    for name in ("precision_score", "recall_score", "f1_score"):
        cases += [(name, binary, (y, p >= 0.5), {})]
        cases += [(name, classes, (d["class"], scores.argmax(1)), {"average": a}) for a in ("macro", "micro", "weighted")]
    for name, columns, args, options in cases:
        spec = name + "".join(f":{key}={value}" for key, value in options.items())
        want = getattr(metrics, name)(*args, sample_weight=w, **options)
        assert assay("sklearn", spec, weight=weight, **columns) == pytest.approx(want, abs=1e-12), spec

    def of_classes(spec, detail=None):
        return assay("sklearn", spec, detail, weight=weight, **classes)

    assert of_classes("mlogloss") == pytest.approx(metrics.log_loss(d["class"], scores, sample_weight=w), abs=1e-12)
    want = metrics.roc_auc_score(d["class"], scores, multi_class="ovr", sample_weight=w)
    assert of_classes("roc_auc_ovr") == pytest.approx(want, abs=1e-12)
    want = metrics.confusion_matrix(d["class"], scores.argmax(1), sample_weight=w)
    assert of_classes("confusion_matrix", "matrix") == want.tolist()
    # scikit-learn has no weights for ovo, so it gets each row as often as it weighs.
    rows = np.repeat(np.arange(ROWS), 1 if w is None else (w * 64).astype(int))
    want = metrics.roc_auc_score(d["class"][rows], scores[rows], multi_class="ovo")
    assert of_classes("roc_auc_ovo") == pytest.approx(want, abs=1e-12)


@pytest.mark.parametrize("weight", [None, "weight"])
def test_sklearn_curves(d, assay, weight):
    args = {"y_true": d["label"], "y_score": d["pred"], "sample_weight": d.get(weight)}
    precision, recall, thresholds = metrics.precision_recall_curve(**args)
    best = np.flatnonzero(precision[:-1] >= 0.8)[0]
    assert assay("sklearn", "recall_at_precision@0.8", weight=weight) == pytest.approx(recall[best], abs=1e-12)
    assert assay("sklearn", "recall_at_precision@0.8", "threshold", weight=weight) == thresholds[best]
    fpr, tpr, thresholds = metrics.roc_curve(**args, drop_intermediate=False)
    best = np.argmax(tpr * (fpr <= 0.1))
    assert assay("sklearn", "tpr_at_fpr@0.1", weight=weight) == pytest.approx(tpr[best], abs=1e-12)
    assert assay("sklearn", "tpr_at_fpr@0.1", "threshold", weight=weight) == thresholds[best]


@pytest.mark.parametrize("k", [None, 5])
def test_sklearn_ndcg(d, assay, k):
    lists = [d["query"] == q for q in range(150)]
    each = [metrics.ndcg_score([d["sparse_grade"][rows]], [d["pred"][rows]], k=k) for rows in lists]
    want = np.average(each, weights=[d["query_weight"][rows][0] for rows in lists])
    got = assay("sklearn", "ndcg_score" + (f"@{k}" if k else ""), label="sparse_grade", group="query", weight="query_weight")
    assert got == pytest.approx(want, abs=1e-12)


def by_xgboost(metric, label, score, weight=None, group=None):
    """A model with no trees predicts its base margin, which this objective leaves as it is."""
    data = xgboost.DMatrix(np.zeros((ROWS, 1)), label, base_margin=score, weight=weight, group=group)
    params = {"eval_metric": metric, "objective": "reg:squarederror", "base_score": 0.5}
    if score.ndim == 2:
        data.set_base_margin(np.log(score))
        params = {"eval_metric": metric, "objective": "multi:softprob", "num_class": CLASSES}
    return float(xgboost.Booster(params, [data]).eval(data).rsplit(":", 1)[1])


def by_lightgbm(metric, label, score, weight=None, group=None):
    name, _, k = metric.partition("@")
    params = {"objective": "custom", "metric": name, "eval_at": [int(k or 1)], "verbose": -1}
    if score.ndim == 2:
        params["num_class"] = CLASSES
    data = lightgbm.Dataset(np.zeros((ROWS, 1)), label, init_score=score, weight=weight, group=group, params=params)
    return lightgbm.Booster(params, data).eval_train()[0][2]


@pytest.mark.parametrize("weight", [None, "weight"])
@pytest.mark.parametrize(
    ("like", "label", "pred", "names"),
    [
        ("xgboost", "label", "pred", "auc aucpr error error@0.25"),
        ("xgboost", "label", "edge", "logloss"),
        ("xgboost", "real", "pred", "rmse mae"),
        ("xgboost", "class", PER_CLASS, "merror mlogloss"),
        ("lightgbm", "label", "pred", "auc average_precision binary_error"),
        ("lightgbm", "label", "edge", "binary_logloss cross_entropy"),
        ("lightgbm", "real", "pred", "l1 l2 rmse r2"),
        ("lightgbm", "class", PER_CLASS, "multi_logloss"),
    ],
)
def test_boosters(d, assay, like, label, pred, names, weight):
    tool = by_xgboost if like == "xgboost" else by_lightgbm
    for name in names.split():
        want = tool(name, d[label], d[pred] if pred in d else matrix(d), d.get(weight))
        assert assay(like, name, label=label, pred=pred, weight=weight) == pytest.approx(want, abs=1e-6), name


@pytest.mark.parametrize(("label", "weight"), [("sparse_grade", None), ("grade", "query_weight")])
@pytest.mark.parametrize(
    ("like", "names"),
    [("xgboost", "ndcg@5 ndcg@30 ndcg@5- map@5 map@30 map@5- pre@5 pre@30"), ("lightgbm", "ndcg@5 ndcg@30 map@5 map@30")],
)
def test_ranking(d, assay, like, names, label, weight):
    for name in names.split():
        y = d[label] if name.startswith("ndcg") else (d[label] > 0).astype(int)
        if like == "xgboost":
            want = by_xgboost(name, y, d["pred"], weight and d[weight][np.cumsum(sizes(d)) - 1], sizes(d))
        else:
            want = by_lightgbm(name, y, d["pred"], d.get(weight), sizes(d))
        assert assay(like, name, label=label, group="query", weight=weight) == pytest.approx(want, abs=1e-6), name


@pytest.mark.parametrize("like", ["xgboost", "lightgbm"])
def test_boosters_do_not_weigh_an_empty_query(d, assay, like):
    weights = d["query_weight"][np.cumsum(sizes(d)) - 1]
    if like == "xgboost":
        theirs = by_xgboost("ndcg@5", d["sparse_grade"], d["pred"], weights, sizes(d))
    else:
        theirs = by_lightgbm("ndcg@5", d["sparse_grade"], d["pred"], d["query_weight"], sizes(d))
    scored = assay(like, "ndcg@5-", label="sparse_grade", group="query", weight="query_weight")
    assert theirs == pytest.approx(scored + 30 / weights.sum(), abs=1e-6)


@pytest.mark.parametrize("name", ["ndcg", "map", "pre"])
def test_xgboost_stops_at_32_without_k(d, assay, name):
    y = d["grade"] if name == "ndcg" else (d["grade"] > 0).astype(int)
    theirs = by_xgboost(name, y, d["pred"], group=sizes(d))
    assert assay("xgboost", name + "@32", label="grade", group="query") == pytest.approx(theirs, abs=1e-6)
    assert assay("xgboost", name, label="grade", group="query") != pytest.approx(theirs, abs=1e-6)


def test_lightgbm_counts_a_tie_for_first_as_wrong(d, assay):
    scores = matrix(d)
    ours = assay("lightgbm", "multi_error", label="class", pred=PER_CLASS)
    extra = np.mean(d["tied"] & (scores.argmax(1) == d["class"]))
    assert extra > 0
    assert ours + extra == pytest.approx(by_lightgbm("multi_error", d["class"], scores), abs=1e-12)


@pytest.mark.parametrize("weight", [None, "weight"])
def test_paddle(d, assay, weight):
    # Paddle has no weights, so it gets each row as often as it weighs.
    rows = np.repeat(np.arange(ROWS), (d[weight] * 64).astype(int) if weight else 1)
    y, p = d["label"][rows, None], d["edge"][rows, None].astype(np.float32)

    def stat():
        return paddle.zeros([1, 4096], "int64")

    both = paddle.to_tensor(np.hstack([1 - p, p]))
    for label in ("label", "grade"):  # The operator takes every class but 0 as positive.
        want = paddle._C_ops.auc(both, paddle.to_tensor(d[label][rows, None]), stat(), stat(), None, "ROC", 4095, 0)[0]
        assert assay("paddle", "auc", label=label, pred="edge", weight=weight) == pytest.approx(float(want), abs=1e-12)
    precision = paddle.metric.Precision()
    precision.update(p, y)
    assert assay("paddle", "precision", pred="edge", weight=weight) == pytest.approx(precision.accumulate(), abs=1e-12)
    recall = paddle.metric.Recall()
    recall.update(p, y)  # It rounds a score of 0.5 to even, so down.
    got = assay("paddle", "recall:threshold=0.5001", pred="edge", weight=weight)
    assert got == pytest.approx(recall.accumulate(), abs=1e-12)
    rows = rows[~d["tied"][rows]]  # Its top-k picks any of the largest scores.
    scores, classes = paddle.to_tensor(matrix(d)[rows]), paddle.to_tensor(d["class"][rows, None])
    columns = {"label": "class", "pred": PER_CLASS, "weight": weight, "where": "tied == 0"}
    assert assay("paddle", "acc", **columns) == pytest.approx(float(paddle.metric.accuracy(scores, classes)), abs=1e-6)
    want = paddle.nn.functional.cross_entropy(scores, classes, use_softmax=False)
    assert assay("paddle", "cross_entropy", **columns) == pytest.approx(float(want), abs=1e-9)
