"""Gives a row to each token of a model that scores (batch, sequence, class)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import library_of, to_numpy
from ._errors import Error


def has_tokens(pred: Any) -> bool:
    if type(pred) is dict:
        return any(map(has_tokens, pred.values()))
    return len(getattr(pred, "shape", ())) == 3


def by_token(label: Any, pred: Any, group: Any, weight: Any) -> tuple[Any, Any, Any, Any]:
    """Return the same roles with the first two dimensions made one. A group or weight may be a whole sequence's."""
    models = pred if isinstance(pred, Mapping) else {"pred": pred}
    shape = next(tuple(scores.shape) for scores in models.values() if has_tokens(scores))
    flat = {name: _flat(name, scores, shape, [shape]) for name, scores in models.items()}
    return (
        _flat("label", label, shape, [shape[:2], shape]),
        flat if isinstance(pred, Mapping) else flat["pred"],
        _flat("group", group, shape, [shape[:2], shape[:1]]),
        _flat("weight", weight, shape, [shape[:2], shape[:1]]),
    )


def _flat(role: str, value: Any, scores: tuple[int, ...], allowed: list[tuple[int, ...]]) -> Any:
    if value is None:
        return None
    if not isinstance(value, np.ndarray):
        value = np.asarray(value) if isinstance(value, list | tuple) else to_numpy(value, library_of(value))
    if value.shape not in allowed:
        raise Error(
            f"{role} has shape {value.shape} and the scores {scores}, which are read as (batch, sequence, class); "
            f"give it the shape {allowed[0]}, or move the classes to the scores' last dimension"
        )
    if value.ndim == 1:
        return value.repeat(scores[1])
    return value.reshape(scores[0] * scores[1], *value.shape[2:])
