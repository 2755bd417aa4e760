"""scikit-learn's scorers, thresholds and isotonic regression, beside the real ones."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.multioutput import MultiOutputClassifier

import assay
import assay.sklearn

RNG = np.random.default_rng(7)
X = RNG.normal(size=(600, 3))
WEIGHT = RNG.integers(1, 5, 600) / 2
NOISY = X + RNG.normal(size=X.shape)

TARGETS = {
    "amounts": (PoissonRegressor(), np.exp(NOISY[:, 0] / 2)),
    "binary": (LogisticRegression(), (NOISY[:, 0] > 0.5).astype(int)),
    "classes": (LogisticRegression(), NOISY.argmax(axis=1)),
    "labels": (MultiOutputClassifier(LogisticRegression()), (NOISY > 0).astype(int)),
}


def target_of(name):
    if name.endswith("samples"):
        return "labels"
    if name.endswith(("macro", "micro", "weighted", "ovr", "ovo", "top_k_accuracy")):
        return "classes"
    return "amounts" if any(word in name for word in ("error", "deviance", "variance", "r2")) else "binary"


def is_of_clusters(name):
    return metrics.get_scorer(name)._score_func.__module__.startswith("sklearn.metrics.cluster")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [name for name in metrics.get_scorer_names() if not is_of_clusters(name)])
def test_each_scorer_has_the_value_and_the_sign_of_its_namesake(name):
    estimator, y = TARGETS[target_of(name)]
    estimator.fit(X, y)
    assert assay.sklearn.scorer(name, like="sklearn")(estimator, X, y) == pytest.approx(
        metrics.get_scorer(name)(estimator, X, y), rel=1e-9
    )


def scored_rows(rows, decimals):
    rng = np.random.default_rng(rows)
    pred = rng.uniform(0.01, 0.99, rows).round(decimals)
    return (rng.random(rows) < pred**2).astype(int), pred, rng.integers(0, 4, rows) / 2


@pytest.mark.parametrize(("rows", "decimals"), [(30, 2), (5000, 2), (200_000, 9)])
def test_isotonic(rows, decimals):
    label, pred, weight = scored_rows(rows, decimals)
    theirs = IsotonicRegression(out_of_bounds="clip").fit(pred, label, weight)
    ours = assay.curve("isotonic", label=label, pred=pred, weight=weight)
    mapped = np.interp(pred, ours["score"][::-1], ours["rate"][::-1])
    assert mapped == pytest.approx(theirs.predict(pred), abs=1e-9)
    for spec, loss in (("miscalibration", metrics.log_loss), ("miscalibration:loss=brier", metrics.brier_score_loss)):
        saved = loss(label, pred, sample_weight=weight) - loss(label, theirs.predict(pred), sample_weight=weight)
        assert assay.evaluate(metrics=spec, label=label, pred=pred, weight=weight)[spec] == pytest.approx(saved, abs=1e-9)


def test_threshold_curve():
    label, pred, _ = scored_rows(20_000, 4)
    exact = assay.curve("threshold", label=label, pred=pred, error=0)
    precision, recall, thresholds = metrics.precision_recall_curve(label, pred)
    assert exact["threshold"].tolist() == thresholds[::-1].tolist()
    assert exact["precision"] == pytest.approx(precision[-2::-1]) and exact["recall"] == pytest.approx(recall[-2::-1])
    for at in (0, 4000, -1):
        taken = pred >= exact["threshold"][at]
        assert [exact[name][at] for name in ("tn", "fp", "fn", "tp")] == metrics.confusion_matrix(label, taken).ravel().tolist()
        assert (exact["f1"][at], exact["share"][at]) == pytest.approx((metrics.f1_score(label, taken), taken.mean()))

    thin = assay.curve("threshold", label=label, pred=pred, error=0.02)
    assert len(thin["share"]) < 300
    gaps = [np.abs(exact[name][:, None] - thin[name]) for name in ("precision", "recall", "share")]
    assert np.max(gaps, axis=0).min(axis=1).max() <= 0.02


def test_classification_report_names_its_classes():
    names = np.array(["cat", "dog", "owl"])
    label, pred = names[NOISY.argmax(axis=1)], names[X.argmax(axis=1)]
    want = metrics.classification_report(label, pred, sample_weight=WEIGHT, output_dict=True)
    report = assay.evaluate(metrics="classification_report", label=label, pred=pred, weight=WEIGHT, pred_is="class")
    details = report.results[0].details
    assert details["classes"] == names.tolist()
    for ours, theirs in (("precision", "precision"), ("recall", "recall"), ("f1", "f1-score"), ("support", "support")):
        assert details[ours] == pytest.approx([want[name][theirs] for name in names])
    assert report["classification_report"] == pytest.approx(want["macro avg"]["f1-score"])
    assert f"owl            {want['owl']['precision']:.6f}" in str(report)


def test_kappa_of_predicted_classes_goes_by_their_numbers_or_their_order():
    label, pred = np.array([1, 2, 5, 5]), np.array([2, 2, 1, 5])
    spec = "kappa:weights=linear"
    want = metrics.cohen_kappa_score(label, pred, weights="linear", labels=range(6))
    assert assay.evaluate(metrics=spec, label=label, pred=pred, pred_is="class")[spec] == pytest.approx(want)
    words = np.array(["", "low", "mid", "", "", "high"])
    rows = {"label": words[label], "pred": words[pred]}
    assert "--classes" in assay.evaluate(rows, spec, pred_is="class").notices[0]
    cured = assay.evaluate(rows, spec, pred_is="class", classes="low,mid,high")
    assert cured[spec] == pytest.approx(metrics.cohen_kappa_score(label, pred, weights="linear")) and not cured.notices


def test_the_high_ends_of_times_may_be_an_array():
    spec = "interval-regression-accuracy"
    assert assay.evaluate(metrics=spec, label=[1, 2], pred=[1.5, 9], label_upper=[1, np.inf])[spec] == 0.5


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("options", [{}, {"step_rows": 9000}, {"ci": True, "method": "blocks"}])
def test_a_matrix_by_rows_gives_what_its_columns_do(dtype, options):
    scores = np.random.default_rng(1).dirichlet(np.ones(101), 25_001).astype(dtype)  # enough for several bands
    label = np.arange(len(scores)) % 101

    def figures(pred):
        report = assay.evaluate(metrics="mlogloss,accuracy@3,kappa", label=label, pred=pred, **options)
        return [figure for result in report.results for figure in (result.value, result.details.get("ci_low", 0))]

    assert figures(scores) == pytest.approx(figures(np.asfortranarray(scores)), abs=1e-12)

    evaluator = assay.Evaluator("mlogloss").add(label=label, pred=scores)
    scores[[20_000, 24_000], 7] = np.nan
    with pytest.raises(assay.InputError, match=r"index 20000.*pred\[7\]"):
        evaluator.add(label=label, pred=scores)
    assert evaluator.report().rows == len(scores)
