"""Every metric name of the installed XGBoost, LightGBM and scikit-learn is a spec under its --like.

The boosters list their names nowhere. So each word in their native library is tried on them, beside those of their manuals.
"""

import re
from pathlib import Path

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.metrics import get_scorer_names

import assay

CLUSTERING = {
    "adjusted_mutual_info_score", "adjusted_rand_score", "completeness_score", "fowlkes_mallows_score", "homogeneity_score",
    "mutual_info_score", "normalized_mutual_info_score", "rand_score", "v_measure_score",
}  # fmt: skip

# A compiler builds short names into its instructions, where they cannot be found.
SHORT = "ams auc aucpr error fair gamma huber kldiv l1 l2 logloss mae map mape merror mphe mse ndcg ova ovr pre r2 rmse rmsle"
LONGER = "auc_mu binary mlogloss poisson quantile tweedie xendcg binary_error multi_error multi_logloss gamma_deviance"
PARAMETERS = {"ams": "@0.1", "tweedie-nloglik": "@1.5"}  # XGBoost has no default for these.

FEATURES = np.arange(8.0)[:, None]
LABELS = np.arange(8) % 2


def words_in(package):
    (library,) = Path(package.__file__).parent.glob(f"lib/*{package.__name__}.so")
    words = {word.decode() for word in re.findall(rb"[a-z][a-z0-9_-]{1,39}(?=\0)", library.read_bytes())}
    return sorted(words | {*SHORT.split(), *LONGER.split()})


def xgboost_names():
    rows = xgboost.DMatrix(FEATURES, LABELS)

    def is_metric(name):
        try:
            xgboost.Booster({"eval_metric": name, "nthread": 1}, [rows]).save_config()
        except xgboost.core.XGBoostError as error:
            return "Unknown metric function" not in str(error)
        return True

    return [name + PARAMETERS.get(name, "") for name in words_in(xgboost) if is_metric(name)]


def lightgbm_names():
    quiet = {"verbose": -1, "num_threads": 1}
    rows = lightgbm.Dataset(FEATURES, LABELS, params=quiet).construct()

    def is_metric(name):
        try:
            return bool(lightgbm.Booster(quiet | {"metric": name}, rows).eval_train())  # It passes over any other.
        except lightgbm.basic.LightGBMError:  # These rows do not suit it.
            return True

    return [name for name in words_in(lightgbm) if is_metric(name)]


def sklearn_names():
    assert set(get_scorer_names()) > CLUSTERING
    return [name for name in get_scorer_names() if name not in CLUSTERING]


def refusal(name, like):
    try:
        assay.Evaluator(name, like=like, label_upper="upper" if like == "xgboost" else None)
    except assay.Error as error:
        return str(error)
    return None


@pytest.mark.parametrize(
    ("like", "names", "least"), [("xgboost", xgboost_names, 22), ("lightgbm", lightgbm_names, 48), ("sklearn", sklearn_names, 49)]
)
def test_like_takes_every_name(like, names, least):
    found = names()
    assert len(found) >= least, found
    assert [problem for name in found if (problem := refusal(name, like))] == []
