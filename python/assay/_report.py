"""Results, as the command's JSON has them."""

import copy
import html
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from . import _engine

Key = str | tuple[str, str]

_INTERVALS = ("ci_low", "ci_high", "delta", "delta_ci_low", "delta_ci_high", "p_value")


@dataclass(frozen=True)
class Result:
    """One metric for one model. ``value`` is None if it is undefined, and ``reason`` then says why."""

    metric: str
    model: str
    value: float | None
    rows: int
    slice: dict[str, str]
    details: dict[str, Any]
    reason: str | None = None
    name: str | None = None
    step: int | None = None
    notices: list[str] = field(default_factory=list)


class Report(Mapping[Key, float | None]):
    """The value of every metric.

    ``report["auc"]`` is the value over all rows, at the last step if there are steps. With several models or monitors
    it is ``report["auc", name]``. ``results`` has those of slices and steps too, with their details.
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    @property
    def rows(self) -> int:
        """How many rows were evaluated."""
        return int(self._data["rows"])

    @property
    def notices(self) -> list[str]:
        """What a reader of the values should know."""
        return list(self._data["notices"])

    @property
    def failures(self) -> list[str]:
        """Where a test of ``require=`` does not hold. It is empty if all do."""
        return list(self._data.get("failures", ()))

    @property
    def results(self) -> list[Result]:
        """Every result: those of all rows in the order asked, then each slice's."""
        return [Result(**result) for result in self.to_dict()["results"]]

    @cached_property
    def _overall(self) -> dict[tuple[str, str], dict[str, Any]]:
        return {(r["metric"], r.get("name") or r["model"]): r for r in self._data["results"] if not r["slice"]}

    def _find(self, key: Key) -> dict[str, Any]:
        metric, source = key if isinstance(key, tuple) else (key, None)
        ours = [(m, result) for (m, s), result in self._overall.items() if source in (None, s)]
        # A set such as ctr spells out options that nobody typed.
        found = [r for m, r in ours if m == metric] or [r for m, r in ours if m.partition(":")[0] == metric]
        if len(found) != 1:
            raise KeyError(f"{len(found) or 'no'} results match {key!r}; choose from {list(self)}")
        return found[0]

    def result(self, metric: str, model: str | None = None) -> Result:
        """Return the result over all rows, with its details. ``model`` may also be a monitor's name."""
        return Result(**copy.deepcopy(self._find(metric if model is None else (metric, model))))

    def __getitem__(self, key: Key) -> float | None:
        value = self._find(key)["value"]
        return None if value is None else float(value)

    def __iter__(self) -> Iterator[Key]:
        several = len({source for _, source in self._overall}) > 1
        return (key if several else key[0] for key in self._overall)

    def __len__(self) -> int:
        return len(self._overall)

    def to_dict(self) -> dict[str, Any]:
        """Return what ``assay eval --format json`` prints. ``dict(report)`` gives just the values."""
        data = copy.deepcopy(self._data)
        for result in data["results"]:  # JSON writes 1.0 as 1.
            result["value"] = None if result["value"] is None else float(result["value"])
        return data

    def _table(self) -> tuple[list[str], list[dict[str, Any]]]:
        records = self.to_dict()["results"]
        for r in records:
            r |= {"slice": slice_text(r["slice"])} | {key: r["details"].pop(key) for key in _INTERVALS if key in r["details"]}
        always = ("metric", "model", "value", "rows", "details")
        titles = ("step", "name", "slice", "metric", "model", "value", *_INTERVALS, "rows", "reason", "details")
        return [t for t in titles if t in always or any(r.get(t, "") != "" for r in records)], records

    def to_pandas(self) -> Any:
        """Return a DataFrame with a row for each result. An undefined value is NaN there."""
        import pandas

        titles, records = self._table()
        return pandas.DataFrame(records, columns=titles).astype({"value": float})

    def format(self, format: Literal["table", "json", "jsonl", "csv", "markdown", "html", "paddle"] = "table") -> str:
        """Return the text that the command prints with this ``--format``."""
        return bytes(_engine.ask(None, "render", json.dumps(self._data).encode(), format=format)).decode()

    def __str__(self) -> str:
        return self.format().removesuffix("\n")

    def __repr__(self) -> str:
        return f"<assay.Report of {self.rows} rows: {dict(self)}>"

    def _repr_html_(self) -> str:
        titles, records = self._table()

        def cell(value: object) -> str:
            if isinstance(value, dict):
                return " ".join(f"{key}={cell(one)}" for key, one in value.items())
            return "undefined" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)

        def line(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f'<{tag} style="text-align:left">{_escape(c)}</{tag}>' for c in cells) + "</tr>"

        most = 500
        body = "".join(line("td", [cell(r.get(title, "")) for title in titles]) for r in records[:most])
        notes = [f"{self.rows} rows", *self.notices, *(f"failed: {failure}" for failure in self.failures)]
        if len(records) > most:
            notes.append(f"{len(records) - most} more results are in to_pandas()")
        table = f"<table><thead>{line('th', titles)}</thead><tbody>{body}</tbody></table>"
        return table + "".join(f"<p>{_escape(note)}</p>" for note in notes)


def slice_text(values: dict[str, str]) -> str:
    return " ".join(f"{column}={value}" for column, value in values.items())


def _escape(text: str) -> str:
    """Keep text as text, also from the MathJax of a notebook, which looks for $ within one element."""
    return html.escape(text).replace("$", "<span>$</span>")
