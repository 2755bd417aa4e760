"""A table of clicks, beside the rows of a call."""

from typing import Any

from ._rows import Rows

_IN_MEMORY = "<positives>"


class Positives:
    """Takes any ``positives`` from the keys of a request, and puts in their place the list of names that the engine wants."""

    def __init__(self, keys: dict[str, Any], clock: str = "") -> None:
        self._table = None
        self.columns: list[str] = []
        given = keys.get("positives")
        if given is None:
            return
        paths = Rows(given).keys.get("files")
        keys["positives"] = paths or [_IN_MEMORY]
        self._table = None if paths else given
        self.columns = [name for name in (*keys.get("key", "").split(","), keys.get("time", clock)) if name]

    def add_to(self, rows: Rows) -> None:
        """Put them after rows that are bound, if they are in memory."""
        if self._table is not None:
            rows.add_data(_IN_MEMORY, self._table, self.columns)
