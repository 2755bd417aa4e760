"""What the adapters share."""

import math
import re
from typing import Any

import numpy as np

from ._errors import Error, warn
from ._evaluator import Evaluator
from ._options import Metrics
from ._report import Key


class Adapter:
    """Some metrics, checked once. It holds nothing of the engine, so it pickles and copies freely."""

    def __init__(self, metrics: Metrics | None, options: dict[str, Any]) -> None:
        self.metrics = metrics
        self.options = options
        self.specs: list[dict[str, Any]] = self.evaluator()._settings["metrics"]

    def evaluator(self, **more: Any) -> Evaluator:
        return Evaluator(self.metrics, **(more | self.options))

    def values(self, evaluator: Evaluator, quiet: bool = False) -> list[float]:
        """Return each metric's value, and NaN for one that is undefined, since no library takes None."""
        report = evaluator.report()
        if not quiet:
            for notice in report.notices:
                self.warn_once(notice)
        values = [report[_key_of(spec)] for spec in self.specs]
        return [math.nan if value is None else value for value in values]

    def warn_once(self, notice: str) -> None:
        """Each round of training would repeat a notice, with other figures."""
        wording = re.sub(r"\d[\d.e-]*", "", notice)
        warned = self.__dict__.setdefault("_warned", set())  # An older pickle lacks it.
        if wording not in warned:
            warned.add(wording)
            warn(notice)

    def distance(self, index: int, value: float) -> float | None:
        """Return how far a value is from its metric's best, if that lies inside its range as copc's does."""
        best = self.specs[index].get("best")  # An older pickle lacks it.
        return None if best is None else abs(value - float(best))

    def higher_is_better(self, index: int) -> bool:
        """Of a metric that has a ``distance``, it is that which is better low."""
        spec = self.specs[index]
        if spec["better"] == "neither" and spec.get("best") is None:
            raise Error(
                f"{spec['metric']} is best neither high nor low, so it cannot choose a model; ask for another, such as ece"
            )
        return bool(spec["better"] == "higher")


def _key_of(spec: dict[str, Any]) -> Key:
    return (spec["metric"], spec["task"]) if "task" in spec else str(spec["metric"])


def group_ids(sizes: Any, rank: int = 0) -> Any:
    """Return an id for each row of groups with the given sizes. No other rank's groups have the same."""
    return np.repeat(np.arange(len(sizes), dtype=np.int64) + (rank << 40), sizes)


def ids_of_set(ids: Any, rows: int) -> Any:
    """Return the ids of an estimator's evaluation set, which can be told from the others only by its length."""
    if ids is None:
        return None
    several = isinstance(ids, list | tuple) and np.ndim(ids[0]) > 0
    fitting = [one for one in (ids if several else [ids]) if len(one) == rows]
    if len(fitting) != 1:
        raise Error(f"{len(fitting)} arrays in group fit an eval_set of {rows} rows; give each set its ids and its own length")
    return fitting[0]
