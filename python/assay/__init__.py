"""Exact, fast metrics for click, ranking and classification models.

>>> import assay
>>> assay.auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
0.75

``evaluate`` reports on a file or a table, and an ``Evaluator`` on batches as they come. The submodules ``sklearn``,
``xgboost``, ``lightgbm``, ``torchmetrics``, ``transformers``, ``paddle`` and ``spark``
import their library when first used.
"""

import importlib
from typing import Any

from . import show
from ._errors import Error, InputError, NoticeWarning
from ._evaluate import compare, curve, evaluate
from ._evaluator import Evaluator
from ._functions import accuracy, ap, auc, aucpr, brier, f1, gauc, ks, logloss, mae, mrr, ndcg, precision, r2, recall, rmse
from ._monitors import Monitors
from ._recommend import evaluate_lists, evaluate_matrix
from ._report import Finding, Report, Result

__all__ = [
    "Error", "Evaluator", "Finding", "InputError", "Monitors", "NoticeWarning", "Report", "Result", "accuracy", "ap", "auc",
    "aucpr", "brier", "compare", "curve", "evaluate", "evaluate_lists", "evaluate_matrix", "f1", "gauc", "ks", "logloss",
    "mae", "mrr", "ndcg", "precision", "r2", "recall", "rmse", "show",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "__version__":  # On demand, since reading the metadata would slow every import.
        return importlib.import_module("importlib.metadata").version("assay-eval")
    if name not in ("lightgbm", "paddle", "sklearn", "spark", "torchmetrics", "transformers", "xgboost"):
        raise AttributeError(f"module 'assay' has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
