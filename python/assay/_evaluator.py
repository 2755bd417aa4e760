"""Evaluation of rows that come in batches."""

from __future__ import annotations

import json
import secrets
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _engine
from ._errors import warn
from ._matrix import rows_of_matrix
from ._options import LiveOptions, Metrics, PositiveOptions, ReportOptions, given_as_arrays, keys_of
from ._positives import Positives
from ._report import Key, Report, group_columns
from ._rows import Rows, rows_of
from ._state import State
from ._tables import reads_delta
from ._tasks import Tasks, as_requested

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Evaluator(State):
    """Accumulates rows, and reports the same values however they were split. Many threads may add at once.

    >>> ev = Evaluator(["auc"])
    >>> ev.add(label=[0, 1], pred=[0.2, 0.6]).add(label=[0], pred=[0.7]).report()["auc"]
    0.5

    Args:
        metrics: Specs, such as ``["auc", "ndcg@10"]``.
        tasks: In their place, as for ``evaluate``, with columns given by name. ``add`` then takes those in ``data``.
        **options: As for ``evaluate``. With ``window=S`` each ``add`` is a step, and reports cover the last S of them.
            With ``time`` and ``step``, steps are by the clock, and a report has results for each.
            With ``ci=True`` it keeps the blocks that intervals and ``compare`` need.
    """

    _kind = "evaluator"

    def __init__(self, metrics: Metrics | None = None, *, tasks: Tasks | None = None, **options: Unpack[LiveOptions]) -> None:
        if metrics is None and tasks is None:
            raise TypeError('an Evaluator needs metrics, such as ["auc"], or tasks')
        keys = keys_of(options, LiveOptions, metrics)
        if tasks is not None:
            keys["tasks"] = as_requested(tasks)
        for role in given_as_arrays(keys):
            raise TypeError(
                f'{role} is the name of a column here; say {role}="{role}", and give add the array as {{"{role}": array}}'
            )
        self._start(_engine.call("open", _engine.request(**keys)), keys, 0)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return self._describe()

    @property
    def metrics(self) -> list[str]:
        """The specs, with a set such as ``ctr`` spelled out."""
        return [spec["metric"] for spec in self._settings["metrics"]]

    @reads_delta
    def add(
        self,
        data: Any = None,
        *,
        label: Any = None,
        pred: Any = None,
        group: Any = None,
        weight: Any = None,
        shows: Any = None,
        **options: Unpack[PositiveOptions],
    ) -> Self:
        """Take some rows, given as to ``evaluate``: all of them, or none if one is refused. Returns self.

        The columns that ``where``, ``by``, ``event`` and ``label_upper`` name go in ``data``, which may be a dict of just those.
        ``options`` take the labels from ``positives``, as ``evaluate`` does. Notices about those are raised as warnings.
        """
        keys = keys_of(options, PositiveOptions)
        if keys:
            rows = rows_of(data, label, pred, group, weight, shows, "tasks" in self._settings)
            return self._add_with_positives(rows, keys)
        for handle in self._handles:
            rows = rows_of(data, label, pred, group, weight, shows, "tasks" in self._settings)
            rows.bind(lambda: self._settings["columns"] or ())
            if self._all is not None and not rows.repeatable:
                # Both handles need the rows, which can be read only once.
                batch = self._empty().add(data, label=label, pred=pred, group=group, weight=weight, shows=shows)
                return self.merge(batch)
            self._take(handle, rows)
        return self

    def _add_with_positives(self, rows: Rows, keys: dict[str, Any]) -> Self:
        positives = Positives(keys, self._settings["time"])
        rows.bind(lambda: [*(self._settings["columns"] or ()), *positives.columns], stream=True)
        positives.add_to(rows)
        target = self if self._all is None else self._empty()  # Two handles cannot both read a stream.
        notices = rows.call("add", target._own, _engine.request(**rows.keys, **keys), quick=False)
        target._size += rows.length
        if target is not self:
            self.merge(target)
        for notice in json.loads(notices or "[]"):
            warn(notice)
        return self

    def add_matrix(
        self,
        scores: Any,
        relevant: Any,
        exclude: Any = None,
        *,
        group: Any = None,
        weight: Any = None,
        users: Any = None,
        popularity: Any = None,
    ) -> Self:
        """Take a block of users, given as to ``evaluate_matrix``. Only the top of each list is kept. Returns self.

        Without ``group``, the users get ids that no other block has, so that evaluators may be merged.
        With it, no user may be in two blocks.
        """
        roles = {"group": group, "weight": weight, "users": users, "popularity": popularity, "first": secrets.randbits(62)}
        named = [name for name in self._settings["columns"] or () if name not in ("doc", "popularity")]
        for handle in self._handles:
            self._take(handle, rows_of_matrix(scores, relevant, exclude, named, roles))
        return self

    def report(self, metrics: Metrics | None = None, *, ci: bool | None = None, **options: Unpack[ReportOptions]) -> Report:
        """Compute the metrics over the rows so far, or others that the same states can answer. Adding may go on.

        Args:
            ci: Whether to give intervals. By default it does if it was made with ``ci=True``.
            **options: ``level``, ``require`` and ``charts``, as for ``evaluate``.
        """
        keys = keys_of(options, ReportOptions, metrics)
        if self._settings["blocks"] if ci is None else ci:
            keys["ci"] = True
        report = self._report(keys)
        if self._settings["window"]:  # It holds far fewer rows than it has taken.
            self._size = report.rows
        return report

    def compare(
        self, metrics: Metrics | None = None, *, baseline: Evaluator | None = None, **options: Unpack[ReportOptions]
    ) -> Report:
        """Test each model against the first, or against itself on the rows of ``baseline``. Both need ``ci=True``."""
        return self._report(keys_of(options, ReportOptions, metrics) | {"compare": True}, baseline)

    def per_group(self) -> dict[Key, Sequence[str | float | None]]:
        """Return the column "group" of ids, as text, and a column of each group's own values for each metric by group."""
        return group_columns(json.loads(_engine.ask(self._handles[0], "per_group", quick=self._quick)))

    def reset(self) -> None:
        """Drop all rows."""
        self._start(_engine.ask(self._own, "empty"), self._resources, 0)

    def _empty(self) -> Self:
        return self._with_handle(_engine.ask(self._own, "empty"), 0)

    def _with_handle(self, handle: _engine.Handle, size: float = float("inf")) -> Self:
        other = type(self).__new__(type(self))
        other._start(handle, self._resources, size)
        return other

    def __repr__(self) -> str:
        return f"<assay.Evaluator of {', '.join(self.metrics)}>"
