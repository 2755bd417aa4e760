import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression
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
        assay.sklearn.scorer("copc")
