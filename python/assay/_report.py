"""Results, as the command's JSON has them."""

import copy
import html
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from . import _engine
from ._errors import Error

Key = str | tuple[str, ...]
Format = Literal[
    "table", "json", "jsonl", "csv", "markdown", "html", "paddle", "trec_eval", "paper", "latex", "flat", "prometheus"
]
GroupColumns = dict[Key, Sequence[str | float | None]]

_INTERVALS = ("ci_low", "ci_high", "baseline_value", "delta", "delta_ci_low", "delta_ci_high", "p_value", "verdict")
_MOST_HTML_ROWS = 500
_FRAME_STYLE = "width:100%;height:720px;border:0"


@dataclass(frozen=True)
class Result:
    """One metric for one model. ``value`` is None if it is undefined, and ``reason`` then says why.

    With ``step=``, ``start`` and ``end`` bound the window in ISO 8601, and ``empty`` says that its newest step has no rows.
    """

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
    start: str | None = None
    end: str | None = None
    empty: bool = False


@dataclass(frozen=True)
class Finding:
    """A segment that ``find=`` has found. ``where`` is a filter for its rows, and the other fields are the JSON's keys."""

    where: str
    segment: str
    metric: str
    model: str
    against: str
    verdict: str
    rows: int
    value: float
    baseline_value: float
    delta: float
    delta_ci_low: float
    delta_ci_high: float
    p_value: float
    delta_outside: float | None
    also: list[str] = field(default_factory=list)


