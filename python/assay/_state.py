"""What evaluators and registries of monitors share: merging, saving and reducing."""

from __future__ import annotations

import contextlib
import json
import os
from typing import TYPE_CHECKING, Any, ClassVar

from . import _engine
from ._collective import gatherer
from ._errors import Error
from ._options import Means, Path, keys_of, resources_in
from ._report import Report
from ._rows import Rows

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class State:
    """Rows in the engine.

    ``_own`` has this process's. After all_reduce, ``_all`` has every rank's, and both take what is added. The next
    all_reduce starts from ``_own`` again, which is why no row counts twice.
    """

    _kind: ClassVar[str]

    def _start(self, own: _engine.Handle, keys: dict[str, Any], size: float) -> None:
        self._own = own
        self._size = size  # At least the rows, to tell if a call may be slow.
        self._all: _engine.Handle | None = None
        self._last: tuple[dict[str, Any], bytes] = {}, b"{}"
        self._resources = resources_in(keys)

    @property
    def _handles(self) -> tuple[_engine.Handle, ...]:
        return (self._own,) if self._all is None else (self._all, self._own)

    @property
    def _quick(self) -> bool:
        return self._size <= _engine.QUICK_ROWS

    def _take(self, handle: _engine.Handle, rows: Rows) -> None:
        keys, request = self._last
        if keys != rows.keys:  # A loop repeats its request, and writing JSON takes longer than a small batch.
            request = _engine.request(**rows.keys)
            self._last = rows.keys, request  # As one value, since threads may add at once.
        self._size += rows.length
        rows.call("add", handle, request)

    def _describe(self) -> dict[str, Any]:
        return dict(json.loads(_engine.ask(self._own, "describe")))

    def _report(self, keys: dict[str, Any], baseline: State | None = None) -> Report:
        request = _engine.request(**keys, **baseline_keys(baseline)) if keys else None
        quick = self._quick and (baseline is None or baseline._quick)
        return Report(json.loads(_engine.call("report", self._handles[0], request, quick=quick, keep=baseline)))

    def _tell(self, question: str, **keys: Any) -> None:
        for handle in self._handles:
            _engine.ask(handle, question, **keys)

    def end_step(self) -> None:
        """End a window's step with no rows, as a rank that has no batch must. Without a window it does nothing."""
        self._tell("end_step")

    def merge(self, other: Self) -> Self:
        """Add the rows of another, which stays as it is and must have the same settings. Returns self."""
        if not isinstance(other, State):
            raise TypeError(f"cannot merge a {type(other).__name__}; pass another {type(self).__name__}")
        for handle in self._handles:
            _engine.call("merge", handle, other._handles[0])
        self._size += other._size
        return self

    def all_reduce(self, over: Any = None) -> Self:
        """Make reports cover the rows of every rank, in order of rank. Every rank must call it. Returns self.

        Adding may go on, and reducing again counts no row twice.

        Args:
            over: ``torch.distributed`` or ``paddle.distributed`` or a group of theirs, an mpi4py communicator,
                ``xgboost.collective``, or a function that takes this rank's bytes and returns a list of every rank's.
                The default is whichever of those libraries is running, or this process alone if none is.
        """
        self._all = self._reduced(over)
        self._size = float("inf")
        return self

    def _gathered(self, over: Any) -> list[bytes]:
        """Return every rank's saved state."""
        gather = gatherer(over)
        try:
            own = self._bytes(self._own)
        except Exception:
            with contextlib.suppress(Exception):
                gather(b"")  # The others must not be left waiting.
            raise
        parts = list(gather(own))
        if not parts:
            raise Error("the gather returned nothing; it must return a list of each rank's bytes, this one's included")
        return parts

    def _reduced(self, over: Any) -> _engine.Handle:
        for rank, data in enumerate(self._gathered(over)):
            try:
                part: _engine.Handle = _engine.ask(self._own, "restore", bytes(data), quick=len(data) <= _engine.QUICK_ROWS)
                if rank == 0:
                    total = part
                else:
                    _engine.call("merge", total, part)
            except Error as error:
                problem = str(error) if data else "it could not save its state; see its own error"
                raise Error(f"rank {rank}: {problem}") from None
        return total

    def _bytes(self, handle: _engine.Handle) -> bytes:
        return bytes(_engine.call("save", handle, None, quick=self._quick))

    def save(self, path: Path) -> None:
        """Write a state file, whole or not at all, that ``load`` and ``assay merge`` read."""
        _engine.call("save", self._handles[0], _engine.request(file=os.fspath(path)), quick=False)

    @classmethod
    def load(cls, path: Path, *, window: int | None = None, **means: Unpack[Means]) -> Self:
        """Read a state file that ``save`` or the command's ``--save`` wrote.

        For a state with ``step=``, ``window`` takes the place of its own, and ``save`` then keeps only that many steps.
        """
        keys = keys_of(means, Means)
        handle = _engine.call("load", _engine.request(file=os.fspath(path), window=window, **keys), None, 0, quick=False)
        self = cls.__new__(cls)
        self._start(handle, keys, float("inf"))
        kind = self._describe()["kind"]
        if kind != cls._kind:
            raise Error(f"{path} holds another kind of state; read it with assay.{kind.title()}.load")
        return self

    def __getstate__(self) -> dict[str, Any]:
        states = [self._bytes(handle) for handle in reversed(self._handles)]
        return {"states": states, "means": self._resources, "size": self._size}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        own, *others = saved["states"]
        quick = saved["size"] <= _engine.QUICK_ROWS
        handle = _engine.call("load", _engine.request(**saved["means"]), own, len(own), quick=quick)
        self._start(handle, saved["means"], saved["size"])
        for data in others:
            self._all = _engine.ask(self._own, "restore", data, quick=quick)


def baseline_keys(baseline: State | None) -> dict[str, Any]:
    """Return the keys of a request that compares with its rows. The caller keeps it alive meanwhile."""
    if baseline is None:
        return {}
    if not isinstance(baseline, State):
        raise TypeError(f"the baseline cannot be a {type(baseline).__name__}; pass an Evaluator, or Monitors, made with ci=True")
    return {"baseline_handle": baseline._handles[0].number}
