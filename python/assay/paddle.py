"""A ``paddle.metric.Metric``."""

import copy
import numbers
import operator
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import paddle

from ._adapt import Adapter
from ._options import Metrics

__all__ = ["Metric"]

_EAGER_ROWS = 1 << 16
"""Up to here, a report on all rows costs little beside a training step."""


class Metric(paddle.metric.Metric):
    """A metric for ``Model.prepare``. An undefined value is NaN.

    It does not reduce over ranks, since ``Model.evaluate`` has gathered them already. In a loop of your own, call
    ``evaluator.all_reduce()``.

    ``Model`` calls ``accumulate`` after every batch, which for an exact metric would take quadratic time. So past
    65,536 rows, such a value is a number that is computed when it is first read; ``float(value)`` makes it plain.

    Args:
        metrics: One spec or several.
        **options: As for ``Evaluator``.
    """

    def __init__(self, metrics: Metrics, **options: Any) -> None:
        super().__init__()
        self._adapter = Adapter(metrics, options)
        self.reset()

    def name(self) -> str | list[str]:
        """Return the spec, or the list of them."""
        names = [spec["metric"] for spec in self._adapter.specs]
        return names[0] if len(names) == 1 else names

    def reset(self) -> None:
        """Drop all batches."""
        self.evaluator = self._adapter.evaluator()
        self._batches: list[dict[str, Any]] = []

    def compute(self, *args: Any) -> Any:
        """Widen bfloat16, which ``Model`` would hand to ``update`` as integers."""
        return [a.astype("float32") if "bfloat16" in str(a.dtype).lower() else a for a in args]

    def update(self, preds: Any, labels: Any, group: Any = None, weight: Any = None) -> None:
        """Take a batch. ``group`` holds user or query ids; ``Model`` passes it if it is a second label."""
        batch = {"label": labels, "pred": preds, "group": group, "weight": weight}
        self.evaluator.add(**batch)
        keeps_rows = any(spec["keeps_rows"] for spec in self._adapter.specs)
        if keeps_rows and "window" not in self._adapter.options:
            self._batches.append({role: _copy_of(array) for role, array in batch.items()})

    def accumulate(self) -> Any:
        """Return the value over all batches since the last reset, or a list of values."""
        values: list[Any]
        can_defer = self._batches and self.evaluator._all is None
        if self.evaluator._size <= _EAGER_ROWS or not can_defer:
            values = self._adapter.values(self.evaluator)
        else:
            report = cache(partial(self._values_after, self.evaluator, self._batches, len(self._batches)))
            values = [_Deferred(partial(lambda i: report()[i], i)) for i in range(len(self._adapter.specs))]
        return values[0] if len(values) == 1 else values

    def _values_after(self, evaluator: Any, batches: list[dict[str, Any]], count: int) -> list[float]:
        if count < len(batches) or evaluator._all is not None:  # It was read after later rows came.
            evaluator = self._adapter.evaluator()
            for batch in batches[:count]:
                evaluator.add(**batch)
        return self._adapter.values(evaluator)


def _copy_of(array: Any) -> Any:
    return array.detach().clone() if paddle.is_tensor(array) else copy.copy(array)


class _Deferred:
    """A float that is computed when it is first read."""

    def __init__(self, compute: Callable[[], float]) -> None:
        self._compute = compute

    def __float__(self) -> float:
        return self._compute()

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(float(self), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)


def _forward(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    if reflected:
        return lambda self, *others: function(*others, float(self))
    return lambda self, *others: function(float(self), *others)


for _name in ("add", "sub", "mul", "truediv", "pow"):
    setattr(_Deferred, f"__r{_name}__", _forward(getattr(operator, _name), reflected=True))
for _name in ("add", "sub", "mul", "truediv", "pow", "lt", "le", "gt", "ge", "eq", "ne", "neg", "abs"):
    setattr(_Deferred, f"__{_name}__", _forward(getattr(operator, _name)))
for _function in (format, repr, round, bool, hash):
    setattr(_Deferred, f"__{_function.__name__}__", _forward(_function))
numbers.Real.register(_Deferred)
