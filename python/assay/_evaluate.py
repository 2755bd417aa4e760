"""Evaluation of a whole input in one call."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._errors import Error, warn
from ._options import LABEL_PARTS, EvaluateOptions, Metrics, given_as_arrays, keys_of
from ._positives import Positives
from ._report import Report, slice_text
from ._rows import Rows, is_names, is_path, named_columns, rows_of
from ._runs import has_runs, rows_of_runs
from ._state import State, baseline_keys
from ._tables import reads_delta
from ._tasks import Tasks, as_requested

if TYPE_CHECKING:
    from typing_extensions import Unpack


@reads_delta
def evaluate(
    data: Any = None,
    metrics: Metrics | None = None,
    *,
    label: Any = None,
    pred: Any = None,
    group: Any = None,
    weight: Any = None,
    shows: Any = None,
    tasks: Tasks | None = None,
    **options: Unpack[EvaluateOptions],
) -> Report:
    """Compute metrics over some rows, as ``assay eval`` does.

    Args:
        data: A path or a list of them, a dict of arrays, or a pandas, Polars or Arrow table or stream; or a LazyFrame,
            a DuckDB relation, or a dataset or table of PyArrow, Hugging Face, deltalake or PyIceberg. With ``qrels``
            it is a run, and both may be data frames or nested dicts, ``{query: {document: number}}``.
        metrics: Specs, such as ``["auc", "ndcg@10"]``. Without them, metrics are chosen to suit the labels.
        label: A column's name (by default "label"), or an array. Several columns make a multi-label target.
        pred: The same for scores (by default "pred"). A matrix, or "p0,p1,p2", is a score for each class. A list of
            names, or a dict, is several models. An array of (batch, sequence, class), with labels of (batch, sequence),
            has a row for each token.
        group: The same for user or query ids.
        weight: The same for row weights.
        shows: The same for how often a row was shown, for rankauc.
        tasks: In place of ``metrics``, ``label`` and ``pred``: a dict of those for each task, with its ``name``, and perhaps
            its own ``weight``, ``group``, ``where`` and options such as ``logits``. Read ``report["auc", "click"]``.
        **options: The command's other flags, such as ``where``, ``by``, ``like``, ``missing`` and ``memory``.
            ``ci=True`` adds intervals, ``require`` gates, ``find`` the report's ``findings`` in some columns, and
            ``charts=True`` the curves of ``format("html")``.
            ``positives`` is a path or a table of clicks, which gives the labels by ``key``, perhaps ``within`` some time.
            ``time`` and ``step`` give results by the clock. A length of time is a timedelta, or text such as "24h".
            ``event`` and ``label_upper`` are each a column's name or an array.

    Raises:
        InputError: A value cannot be evaluated.
        Error: The request or a file is refused.
    """
    keys = keys_of(options, EvaluateOptions, metrics)
    if has_runs(data, keys) and tasks is None and shows is None:
        return run(keys, rows_of_runs(data, keys, label, pred, group, weight))
    rows = rows_of(data, label, pred, group, weight, shows, tasks is not None)
    return run(keys | _task_keys(tasks, rows), rows)


def _task_keys(tasks: Tasks | None, rows: Rows) -> dict[str, Any]:
    return {} if tasks is None else {"tasks": as_requested(tasks, rows)}


@reads_delta
def compare(
    data: Any = None,
    metrics: Metrics | None = None,
    *,
    label: Any = None,
    pred: Any = None,
    group: Any = None,
    weight: Any = None,
    shows: Any = None,
    tasks: Tasks | None = None,
    baseline: Any = None,
    **options: Unpack[EvaluateOptions],
) -> Report:
    """Test models against the first, or against themselves on other rows, as ``assay compare`` does.

    The arguments are those of ``evaluate``, with ``pred`` a list of names or a dict of models. ``data`` may also be the
    paths of saved states, or with ``qrels`` a list or a dict of runs.

    Each result's details gain ``ci_low``, ``ci_high`` and ``method``, and a challenger's
    ``verdict``, ``delta``, ``delta_ci_low``, ``delta_ci_high`` and ``p_value``. Give ``group`` whenever one user has
    several rows, or the intervals will be too narrow.

    Args:
        baseline: Other rows, such as last week's: paths of files or of saved states, an ``Evaluator`` with
            ``ci=True``, or a table. Where a role is given as an array, that table has it under the role's name.
    """
    keys = keys_of(options, EvaluateOptions, metrics) | {"compare": True}
    roles = {"label": label, "pred": pred, "group": group, "weight": weight, "shows": shows}
    if has_runs(data, keys) and tasks is None and shows is None:
        if baseline is not None:
            raise Error("runs in memory take no baseline; give the earlier run first, as in compare({'old': old, 'new': new})")
        return run(keys, rows_of_runs(data, keys, label, pred, group, weight))
    rows = rows_of(data, **roles, of_tasks=tasks is not None)
    keys |= _task_keys(tasks, rows)
    if baseline is None:
        return run(keys, rows)
    paths = None if isinstance(baseline, State) else Rows(baseline).keys.get("files")
    if paths:
        return run(keys | {"baseline": paths}, rows)
    if isinstance(baseline, State):
        return run(keys | baseline_keys(baseline), rows)
    before = _as_baseline(baseline, keys, roles)
    keys.pop("baseline_where", None)
    return run(keys | {"baseline_handle": before.number}, rows)


def _as_baseline(table: Any, keys: dict[str, Any], roles: dict[str, Any]) -> _engine.Handle:
    """Evaluate a baseline that is in memory."""
    own = keys | {"as_baseline": True}
    if "baseline_where" in own:
        own["where"] = own.pop("baseline_where")
    for role in given_as_arrays(own):
        own[role] = role
    names = {role: _column_names(role, value) for role, value in roles.items()}
    handle: _engine.Handle = _call(own, rows_of(table, **names, of_tasks="tasks" in keys))
    return handle


def _column_names(role: str, value: Any) -> Any:
    """Return a role as it was given, but with a name in place of each array."""
    if isinstance(value, dict):
        return {name: _column_names(name, one) for name, one in value.items()}
    return value if is_names(value) else role


@reads_delta
def curve(
    kind: Literal["roc", "pr", "calibration", "lift", "threshold", "isotonic"],
    data: Any = None,
    *,
    label: Any = None,
    pred: Any = None,
    weight: Any = None,
    error: float | None = None,
    bins: int | None = None,
    **options: Unpack[EvaluateOptions],
) -> dict[str, NDArray[Any]]:
    """Return the points of a curve, as the columns that ``assay curve`` writes. ``pandas.DataFrame`` takes them.

    Args:
        error: Points within this of one that is kept are left out (by default 0.001). 0 keeps all.
        bins: For calibration, how many bins of equal weight (by default 10).

    Raises:
        Error: There is no curve over all rows, as for one class. A slice with none is left out.
    """
    keys = keys_of(options, EvaluateOptions) | {"curve": kind, "error": error, "bins": bins}
    report = run(keys, rows_of(data, label, pred, None, weight, None))
    for notice in report.notices:
        warn(notice)
    results = report._data["results"]
    if results[0]["value"] is None:
        raise Error(f"there is no {kind} curve: {results[0]['reason']}")
    return _curve_columns([result for result in results if result["value"] is not None])


def _curve_columns(results: list[dict[str, Any]]) -> dict[str, NDArray[Any]]:
    """Stack the points of several curves. A result's value is how many points it has."""
    sizes = [result["value"] for result in results]
    columns = {
        "model": np.repeat([result["model"] for result in results], sizes),
        "slice": np.repeat([slice_text(result["slice"]) for result in results], sizes),
    }
    points = []
    for result in results:
        points += result["details"]["points"]["rows"]
    names = results[0]["details"]["points"]["columns"]
    columns.update(zip(names, np.array(points, np.float64).T.copy(), strict=True))
    return columns


def run(keys: dict[str, Any], rows: Rows) -> Report:
    """Evaluate rows in one call."""
    return Report(json.loads(_call(keys, rows)))


def _call(keys: dict[str, Any], rows: Rows) -> Any:
    for role in LABEL_PARTS:
        rows.column(role, keys.pop(role, None))
    keys |= rows.keys
    if not is_path(keys.get("queries", "")):
        raise Error("queries in memory go with qrels; give a path, or join its columns to the data")
    positives = Positives(keys)
    rows.bind(lambda: named_columns(keys), stream=True, device=keys.get("device", "cpu"))
    positives.add_to(rows)
    quick = keys.keys().isdisjoint(("step_rows", "step", "ci", "compare", "find", "positives"))
    return rows.call("evaluate", _engine.request(**keys), quick=quick)
