"""Evaluation of a whole input in one call."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from . import _engine
from ._options import EvaluateOptions, Metrics, keys_of
from ._report import Report
from ._rows import rows_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def evaluate(
    data: Any = None,
    metrics: Metrics | None = None,
    *,
    label: Any = None,
    pred: Any = None,
    group: Any = None,
    weight: Any = None,
    shows: Any = None,
    **options: Unpack[EvaluateOptions],
) -> Report:
    """Compute metrics over some rows, as ``assay eval`` does.

    Args:
        data: A path or a list of them, a dict of arrays, or a pandas, Polars or Arrow table or stream.
        metrics: Specs, such as ``["auc", "ndcg@10"]``. Without them, metrics are chosen to suit the labels.
        label: A column's name (by default "label"), or an array. Several columns make a multi-label target.
        pred: The same for scores (by default "pred"). A matrix, or "p0,p1,p2", is a score for each class. A list of
            names, or a dict, is several models.
        group: The same for user or query ids.
        weight: The same for row weights.
        shows: The same for how often a row was shown, for rankauc.
        **options: The command's other flags, such as ``where``, ``by``, ``like``, ``missing`` and ``memory``.

    Raises:
        InputError: A value cannot be evaluated.
        Error: The request or a file is refused.
    """
    keys, rows = keys_of(options, EvaluateOptions, metrics), rows_of(data, label, pred, group, weight, shows)
    keys |= rows.keys
    rows.bind(lambda: named_columns(keys), stream=True)
    return Report(json.loads(rows.call("evaluate", _engine.request(**keys), quick="step_rows" not in keys)))


def named_columns(keys: dict[str, Any]) -> list[str]:
    """Return the columns that a request's filter, slices and monitors read."""
    if keys.keys().isdisjoint(("where", "by", "config")):
        return []
    return json.loads(_engine.ask(None, "columns", **keys)) or []
