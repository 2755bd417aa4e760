"""A ``feval`` for ``lightgbm.train`` and ``lightgbm.cv``."""

from collections.abc import Callable
from typing import Any

from ._adapt import Adapter, group_ids
from ._options import Metrics

__all__ = ["feval"]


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
        sizes = data.get_group()
        group = None
        if self.group:
            group = self.group(data)
        elif sizes is not None:
            group = group_ids(sizes)
        evaluator = self.evaluator()
        evaluator.add(label=data.get_label(), pred=preds, group=group, weight=data.get_weight())
        return [self._result(index, value) for index, value in enumerate(self.values(evaluator))]

    def _result(self, index: int, value: float) -> tuple[str, float, bool]:
        spec = self.specs[index]
        distance = self.distance(index, value)
        if distance is None:
            return spec["metric"], value, spec["better"] == "higher"
        self.warn_once(f"{spec['metric']} is given as its distance from {spec['best']}, so that early stopping can follow it")
        return spec["metric"], distance, False
