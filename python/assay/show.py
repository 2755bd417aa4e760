"""Paddle's debugging printers. Each returns the text that ``assay show`` prints.

``data`` is as for ``evaluate``, and may be left out if every column is given as an array. Adjacent rows with one
``group`` are a sequence, and those with one ``subgroup`` within it a sub-sequence.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from . import _engine
from ._options import Options, keys_of
from ._rows import Rows

__all__ = ["errors", "frames", "gradients", "text", "top", "values"]


def values(data: Any = None, columns: Any = "pred", *, group: Any = None, subgroup: Any = None) -> str:
    """Return some columns, or a matrix, and where sequences start."""
    return _print("values", _written(data, columns), {"group": group, "subgroup": subgroup})


def gradients(data: Any = None, columns: Any = "pred", *, group: Any = None, subgroup: Any = None) -> str:
    """Return the same as ``values``, for a matrix of gradients."""
    return _print("gradients", _written(data, columns), {"group": group, "subgroup": subgroup})


def top(data: Any = None, *, pred: Any = None, k: int = 1) -> str:
    """Return each row's ``k`` best classes, as ``id : score``."""
    return _print("top", _scored(data, pred), {}, k=k)


def frames(data: Any = None, *, pred: Any = None, group: Any = None, k: int = 1) -> str:
    """Return each sequence's ``k`` best positions, as ``position : score``, and its length."""
    return _print("frames", _scored(data, pred), {"group": group}, k=k)


def errors(
    data: Any = None,
    *,
    label: Any = None,
    pred: Any = None,
    group: Any = None,
    weight: Any = None,
    threshold: float = 0.5,
    wrong_only: bool = False,
    positive: object = None,
    classes: Iterable[object] | None = None,
) -> str:
    """Return each row's classification error times its weight."""
    rows = _scored(data, pred)
    keys = keys_of({"positive": positive, "classes": classes}, Options)
    rows.labels(label)
    return _print("errors", rows, {"group": group, "weight": weight}, threshold=threshold, wrong_only=wrong_only, **keys)


def text(
    data: Any = None,
    columns: Any = "pred",
    *,
    group: Any = None,
    subgroup: Any = None,
    id: Any = None,
    probability: Any = None,
    dictionary: Sequence[str] | None = None,
    no_space: bool = False,
) -> str:
    """Return token ids as the words of ``dictionary``. With ``probability``, they are the output of a beam search."""
    roles = {"group": group, "subgroup": subgroup, "id": id, "probability": probability}
    return _print("text", _written(data, columns), roles, dictionary=dictionary, no_space=no_space)


def _scored(data: Any, pred: Any) -> Rows:
    rows = Rows(data)
    rows.models(pred)
    return rows


def _written(data: Any, columns: Any) -> Rows:
    rows = Rows(data)
    if np.ndim(columns) == 2:
        is_array = hasattr(columns, "T") and not hasattr(columns, "columns")  # not a list, or a DataFrame
        matrix = columns if is_array else np.asarray(columns)
        names = []
        for i in range(matrix.shape[1]):
            names += rows.columns(f"columns[{i}]", matrix[:, i])
    else:
        names = rows.columns("columns", columns)
    rows.keys["pred"] = [{"name": "columns", "columns": names}]
    return rows


def _print(printer: str, rows: Rows, roles: dict[str, Any], **keys: Any) -> str:
    for role, value in roles.items():
        rows.column(role, value)
    rows.bind(tuple)
    output = rows.call("show", _engine.request(printer=printer, **rows.keys, **keys))
    return bytes(output).decode(errors="replace")
