"""An ``eval_metric`` for XGBoost's estimators, and a ``custom_metric`` for ``xgboost.train`` and ``xgboost.cv``."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import xgboost

from ._adapt import Adapter, group_ids, ids_of_set
from ._errors import Error
from ._options import Metrics

__all__ = ["custom_metric", "eval_metric"]


def custom_metric(metrics: Metrics, *, group: Callable[[Any], Any] | None = None, **options: Any) -> "_CustomMetric":
    """Return a metric for ``custom_metric=``. For early stopping, pass its ``maximize`` too.

    In distributed training it covers the rows of all workers. An undefined value is NaN.

    Args:
        metrics: One spec or several. Early stopping follows the last. If that has a best value inside its range, as
            copc has, its distance from that comes after it, as "copc_distance".
        group: A function from a DMatrix to each row's user id, if the DMatrix has no query groups.
        **options: As for ``Evaluator``. With a custom objective XGBoost passes margins: say ``logits=True``.
    """
    return _CustomMetric(metrics, group, options)


class _CustomMetric(Adapter):
    """What ``custom_metric`` returns. ``names`` are the specs as XGBoost's log has them, with "_" for ":"."""

    __name__ = "custom_metric"  # An estimator asks for it before the call that names the cure.

    def __init__(self, metrics: Metrics, group: Callable[[Any], Any] | None, options: dict[str, Any]) -> None:
        super().__init__(metrics, options)
        self.group = group
        self.names = [re.sub(r"[:\s]+", "_", spec["metric"]) for spec in self.specs]

    @property
    def maximize(self) -> bool:
        """Whether the last metric is better high. XGBoost guesses from the name unless it is told."""
        return self.higher_is_better(-1)

    def __call__(self, predt: Any, data: Any, sample_weight: Any = None) -> list[tuple[str, float]]:
        if not hasattr(data, "get_label"):
            raise Error("custom_metric is for xgboost.train; give an estimator assay.xgboost.eval_metric(spec)")
        evaluator = self.evaluator()
        if data.num_row():
            evaluator.add(**self._roles(predt, data))
        if xgboost.collective.is_distributed():  # XGBoost averages the workers' values, which must then be equal.
            evaluator.all_reduce(xgboost.collective)
        results = list(zip(self.names, self.values(evaluator), strict=True))
        name, value = results[-1]
        distance = self.distance(-1, value)
        return results if distance is None else [*results, (f"{name}_distance", distance)]

    def _roles(self, predt: Any, data: Any) -> dict[str, Any]:
        rows = data.num_row()
        weight = data.get_weight()
        sizes = np.diff(data.get_uint_info("group_ptr").astype(np.int64))
        group = None
        if len(sizes):
            group = group_ids(sizes, xgboost.collective.get_rank())
            if len(weight) == len(sizes):  # A ranking has a weight for each query.
                weight = np.repeat(weight, sizes)
        return {
            "label": data.get_label().reshape(rows, -1),
            "pred": predt.reshape(rows, -1),
            "group": self.group(data) if self.group else group,
            "weight": weight if len(weight) else None,
        }


def eval_metric(spec: str, *, group: Any = None, **options: Any) -> "_EvalMetric":
    """Return a metric for ``eval_metric=`` of ``XGBClassifier``, ``XGBRegressor`` and ``XGBRanker``.

    XGBoost tells the direction of early stopping from a name, so a metric that is better high under a name that it would
    minimise is negated, as "neg_ks". One with a best value inside its range is its distance from that, as "copc_distance".

    Args:
        group: The user ids of the rows of ``eval_set``, or a list of them for sets of different lengths. A ranker needs none.
        **options: As for ``Evaluator``.
    """
    return _EvalMetric(spec, group, options)


_MAXIMIZED = ("auc", "pre", "map", "ndcg")  # the starts of names, as xgboost.callback.EarlyStopping has them


class _EvalMetric(_CustomMetric):
    """What ``eval_metric`` returns."""

    def __init__(self, spec: str, group: Any, options: dict[str, Any]) -> None:
        super().__init__(spec, None, options)
        if len(self.specs) > 1:
            raise Error("an estimator of XGBoost takes one metric that is not its own; give one spec")
        self.ids = group
        name = self.names[0]
        maximized = name.startswith(_MAXIMIZED) and name != "mape"
        self.negated = self.maximize and not maximized
        if self.specs[0].get("best") is not None:
            name += "_distance"
        if self.negated:
            name = "neg_" + name
        elif maximized and not self.maximize:
            name = "loss_" + name
        self.__name__ = name

    def __call__(self, y_true: Any, y_score: Any, sample_weight: Any = None) -> float:  # type: ignore[override]
        if hasattr(y_score, "get_label"):
            raise Error("eval_metric is for an estimator; give xgboost.train assay.xgboost.custom_metric(specs)")
        rows = len(y_score)
        roles = {"label": np.reshape(y_true, (rows, -1)), "pred": y_score, "group": ids_of_set(self.ids, rows)}
        return self._loss(self.values(self.evaluator().add(**roles, weight=sample_weight))[0])

    def _loss(self, value: float) -> float:
        distance = self.distance(0, value)
        if distance is not None:
            return distance
        return -value if self.negated else value

    def of_queries(self, predt: Any, data: Any) -> tuple[str, float]:
        (_, value), *_ = super().__call__(predt, data)
        return self.__name__, self._loss(value)


_query_by_query = xgboost.sklearn.ltr_metric_decorator


def _for_ranker(metric: Any, *args: Any, **keywords: Any) -> Any:
    """Give assay's metric all queries at once, and leave any other as it was.

    XGBRanker would call it for each query, score a query of one row as 1, and weigh queries by size, not by weight.
    """
    return metric.of_queries if isinstance(metric, _EvalMetric) else _query_by_query(metric, *args, **keywords)


xgboost.sklearn.ltr_metric_decorator = _for_ranker
