import json

import lightgbm as lgb
import numpy as np
import pytest
import xgboost as xgb
from xgboost.tracker import RabitTracker

import assay
from support import finish, python, run_page

RNG = np.random.default_rng(0)
X = RNG.normal(size=(600, 4))
SIGNAL = X[:, 0] + RNG.normal(size=600)
BINARY, GRADE, WEIGHT = (SIGNAL > 0) * 1, np.digitize(SIGNAL, [-0.5, 1]), RNG.integers(1, 4, 600)
SIZES = np.array([10, 30] * 15)


def logistic(margin, data):
    p = 1 / (1 + np.exp(-margin))
    return p - data.get_label(), p * (1 - p)


def train_xgboost(params, data, metric, **keywords):
    log = {}
    xgb.train(
        params | {"max_depth": 2},
        data,
        4,
        evals=[(data, "d")],
        custom_metric=metric,
        evals_result=log,
        verbose_eval=False,
        **keywords,
    )
    return log["d"]


@pytest.mark.parametrize(
    ("objective", "theirs", "spec", "data"),
    [
        ("binary:logistic", "auc", "auc:column=0", {"label": BINARY, "weight": WEIGHT}),
        ("binary:logistic", "logloss", "logloss", {"label": BINARY}),
        ("multi:softprob", "mlogloss", "mlogloss", {"label": GRADE}),
        ("rank:ndcg", "ndcg@5", "ndcg@5:ties=input", {"label": GRADE, "group": SIZES, "weight": WEIGHT[:30]}),
    ],
)
def test_xgboost_matches_its_own_metric(objective, theirs, spec, data):
    metric = assay.xgboost.custom_metric(spec + ":eps=1e-16" * spec.endswith("loss"))
    params = {"objective": objective, "eval_metric": theirs} | ({"num_class": 3} if "multi" in objective else {})
    log = train_xgboost(params, xgb.DMatrix(X, **data), metric)
    assert len(log) == 2
    np.testing.assert_allclose(log[metric.names[0]], log[theirs], atol=2e-6)


def test_xgboost_margins_undefined_values_and_early_stopping():
    data, params = xgb.DMatrix(X, BINARY), {"objective": "binary:logistic", "base_score": 0.5, "eval_metric": "logloss"}
    log = train_xgboost(params, data, assay.xgboost.custom_metric("ne,logloss:eps=1e-9", logits=True), obj=logistic)
    np.testing.assert_allclose(log["logloss_eps=1e-9"], log["logloss"], atol=2e-6)
    with pytest.raises(assay.InputError, match="logits=True"):
        train_xgboost(params, data, assay.xgboost.custom_metric("logloss"), obj=logistic)
    assert np.isnan(train_xgboost(params, xgb.DMatrix(X, BINARY * 0), assay.xgboost.custom_metric("ks"))["ks"]).all()
    metric = assay.xgboost.custom_metric("gauc", group=lambda d: np.arange(d.num_row()) % 5)
    assert len(train_xgboost(params, data, metric, maximize=metric.maximize, early_stopping_rounds=1)["gauc"]) == 4
    assert len(train_xgboost(params, data, metric, early_stopping_rounds=1)["gauc"]) == 2  # It would minimise.


def test_xgboost_collective():
    code = """
        import json, sys, numpy as np, xgboost as xgb, assay, support
        with xgb.collective.CommunicatorContext(**json.loads(sys.argv[1])):
            rank = xgb.collective.get_rank()
            support.check_reduce(rank, xgb.collective)
            rows = support.clicks()
            X, y = rows["pred"][:, None], rows["label"]
            own = [np.flatnonzero(y == 0), np.arange(0), np.flatnonzero(y == 1)][rank]
            data, log = xgb.DMatrix(X[own], y[own]), {}
            params = {"objective": "binary:logistic", "disable_default_eval_metric": 1, "base_score": 0.5}
            metric = assay.xgboost.custom_metric("auc")
            model = xgb.train(params, data, 2, evals=[(data, "d")], custom_metric=metric, evals_result=log)
        assert abs(log["d"]["auc"][-1] - assay.auc(y, model.inplace_predict(X))) < 1e-6
    """
    tracker = RabitTracker(3, "127.0.0.1")
    tracker.start()
    outputs = finish(*(python(code, json.dumps(tracker.worker_args())) for _ in range(3)))
    assert all("reduced" in output for output in outputs)


@pytest.mark.parametrize(
    ("params", "spec", "data"),
    [
        ({"objective": "binary", "metric": "auc"}, "auc:column=0", {"label": BINARY, "weight": WEIGHT}),
        ({"objective": "multiclass", "num_class": 3}, "mlogloss", {"label": GRADE}),
        ({"objective": "lambdarank", "eval_at": [5]}, "ndcg@5:ties=input", {"label": GRADE, "group": SIZES, "weight": WEIGHT}),
    ],
)
def test_lightgbm_matches_its_own_metric(params, spec, data):
    data = lgb.Dataset(X, **data)
    theirs, ours = lgb.train(params | {"verbose": -1}, data, 4, keep_training_booster=True).eval_train(assay.lightgbm.feval(spec))
    assert tuple(ours[1:4]) == (spec, pytest.approx(theirs[2], abs=1e-7), theirs[3])


def test_lightgbm_margins():
    model = lgb.train({"objective": logistic, "verbose": -1}, lgb.Dataset(X, BINARY), 4, keep_training_booster=True)
    want = assay.logloss(BINARY, 1 / (1 + np.exp(-model.predict(X))))
    assert model.eval_train(assay.lightgbm.feval("logloss", logits=True))[-1][2] == pytest.approx(want, abs=1e-12)


@pytest.mark.parametrize("heading", ["XGBoost", "LightGBM"])
def test_page(heading, tmp_path):
    run_page("docs/training.md", tmp_path, heading)


def test_copc_stops_early_where_it_is_nearest_to_one():
    # The scores start far too high and end too low for the rows that are watched, so copc passes through 1.
    rare = (SIGNAL > 1.5) * 1
    metric = assay.xgboost.custom_metric("copc")
    log = {}
    params = {"objective": "binary:logistic", "base_score": 0.9, "disable_default_eval_metric": 1, "eta": 0.1}
    watched = {"evals": [(xgb.DMatrix(X, BINARY), "d")], "custom_metric": metric, "evals_result": log, "verbose_eval": False}
    booster = xgb.train(params, xgb.DMatrix(X, rare), 60, maximize=metric.maximize, early_stopping_rounds=3, **watched)
    copc = np.array(log["d"]["copc"])
    assert copc[0] < 1 < copc[-1] and booster.best_iteration == np.abs(copc - 1).argmin()

    data = lgb.Dataset(X, rare)
    params = {"objective": "binary", "boost_from_average": False, "metric": "none", "verbose": -1}
    valid = data.create_valid(X, (SIGNAL > 0.7) * 1)
    stop = [lgb.early_stopping(3, verbose=False)]
    with pytest.warns(assay.NoticeWarning, match="distance from 1"):
        booster = lgb.train(params, data, 60, valid_sets=[valid], feval=assay.lightgbm.feval("copc"), callbacks=stop)
    assert booster.best_iteration > 1 and booster.best_score["valid_0"]["copc"] < 0.05