class Report(Mapping[Key, float | None]):
    """The value of every metric.

    ``report["auc"]`` is the value over all rows, at the last step if there are steps. With several models, tasks or monitors
    it is ``report["auc", name]``, and for a task with several models ``report["auc", task, model]``. ``results`` has
    those of slices and steps too, with their details.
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
    def passed(self) -> list[str]:
        """The tests of ``require=`` that hold everywhere."""
        return list(self._data.get("passed", ()))

    @property
    def findings(self) -> list[Finding]:
        """The segments that ``find=`` has found, the strongest first."""
        return [Finding(**finding) for finding in copy.deepcopy(self._data.get("findings", ()))]

    @property
    def results(self) -> list[Result]:
        """Every result: those of all rows in the order asked, then each slice's."""
        return [Result(**result) for result in self.to_dict()["results"]]

    @cached_property
    def _overall(self) -> dict[tuple[str, ...], dict[str, Any]]:
        """Return the results over all rows, by their metric and then the names that tell them apart."""
        whole = [result for result in self._data["results"] if not result["slice"]]
        sources = {(result.get("name"), result["model"]) for result in whole}
        both_matter = len(sources) > len({task for task, _ in sources}) and all(task for task, _ in sources)
        if both_matter:
            return {(r["metric"], r["name"], r["model"]): r for r in whole}
        return {(r["metric"], r.get("name") or r["model"]): r for r in whole}

    def _find(self, key: Key) -> dict[str, Any]:
        metric, *names = key if isinstance(key, tuple) else (key,)
        candidates = [result for own, result in self._overall.items() if own[1 : 1 + len(names)] == tuple(names)]
        found = [result for result in candidates if result["metric"] == metric]
        if not found:  # A set such as ctr spells out options that nobody typed.
            found = [result for result in candidates if result["metric"].partition(":")[0] == metric]
        if len(found) != 1:
            raise KeyError(f"{len(found) or 'no'} results match {key!r}; choose from {list(self)}")
        return found[0]

    def result(self, metric: str, model: str | None = None, *, task: str | None = None) -> Result:
        """Return the result over all rows, with its details. ``model`` may also be a task's or a monitor's name."""
        key = (metric, *(name for name in (task, model) if name is not None))
        return Result(**copy.deepcopy(self._find(key)))

    def __getitem__(self, key: Key) -> float | None:
        value = self._find(key)["value"]
        return None if value is None else float(value)

    def __iter__(self) -> Iterator[Key]:
        several = len({key[1:] for key in self._overall}) > 1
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
        for record in records:
            record["slice"] = slice_text(record["slice"])
            for key in _INTERVALS:
                if key in record["details"]:
                    record[key] = record["details"].pop(key)
        always = ("metric", "model", "value", "rows", "details")
        when = ("step", "start", "end", "empty")
        titles = (*when, "name", "slice", "metric", "model", "value", *_INTERVALS, "rows", "reason", "details")

        def is_used(title: str) -> bool:
            return any(record.get(title, "") != "" for record in records)

        return [title for title in titles if title in always or is_used(title)], records

    def to_pandas(self) -> Any:
        """Return a DataFrame with a row for each result. An undefined value is NaN there."""
        import pandas

        titles, records = self._table()
        return pandas.DataFrame(records, columns=titles).astype({"value": float})

    def per_group(self) -> GroupColumns:
        """Return what ``Evaluator.per_group`` does, for a report made with ``per_group=True``."""
        if "per_group" not in self._data:
            raise Error("this report has no values of single groups; make it with per_group=True")
        return group_columns(self._data["per_group"])

    def format(
        self,
        format: Format = "table",
    ) -> str:
        """Return the text that the command prints with this ``--format``."""
        return bytes(_engine.ask(None, "render", json.dumps(self._data).encode(), format=format)).decode()

    def flat(self) -> dict[str, float]:
        """Return names and numbers, as ``mlflow.log_metrics`` and ``wandb.log`` take them. An undefined value is left out."""
        return dict(json.loads(self.format("flat"), parse_int=float))

    def __str__(self) -> str:
        return self.format().removesuffix("\n")

    def __repr__(self) -> str:
        return f"<assay.Report of {self.rows} rows: {dict(self)}>"

    def _repr_html_(self) -> str:
        """Show the page if the report has charts or findings, and else a plain table."""
        if self._data.keys().isdisjoint(("source", "findings")):
            return self._html_table()
        page = html.escape(self.format("html"))
        return f'<iframe title="assay report" sandbox="allow-scripts" style="{_FRAME_STYLE}" srcdoc="{page}"></iframe>'

    def _html_table(self) -> str:
        titles, records = self._table()
        body = ""
        for record in records[:_MOST_HTML_ROWS]:
            body += _html_row("td", [_cell_text(record.get(title, "")) for title in titles])
        notes = [f"{self.rows} rows", *self.notices]
        notes += [f"failed: {failure}" for failure in self.failures]
        notes += [f"passed: {gate}" for gate in self.passed]
        if len(records) > _MOST_HTML_ROWS:
            notes.append(f"{len(records) - _MOST_HTML_ROWS} more results are in to_pandas()")
        table = f"<table><thead>{_html_row('th', titles)}</thead><tbody>{body}</tbody></table>"
        return table + "".join(f"<p>{_escape(note)}</p>" for note in notes)


def group_columns(table: dict[str, Any]) -> GroupColumns:
    several = len({column["model"] for column in table["columns"]}) > 1
    columns: GroupColumns = {"group": table["ids"] or []}
    for column in table["columns"]:
        key = (column["metric"], column["model"]) if several else column["metric"]
        columns[key] = [None if value is None else float(value) for value in column["values"]]
    return columns


def slice_text(values: dict[str, str]) -> str:
    return " ".join(f"{column}={value}" for column, value in values.items())


def _cell_text(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={_cell_text(one)}" for key, one in value.items())
    if value is None:
        return "undefined"
    if isinstance(value, float):
        return f"{value:.6g}"
    return str(value)


def _html_row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{_escape(cell)}</{tag}>' for cell in cells) + "</tr>"


def _escape(text: str) -> str:
    """Keep text as text, also from the MathJax of a notebook, which looks for $ within one element."""
    return html.escape(text).replace("$", "<span>$</span>")
