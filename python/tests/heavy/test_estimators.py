"""The estimators of XGBoost and LightGBM, Hugging Face's Trainer, and Lightning."""

import pickle

import lightgbm
import lightning
import numpy as np
import pytest
import torch
import torchmetrics
import transformers
import xgboost
from sklearn.model_selection import GridSearchCV

import assay

pytestmark = pytest.mark.filterwarnings("ignore")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(1200, 6)).astype(np.float32)
AMOUNT = np.exp((X[:, 0] + X[:, 1] + RNG.normal(size=1200)) / 2).astype(np.float32)
CLICK = (AMOUNT > 1.2).astype(int)
GRADE = np.digitize(AMOUNT, [1, 2])
WEIGHT = RNG.integers(1, 4, 1200).astype(np.float32)
USER = np.sort(RNG.integers(0, 400, 1200))  # Some have one row.
FIT, TEST = np.less(USER, 250), np.greater_equal(USER, 250)
CASES = [
    ("Classifier", CLICK, "ks", "neg_ks", -1),
    ("Classifier", CLICK, "aucpr", "aucpr", 1),
    ("Classifier", CLICK, "gauc", "neg_gauc", -1),
    ("Classifier", CLICK, "ece:bins=5", "ece_bins=5", 1),
    ("Classifier", GRADE, "mlogloss", "mlogloss", 1),
    ("Regressor", AMOUNT, "r2", "neg_r2", -1),
    ("Regressor", AMOUNT, "mape", "mape", 1),
]


def held_out(model, y, spec, weight):
    pred = model.predict_proba(X[TEST]) if hasattr(model, "predict_proba") else model.predict(X[TEST])
    return assay.evaluate(metrics=spec, label=y[TEST], pred=pred, weight=weight, group=USER[TEST])[spec]


def best_of(spec, values):
    return min(values) if spec in ("ece:bins=5", "mlogloss", "mape") else max(values)


@pytest.mark.parametrize(("kind", "y", "spec", "name", "sign"), CASES)
def test_xgboost_stops_at_the_best_round(kind, y, spec, name, sign):
    metric = assay.xgboost.eval_metric(spec, group=[USER[FIT], USER[TEST]])
    model = getattr(xgboost, f"XGB{kind}")(eval_metric=metric, early_stopping_rounds=4, max_depth=2)
    sets = {"eval_set": [(X[FIT], y[FIT]), (X[TEST], y[TEST])], "sample_weight_eval_set": [WEIGHT[FIT], WEIGHT[TEST]]}
    model = pickle.loads(pickle.dumps(model)).fit(X[FIT], y[FIT], **sets, verbose=False)
    values = sign * np.array(model.evals_result()["validation_1"][name])
    assert held_out(pickle.loads(pickle.dumps(model)), y, spec, WEIGHT[TEST]) == pytest.approx(best_of(spec, values), abs=2e-6)


@pytest.mark.parametrize(("kind", "y", "spec"), [case[:3] for case in CASES])
def test_lightgbm_stops_at_the_best_round(kind, y, spec):
    model = getattr(lightgbm, f"LGBM{kind}")(metric="None", verbose=-1)
    metric = pickle.loads(pickle.dumps(assay.lightgbm.eval_metric(spec, group=USER[TEST])))
    sets = {"eval_set": [(X[TEST], y[TEST])], "eval_sample_weight": [WEIGHT[TEST]]}
    model.fit(X[FIT], y[FIT], **sets, eval_metric=metric, callbacks=[lightgbm.early_stopping(4, verbose=False)])
    assert held_out(model, y, spec, WEIGHT[TEST]) == pytest.approx(best_of(spec, model.evals_result_["valid_0"][spec]), abs=1e-6)


def test_names_that_xgboost_would_misread():
    assert assay.xgboost.eval_metric("mape:column=0").__name__ == "loss_mape_column=0"
    metric = assay.xgboost.eval_metric("copc")
    assert (metric.__name__, metric([1, 0], np.array([0.125, 0.375]))) == ("copc_distance", 1)


@pytest.mark.parametrize(("spec", "name", "sign"), [("ndcg@2", "ndcg@2", 1), ("mrr", "neg_mrr", -1)])
def test_rankers(spec, name, sign):
    sizes = [np.unique(USER[rows], return_counts=True)[1] for rows in (FIT, TEST)]
    by_query = np.arange(len(sizes[1])) % 3 + 1.0
    weight = np.repeat(by_query, sizes[1])
    sets = {"group": sizes[0], "eval_set": [(X[TEST], GRADE[TEST])], "eval_group": [sizes[1]]}
    model = xgboost.XGBRanker(eval_metric=assay.xgboost.eval_metric(spec), early_stopping_rounds=3)
    model.fit(X[FIT], GRADE[FIT], **sets, sample_weight_eval_set=[by_query], verbose=False)
    best = max(sign * np.array(model.evals_result()["validation_0"][name]))
    assert held_out(model, GRADE, spec, weight) == pytest.approx(best, abs=2e-6)
    model = lightgbm.LGBMRanker(n_estimators=5, verbose=-1)
    model.fit(X[FIT], GRADE[FIT], **sets, eval_sample_weight=[weight], eval_metric=assay.lightgbm.eval_metric(spec))
    assert held_out(model, GRADE, spec, weight) == pytest.approx(model.evals_result_["valid_0"][spec][-1])


