"""Runs, judgements and the columns of queries, as search teams hold them: nested dicts or data frames."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib import import_module
from itertools import chain
from typing import Any

import numpy as np

from . import _nested, _tables
from ._errors import Error
from ._rows import Rows, columns_beside, is_path

# What PyTerrier, ir_measures, ranx and BEIR call the columns.
_USUAL_NAMES = {
    "query": ("qid", "query_id", "q_id", "query-id", "query"),
    "doc": ("docno", "doc_id", "corpus-id", "doc", "docid"),
    "pred": ("score", "pred"),
    "label": ("relevance", "label", "rel", "grade", "score"),
}


def has_runs(data: Any, keys: Mapping[str, Any]) -> bool:
    """Tell whether there are judgements, and the runs have names, or any part is in memory."""
    if "qrels" not in keys:
        return False
    parts = [keys["qrels"], keys.get("queries", ""), *_named(data).values()]
    return isinstance(data, Mapping) or not all(map(is_path, parts))


def _named(data: Any) -> dict[str, Any]:
    """Return the runs by name."""
    if isinstance(data, list | tuple) and data and not hasattr(data[0], "_fields"):
        return {str(run) if is_path(run) else f"run{i}": run for i, run in enumerate(data, 1)}
    if isinstance(data, Mapping) and data and all(map(_is_run, data.values())):
        return {str(name): run for name, run in data.items()}
    return {"run": data}


def _is_run(value: Any) -> bool:
    if isinstance(value, Mapping):
        return isinstance(next(iter(value.values()), None), Mapping | Collection)
    return is_path(value) or _tables.kind_of(value) is not None or len(getattr(value, "shape", ())) == 2


def rows_of_runs(data: Any, keys: dict[str, Any], label: Any, pred: Any, group: Any, weight: Any) -> Rows:
    """Return the runs and their judgements as tables of one call, and name those in ``keys``."""
    given = {"query": group, "doc": keys.get("doc"), "pred": pred, "label": label}
    if not all(isinstance(name, str | None) for name in (*given.values(), weight)):
        raise Error("with qrels, label, pred, group and weight each name one column; for several runs, give a dict of them")
    rows = Rows(None)
    others = [*columns_beside(keys), weight]
    runs = _named(data)
    if not runs.keys().isdisjoint(("qrels", "queries")):
        raise Error("the names qrels and queries are taken; give the run another")
    if len(runs) > 1 and not keys.get("compare"):
        raise Error(f"these are {len(runs)} runs; give one, or give all to assay.compare")
    rows.keys["files"] = [_add(rows, name, run, "pred", given, others) for name, run in runs.items()]
    rows.keys["run_names"] = list(runs)
    keys["qrels"] = _add(rows, "qrels", keys["qrels"], "label", given, ())
    for role, value in (("group", group), ("weight", weight), ("label", label and [label])):
        if value is not None:
            rows.keys[role] = value
    if pred is not None:
        rows.keys["pred"] = [{"name": pred, "columns": [pred]}]
    if not is_path(keys.get("queries", "")):
        keys["queries"] = rows.add_table("<queries>", _columns_of_queries(keys["queries"], given, others))
    return rows


def _add(rows: Rows, name: str, table: Any, role: str, given: Mapping[str, Any], others: Iterable[str]) -> Any:
    """Add a run or the judgements, and return what stands for it in the request."""
    if is_path(table):
        return table
    roles = ("query", "doc", role)
    names = [given[one] or one for one in roles]
    if isinstance(table, Mapping) and isinstance(next(iter(table.values()), {}), Mapping):
        return rows.add_table(f"<{name}>", dict(zip(names, _flattened(name, table), strict=True)))
    columns = _by_name(name, table, [*names, *others])
    chosen = {own: columns.pop(_find(name, columns, one, given)) for own, one in zip(names, roles, strict=True)}
    return rows.add_table(f"<{name}>", {own: columns[own] for own in others if own in columns} | chosen)


def _flattened(name: str, nested: Mapping[Any, Mapping[Any, float]]) -> tuple[Any, Any, Any]:
    """Return the queries, documents and values. No line of Python runs for each document."""
    lists = list(nested.values())
    try:
        sizes = np.fromiter(map(len, lists), np.int64, len(lists))
        values = np.fromiter(chain.from_iterable([one.values() for one in lists]), np.float64, int(sizes.sum()))
    except (AttributeError, TypeError, ValueError) as error:
        raise Error(f"{name} must give each query a dict from documents to numbers: {error}") from None
    return _nested.repeated(list(nested), sizes), _nested.ids_of(lists), values


def _by_name(name: str, table: Any, needed: Collection[str]) -> dict[str, Any]:
    """Return the columns of a data frame, of a dict of arrays, or of named tuples, as ir_datasets gives."""
    lazy = _tables.kind_of(table)
    if lazy:
        usual = set(chain(needed, *_USUAL_NAMES.values()))
        chosen = [column for column in lazy.names(table) if column in usual] or lazy.names(table)
        return dict.fromkeys(lazy.names(table)) | _by_name(name, import_module("pyarrow").table(lazy.stream(table, chosen)), ())
    if isinstance(table, Mapping):
        return dict(table)
    if hasattr(table, "columns"):
        return {str(column): table[column] for column in getattr(table, "column_names", table.columns)}
    records = list(table) if isinstance(table, Iterable) else []
    if records and hasattr(records[0], "_fields"):
        return dict(zip(records[0]._fields, map(list, zip(*records, strict=True)), strict=True))
    raise TypeError(f"{name} cannot be a {type(table).__name__}; give a path, a data frame, or {{query: {{document: number}}}}")


def _find(name: str, columns: Collection[str], role: str, given: Mapping[str, Any]) -> str:
    """Return the name that a table has for a role."""
    wanted: Sequence[str] = (given[role], *_USUAL_NAMES[role]) if role in ("query", "doc") or not given[role] else [given[role]]
    for usual in wanted:
        if usual in columns:
            return usual
    argument = "group" if role == "query" else role
    raise Error(f"{name} has no column {next(filter(None, wanted))!r}; name one of {list(columns)} with {argument}=")


def _columns_of_queries(table: Any, given: Mapping[str, Any], others: Collection[str]) -> dict[str, Any]:
    key = given["query"] or "query"
    if isinstance(table, Mapping) and isinstance(next(iter(table.values()), None), Mapping):
        names = dict.fromkeys(chain.from_iterable(table.values()))
        return {name: [row.get(name) for row in table.values()] for name in names if name in others} | {key: list(table)}
    columns = _by_name("queries", table, [key, *others])
    ids = columns.pop(_find("queries", columns, "query", given))
    return {name: columns[name] for name in others if name in columns} | {key: ids}
