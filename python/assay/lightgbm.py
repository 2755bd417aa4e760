"""An ``eval_metric`` for LightGBM's estimators, and a ``feval`` for ``lightgbm.train`` and ``lightgbm.cv``."""

from collections.abc import Callable
from typing import Any

from ._adapt import Adapter, group_ids, ids_of_set
from ._errors import Error
from ._options import Metrics

__all__ = ["eval_metric", "feval"]


def feval(metrics: Metrics, *, group: Callable[[Any], Any] | None = None, **options: Any) -> "_Feval":
    """Return a metric for ``feval=``. An undefined value is NaN.

    Args:
        metrics: One spec or several. LightGBM stops early on any of them, so one with a best value inside its range,
            such as copc, is given as its distance from that. One with no best is marked as better low.
        group: A function from a Dataset to each row's user id, if the Dataset has no query groups.
        **options: As for ``Evaluator``. With a custom objective LightGBM passes margins: say ``logits=True``.
    """
    return _Feval(metrics, group, options)


class _Feval(Adapter):
    """What ``feval`` returns."""

    def __init__(self, metrics: Metrics, group: Callable[[Any], Any] | None, options: dict[str, Any]) -> None:
        super().__init__(metrics, options)
        self.group = group

    def __call__(self, preds: Any, data: Any) -> list[tuple[str, float, bool]]:
        if not hasattr(data, "get_group"):
            raise Error("feval is for lightgbm.train; give an estimator's fit assay.lightgbm.eval_metric(specs)")
        sizes = data.get_group()
        group = None
        if self.group:
            group = self.group(data)
        elif sizes is not None:
            group = group_ids(sizes)
        return self._results(label=data.get_label(), pred=preds, group=group, weight=data.get_weight())

    def _results(self, **roles: Any) -> list[tuple[str, float, bool]]:
        evaluator = self.evaluator().add(**roles)
        return [self._result(index, value) for index, value in enumerate(self.values(evaluator))]

    def _result(self, index: int, value: float) -> tuple[str, float, bool]:
        spec = self.specs[index]
        distance = self.distance(index, value)
        if distance is None:
            return spec["metric"], value, spec["better"] == "higher"
        self.warn_once(f"{spec['metric']} is given as its distance from {spec['best']}, so that early stopping can follow it")
        return spec["metric"], distance, False


def eval_metric(metrics: Metrics, *, group: Any = None, **options: Any) -> "_EvalMetric":
    """Return a metric for ``eval_metric=`` in ``fit`` of ``LGBMClassifier``, ``LGBMRegressor`` and ``LGBMRanker``.

    Args:
        metrics: As for ``feval``.
        group: The user ids of the rows of ``eval_set``, or a list of them for sets of different lengths. A ranker needs none.
        **options: As for ``Evaluator``.
    """
    return _EvalMetric(metrics, group, options)


class _EvalMetric(_Feval):
    """What ``eval_metric`` returns. LightGBM counts the parameters of its call, to learn what to pass."""

    def __init__(self, metrics: Metrics, group: Any, options: dict[str, Any]) -> None:
        super().__init__(metrics, None, options)
        self.ids = group

    def __call__(self, y_true: Any, y_pred: Any, weight: Any = None, sizes: Any = None) -> list[tuple[str, float, bool]]:
        if hasattr(y_pred, "get_group"):
            raise Error("eval_metric is for an estimator; give lightgbm.train assay.lightgbm.feval(specs)")
        group = ids_of_set(self.ids, len(y_true))
        if group is None and sizes is not None:
            group = group_ids(sizes)
        return self._results(label=y_true, pred=y_pred, group=group, weight=weight)