def test_a_rankers_other_metrics_are_left_alone():
    assay.xgboost.eval_metric("mrr")
    model = xgboost.XGBRanker(n_estimators=1, eval_metric=lambda y, p: 0.25)
    model.fit(X[:4], GRADE[:4], group=[2, 2], eval_set=[(X[:4], GRADE[:4])], eval_group=[[2, 2]], verbose=False)
    assert model.evals_result()["validation_0"]["<lambda>"] == [0.25]


def test_grid_search():
    sets = {"eval_set": [(X[TEST], CLICK[TEST])]}
    model = xgboost.XGBClassifier(eval_metric=assay.xgboost.eval_metric("ks"), early_stopping_rounds=2)
    search = GridSearchCV(model, {"max_depth": [1, 2]}, cv=2, n_jobs=2, error_score="raise")
    best = search.fit(X[FIT], CLICK[FIT], **sets, verbose=False).best_estimator_
    assert -best.best_score == pytest.approx(held_out(best, CLICK, "ks", None), abs=2e-6)
    search = GridSearchCV(lightgbm.LGBMClassifier(n_estimators=3, verbose=-1), {"num_leaves": [2, 3]}, cv=2, n_jobs=2)
    best = search.fit(X[FIT], CLICK[FIT], **sets, eval_metric=assay.lightgbm.eval_metric(["ks", "ne"])).best_estimator_
    assert best.evals_result_["valid_0"]["ne"][-1] == pytest.approx(held_out(best, CLICK, "ne", None))


def test_an_adapter_in_the_wrong_place_names_the_right_one():
    sets = {"eval_set": [(X, CLICK)]}
    with pytest.raises(assay.Error, match=r"assay\.xgboost\.eval_metric"):
        xgboost.XGBClassifier(eval_metric=assay.xgboost.custom_metric("ks")).fit(
            X, CLICK, **sets, sample_weight_eval_set=[WEIGHT]
        )
    with pytest.raises(assay.Error, match=r"assay\.lightgbm\.eval_metric"):
        lightgbm.LGBMClassifier(verbose=-1).fit(X, CLICK, **sets, eval_metric=assay.lightgbm.feval("ks"))
    with pytest.raises(assay.Error, match="2 arrays in group"):
        assay.lightgbm.eval_metric("gauc", group=[USER, USER])(CLICK, AMOUNT)


@pytest.mark.parametrize("in_batches", [False, True])
@pytest.mark.parametrize(
    ("task", "outputs", "labels", "specs", "options"),
    [
        ("Sequence", 2, CLICK[:40], ["auc", "f1", "logloss"], {"logits": True}),
        ("Sequence", 1, AMOUNT[:40], ["rmse"], {}),
        ("Sequence", 3, (X[:40, :3] > 0).astype(np.float32), ["f1"], {"logits": True}),
        ("Token", 3, np.where(X[:40] > 1, -100, GRADE[:240].reshape(40, 6)), ["accuracy"], {"ignore_label": -100}),
    ],
)
def test_trainer(task, outputs, labels, specs, options, in_batches, tmp_path):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = getattr(transformers, f"BertFor{task}Classification")(
        transformers.BertConfig(vocab_size=50, num_labels=outputs, **sizes)
    )
    tokens = torch.from_numpy(RNG.integers(1, 50, (40, 6)))
    rows = [{"input_ids": ids, "labels": torch.tensor(label)} for ids, label in zip(tokens, labels, strict=True)]
    arguments = transformers.TrainingArguments(tmp_path, batch_eval_metrics=in_batches, report_to=[], use_cpu=True)
    trainer = transformers.Trainer(model, arguments, compute_metrics=assay.transformers.compute_metrics(specs))
    want = assay.evaluate(metrics=specs, label=labels, pred=model.eval()(tokens).logits, **options)
    for _ in range(2):
        got = trainer.evaluate(rows)
        assert {spec: got[f"eval_{spec}"] for spec in specs} == pytest.approx(dict(want), abs=1e-5)


def test_predicted_tokens():
    prediction = transformers.EvalPrediction(np.array([[7, 8, 9]]), np.array([[7, 5, -100]]))
    assert assay.transformers.compute_metrics("accuracy")(prediction) == {"accuracy": 0.5}


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.auc = assay.torchmetrics.Metric("auc")
        own = {"ks": assay.torchmetrics.Metric("ks"), "both": assay.torchmetrics.Metric(["ap", "mae"])}
        self.others = torchmetrics.MetricCollection(own | {"theirs": torchmetrics.AUROC("binary")}).clone(prefix="val_")

    def validation_step(self, batch):
        self.auc(*batch)
        self.log("auc", self.auc)
        self.others.update(*batch)

    def on_validation_epoch_end(self):
        self.log_dict(self.others.compute())
        self.others.reset()


@pytest.mark.parametrize("ranks", [{"devices": 1}, {"devices": 2, "strategy": "ddp_fork"}])
def test_lightning_and_a_collection(ranks, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    model = Model()
    for rows in (slice(0, 400), slice(400, 1200)):
        pred, label = torch.sigmoid(torch.from_numpy(X[rows, 0])), torch.from_numpy(CLICK[rows])
        loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(pred, label), batch_size=50)
        trainer = lightning.Trainer(accelerator="cpu", logger=False, enable_progress_bar=False, **ranks)
        (got,) = trainer.validate(model, loader, verbose=False)
        want = assay.evaluate(metrics="auc,ks,ap,mae", label=label, pred=pred)
        named = {"auc": "auc", "val_theirs": "auc", "val_ks": "ks", "val_ap": "ap", "val_mae": "mae"}
        assert got == pytest.approx({name: want[spec] for name, spec in named.items()}, abs=1e-6)
