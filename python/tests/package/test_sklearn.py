import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.datasets import make_classification
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, get_scorer, make_scorer, recall_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.svm import LinearSVC

import assay

X, CLASS = make_classification(400, n_classes=3, n_informative=5, random_state=0)
NAMES = np.array(["cat", "dog", "eel"])


@pytest.mark.parametrize(
    ("spec", "name", "model", "y"),
    [
        ("auc", "roc_auc", LinearSVC(), NAMES[CLASS % 2]),
        ("ap", "average_precision", LogisticRegression(), CLASS % 2),
        ("logloss", "neg_log_loss", LogisticRegression(), CLASS % 2 * 5 + 2),
        ("mlogloss", "neg_log_loss", LogisticRegression(), NAMES[CLASS]),
        ("auc:multi=ovr", "roc_auc_ovr", LogisticRegression(), CLASS),
        ("f1:average=macro", "f1_macro", LinearSVC(), NAMES[CLASS]),
        ("f1", "f1", LinearSVC(), CLASS % 2),
        ("rmse", "neg_root_mean_squared_error", LinearRegression(), CLASS * 1.5),
        ("r2", "r2", LinearRegression(), X[:, :2] ** 2),
        ("mae", "neg_mean_absolute_error", LinearRegression(), X[:, :2] ** 2),
        ("accuracy", "accuracy", LinearSVC(), NAMES[CLASS]),
        ("mcc", "matthews_corrcoef", LinearSVC(), NAMES[CLASS % 2]),
        ("auc", "roc_auc", IsolationForest(n_estimators=10, random_state=0), CLASS % 2 * 2 - 1),
        ("accuracy", "accuracy", IsolationForest(n_estimators=10, random_state=0), CLASS % 2 * 2 - 1),
    ],
)
def test_scorers_match_sklearns_in_two_jobs(spec, name, model, y):
    got = cross_val_score(model, X, y, scoring=assay.sklearn.scorer(spec), n_jobs=2, error_score="raise")
    np.testing.assert_allclose(got, cross_val_score(model, X, y, scoring=name), atol=1e-12, rtol=0)


def test_weights_and_groups():
    y, user, weight = CLASS % 2, np.arange(400) % 7, np.arange(400) % 3
    frame, (train, test) = pd.DataFrame(X).rename(columns=str).assign(user=user), next(KFold().split(X))
    model = LogisticRegression().fit(frame.iloc[train], y[train])
    want = assay.gauc(y[test], model.decision_function(frame.iloc[test]), user[test], sample_weight=weight[test])
    assert assay.sklearn.scorer("gauc", group="user")(model, frame.iloc[test], y[test], weight[test]) == want
    with sklearn.config_context(enable_metadata_routing=True):
        model, params = LogisticRegression().set_fit_request(sample_weight=False), {"group": user, "sample_weight": weight}
        assert cross_val_score(model, frame, y, cv=KFold(), scoring=assay.sklearn.scorer("gauc"), params=params)[0] == want
    best = [
        GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=s).fit(X, y, sample_weight=weight).best_score_
        for s in (assay.sklearn.scorer("auc"), "roc_auc")
    ]
    assert best[0] == pytest.approx(best[1], abs=1e-12)


def test_undefined_and_unusable_metrics():
    assert np.isnan(assay.sklearn.scorer("auc")(LogisticRegression().fit(X, CLASS % 2), X[:2], [1, 1]))
    with pytest.raises(assay.Error, match="neither high nor low"):
        assay.sklearn.scorer("predicted_ctr")


def test_copc_scores_its_distance_from_one():
    model = LogisticRegression().fit(X, CLASS % 2)
    for y in (CLASS > 0, CLASS > 1):
        copc = y.sum() / model.predict_proba(X)[:, 1].sum()
        assert assay.sklearn.scorer("copc")(model, X, y * 1) == pytest.approx(-abs(copc - 1))


@pytest.mark.filterwarnings("error::assay.NoticeWarning")
@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC()])
@pytest.mark.parametrize(("classes", "positive"), [(["fraud", "ok"], "fraud"), (["fraud", "ok"], "ok"), ([1, 2], 1), ([0, 1], 0)])
def test_the_positive_class(model, classes, positive):
    y = np.array(classes)[CLASS % 2]
    model.fit(X, y)
    ranked = {"response_method": ("decision_function", "predict_proba")}
    for spec, theirs, how in [("ap", average_precision_score, ranked), ("f1", f1_score, {}), ("recall", recall_score, {})]:
        want = pytest.approx(make_scorer(theirs, pos_label=positive, **how)(model, X, y), abs=1e-12)
        assert assay.sklearn.scorer(spec, positive=positive)(model, X, y) == want
        assert assay.sklearn.scorer(spec, pos_label=positive)(model, X, y) == want
    for spec, name in [("auc", "roc_auc"), ("accuracy", "accuracy")]:  # Either class gives the same, so there is no warning.
        assert assay.sklearn.scorer(spec)(model, X, y) == pytest.approx(get_scorer(name)(model, X, y), abs=1e-12)


def test_an_unnamed_positive_class_gets_a_warning():
    y = np.array(["fraud", "ok"])[CLASS % 2]
    model = LogisticRegression().fit(X, y)
    with pytest.warns(assay.NoticeWarning, match="positive='fraud'"):
        assert assay.sklearn.scorer("ap")(model, X, y) == assay.sklearn.scorer("ap", positive="ok")(model, X, y)
    with pytest.raises(assay.Error, match="not among the estimator's classes"):
        assay.sklearn.scorer("ap", positive="Fraud")(model, X, y)


def test_one_class_of_several_and_outliers():
    model = LogisticRegression().fit(X, NAMES[CLASS])
    want = f1_score(NAMES[CLASS], model.predict(X), labels=["dog"], average="macro")
    assert assay.sklearn.scorer("f1", positive="dog")(model, X, NAMES[CLASS]) == pytest.approx(want, abs=1e-12)
    want = average_precision_score(CLASS == 1, model.predict_proba(X)[:, 1])
    assert assay.sklearn.scorer("ap", positive="dog")(model, X, NAMES[CLASS]) == pytest.approx(want, abs=1e-12)
    forest, y = IsolationForest(n_estimators=10, random_state=0).fit(X), np.where(abs(X).max(1) > 4, -1, 1)
    want = average_precision_score(y == -1, -forest.decision_function(X))
    assert assay.sklearn.scorer("ap", positive=-1)(forest, X, y) == pytest.approx(want, abs=1e-12)
