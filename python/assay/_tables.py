"""Tables that are read on demand. Each is asked for the needed columns alone, and gives them as an Arrow stream."""

import functools
import importlib
import importlib.util
import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from ._errors import Error

_BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class Kind:
    """How to learn a table's columns, and to get a stream of some."""

    names: Callable[[Any], list[str]]
    stream: Callable[[Any, list[str]], Any]


def _of_arrow(dataset: Any, names: list[str]) -> Any:
    # What it reads ahead is outside the cap.
    return dataset.scanner(columns=names, batch_size=_BATCH_ROWS, batch_readahead=2, fragment_readahead=1).to_reader()


def _of_duckdb(relation: Any, names: list[str]) -> Any:
    return relation.project(", ".join('"' + name.replace('"', '""') + '"' for name in names))


def _names_of_hugging_face(dataset: Any) -> list[str]:
    return list(dataset.column_names or next(iter(dataset), ()))  # A stream may not know them.


def _of_hugging_face(dataset: Any, names: list[str]) -> Any:
    """Iterate, since its own table ignores filter, shuffle and select."""
    arrow = importlib.import_module("pyarrow")
    tables = dataset.select_columns(names).with_format("arrow").iter(_BATCH_ROWS)
    first = next(tables, arrow.table({name: arrow.array([], arrow.float64()) for name in names}))
    batches = (batch for table in itertools.chain([first], tables) for batch in table.cast(first.schema).to_batches())
    return arrow.RecordBatchReader.from_batches(first.schema, batches)


def _names_of_fields(table: Any) -> list[str]:
    return [field.name for field in table.schema().fields]


_HUGGING_FACE = Kind(_names_of_hugging_face, _of_hugging_face)
_KINDS = {
    ("polars", "LazyFrame"): Kind(lambda t: t.collect_schema().names(), lambda t, names: t.select(names).collect_batches()),
    ("pyarrow", "Dataset"): Kind(lambda t: t.schema.names, _of_arrow),
    ("duckdb", "DuckDBPyRelation"): Kind(lambda t: t.columns, _of_duckdb),
    ("datasets", "Dataset"): _HUGGING_FACE,
    ("datasets", "IterableDataset"): _HUGGING_FACE,
    ("deltalake", "DeltaTable"): Kind(_names_of_fields, lambda t, names: t.scan(columns=names)),
    ("pyiceberg", "Table"): Kind(_names_of_fields, lambda t, names: t.scan(selected_fields=tuple(names)).to_arrow_batch_reader()),
}


def kind_of(data: object) -> Kind | None:
    """Return None for any other data. No library is imported to tell."""
    for base in type(data).__mro__:
        key = base.__module__.partition(".")[0].lstrip("_"), base.__name__
        if key in (("datasets", "DatasetDict"), ("datasets", "IterableDatasetDict")):
            raise Error('this is a dict of splits; give one, such as data["test"]')
        if key in _KINDS:
            return _KINDS[key]
    return None


_P = ParamSpec("_P")
_T = TypeVar("_T")


def reads_delta(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Try a DeltaTable for a path that the engine refuses. The engine goes first, since it keeps the rows in order."""

    @functools.wraps(function)
    def call(*args: _P.args, **keywords: _P.kwargs) -> _T:
        try:
            return function(*args, **keywords)
        except Error as error:
            if "in the Delta format" not in str(error) or not any(map(_is_delta, (*args, *keywords.values()))):
                raise
            if importlib.util.find_spec("deltalake") is None:
                raise Error(f"{error}; or pip install deltalake, through which assay then reads it") from None
        again: Callable[..., _T] = function
        return again(*map(_opened, args), **{name: _opened(value) for name, value in keywords.items()})

    return call


def _is_delta(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and os.path.isdir(os.path.join(value, "_delta_log"))


def _opened(value: Any) -> Any:
    return importlib.import_module("deltalake").DeltaTable(os.fspath(value)) if _is_delta(value) else value
