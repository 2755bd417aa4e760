"""Paddle's monitors."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from . import _engine
from ._options import LiveOptions, Path, VerdictOptions, keys_of
from ._report import Report
from ._rows import Rows
from ._state import State

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Phase = Literal["join", "update"]


class Monitors(State):
    """Named metric sets, each with its own columns, rows and phase. The registry starts in the join phase.

    Args:
        monitors: Paddle's YAML file, or its entries as dicts.
        **options: As for ``Evaluator``; they hold for every monitor.
    """

    _kind = "monitors"

    def __init__(self, monitors: Path | Iterable[Mapping[str, Any]] | None = None, **options: Unpack[LiveOptions]) -> None:
        keys = keys_of(options, LiveOptions)
        self._start(_engine.call("open", _engine.request(kind=self._kind, **keys)), keys, 0)
        if monitors is not None:
            self.register(monitors)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return self._describe()

    def _change(self, question: str, **keys: Any) -> None:
        self._tell(question, **keys)
        self._settings = self._describe()

    def register(self, monitors: Path | Iterable[Mapping[str, Any]]) -> None:
        """Add monitors, or none if one is wrong or its name is taken."""
        if isinstance(monitors, str | os.PathLike):
            self._change("register", config=monitors)
        else:
            self._change("register", monitors=[dict(monitor) for monitor in monitors])

    @property
    def phase(self) -> Phase:
        """The phase whose monitors ``add`` feeds."""
        return "join" if self._settings["phase"] == "join" else "update"

    def flip_phase(self) -> None:
        """Go from the join phase to the update phase, or back."""
        self._change("flip_phase")

    def names(self, phase: Phase | None = None) -> list[str]:
        """List all monitors, or those of a phase, in the order registered."""
        if phase not in (None, "join", "update"):
            raise ValueError(f"there is no phase {phase!r}; choose join or update")
        return list(self._settings[phase or "all"] or ())

    def add(self, data: Any, *, weight: Any = None) -> Self:
        """Feed a dict of arrays or a table to the current phase's monitors. If one refuses it, none takes it."""
        for handle in self._handles:
            rows = Rows(data)
            rows.column("weight", weight)
            rows.bind(lambda: self._settings["columns"] or ())
            self._take(handle, rows)
        return self

    def read(self, name: str, **options: Unpack[VerdictOptions]) -> Report:
        """Report on one monitor, with intervals if ``ci=True`` was given. ``.format("paddle")`` makes Paddle's log line of it."""
        return self._report(self._keys(name, options))

    def compare(self, name: str, baseline: Monitors, **options: Unpack[VerdictOptions]) -> Report:
        """Test one monitor against that of its name in other monitors, such as yesterday's. Both need ``ci=True``."""
        return self._report(self._keys(name, options) | {"compare": True}, baseline)

    def read_and_reset(self, name: str, **options: Unpack[VerdictOptions]) -> Report:
        """Report on one monitor, and empty it in the same instant."""
        request = _engine.request(**self._keys(name, options), reset=True)
        reports = []
        for handle in self._handles:  # Each must be emptied, though only the first is read.
            reports.append(_engine.call("report", handle, request))
        return Report(json.loads(reports[0]))

    def _keys(self, name: str, options: Mapping[str, Any]) -> dict[str, Any]:
        return keys_of(options, VerdictOptions) | {"name": name, "ci": self._settings["blocks"]}

    def __repr__(self) -> str:
        return f"<assay.Monitors {self.names()} in the {self.phase} phase>"
