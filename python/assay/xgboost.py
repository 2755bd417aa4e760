"""A ``custom_metric`` for ``xgboost.train`` and ``xgboost.cv``."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import xgboost

from ._adapt import Adapter, group_ids
from ._options import Metrics

__all__ = ["custom_metric"]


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

    def __init__(self, metrics: Metrics, group: Callable[[Any], Any] | None, options: dict[str, Any]) -> None:
        super().__init__(metrics, options)
        self.group = group
        self.names = [re.sub(r"[:\s]+", "_", spec["metric"]) for spec in self.specs]

    @property
    def maximize(self) -> bool:
        """Whether the last metric is better high. XGBoost guesses from the name unless it is told."""
        return self.higher_is_better(-1)

    def __call__(self, predt: Any, data: Any) -> list[tuple[str, float]]:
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
