"""Gathers the columns of one call, and the part of the request that names them."""

import ctypes
import json
import os
import re
import struct
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from . import _arrays, _cuda, _engine, _tables
from ._errors import Error, cure_among
from ._tokens import by_token, has_tokens

_PATHS = (str, os.PathLike)
_NAMES = (str, int, np.integer)
_LISTS = (list, tuple)
_pack = struct.Struct("PqqPPPPqqQ").pack  # an assay_column
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


_addressof = ctypes.addressof
_bytes_of: Any = ctypes.c_char.from_buffer  # Together, three times as quick as _address, but only for a writable array.


def _address(a: _arrays.Array | None) -> int:
    return 0 if a is None else a.ctypes.data


def _entry(name: int, column: _arrays.Column) -> bytes:
    pointers = _address(column.values), _address(column.missing), _address(column.starts), _address(column.ends)
    return _pack(name, column.type, column.length, *pointers, column.unit, 0, 0)


@lru_cache(256)
def _c_text(text: str) -> tuple[object, int]:
    buffer = ctypes.create_string_buffer(text.encode())
    return buffer, ctypes.addressof(buffer)


def is_path(data: object) -> bool:
    return type(data) is not dict and isinstance(data, _PATHS)


def _is_name(value: object) -> bool:
    return isinstance(value, _NAMES)


def _folded(name: object) -> str:
    return str(name).strip().casefold()


class Rows:
    """Some data, and arrays beside it. ``keys`` goes into the request."""

    __slots__ = (
        "_data",
        "_entries",
        "_for_gpu",
        "_given",
        "_keep",
        "_unread",
        "_usual",
        "_wanted",
        "keys",
        "length",
        "repeatable",
    )

    def __init__(self, data: Any) -> None:
        self.keys: dict[str, Any] = {}
        self.length = 0.0  # infinite if not known
        self.repeatable = True
        self._data = data
        self._given: dict[str, Any] = {}
        self._wanted: list[str] = []
        self._usual: list[str] = []  # read only if a metric needs them
        self._entries: list[bytes] = []
        self._keep: list[object] = []
        self._unread: list[str] | None = None  # all columns of a stream that has only some
        if data is None:
            return
        if is_path(data):
            self._use_files([data])
        elif isinstance(data, _LISTS) and data and all(map(is_path, data)):
            self._use_files(data)

    def _use_files(self, paths: Iterable[Any]) -> None:
        self.keys["files"] = [os.fspath(path) for path in paths]
        self.length = np.inf
        self.repeatable = False
        self._data = None

    def _has_data(self) -> bool:
        return self._data is not None or "files" in self.keys

    def column(self, role: str, value: Any) -> None:
        """Take one column for a role, such as the weight: a name in the data, or an array."""
        if value is not None:
            self.keys[role] = self.name(role, value)

    def columns(self, role: str, value: Any) -> list[str]:
        """Take several, as "a,b" or a list of names, or one."""
        if hasattr(value, "shape"):
            return [self.name(role, value)]
        if isinstance(value, str) and "," in value and value not in map(str, self._names() or ()):
            value = value.split(",")
        elif not self._lists_names(value):
            value = [value]
        return [self.name(role, one) for one in value]

    def labels(self, label: Any) -> None:
        if label is None:
            self._usual.append("label")
        else:
            self.keys["label"] = self.columns("label", label)

    def models(self, pred: Any) -> None:
        """Take one model's scores, a list of models' names, or a dict of models."""
        if pred is None:
            self._usual.append("pred")
            return
        if getattr(pred, "shape", ()):
            self.keys["pred"] = [{"name": "pred", "columns": [self.name("pred", pred)]}]
            return
        if isinstance(pred, Mapping):
            models = pred
        elif self._lists_names(pred):
            models = {name: name for name in pred}
        elif _is_name(pred):
            models = {pred: pred}
        else:
            models = {"pred": pred}
        self.keys["pred"] = []
        for name, scores in models.items():
            columns = self.columns(str(name), scores)
            self.keys["pred"].append({"name": str(name), "columns": columns})

    def _lists_names(self, value: object) -> bool:
        """Tell a list of names from one of text values, which repeat, or name no column."""
        if not self._has_data() or not isinstance(value, _LISTS) or not value:
            return False
        if not all(isinstance(name, str) for name in value):
            return False
        known = {_folded(name) for name in self._names() or value}
        if len(set(value)) != len(value):
            return False
        return any("," in name or _folded(name.partition(".")[0]) in known or _folded(name) in known for name in value)

    def name(self, role: str, value: Any) -> str:
        """Take a column's name, or an array that is then named for its role, and return the name."""
        if _is_name(value):
            if not self._has_data():
                raise Error(f"{role}={value!r} names a column, and there is no data; pass the table first, or give an array")
            self._wanted.append(str(value))
            return str(value)
        if "files" in self.keys:
            raise Error(f"{role} is an array, and the data is a file; name one of the file's columns, or read the file first")
        if role in self._given:
            raise Error(f"two arrays are named {role!r}; give the model another name")
        self._given[role] = value
        return role

    def _names(self) -> Iterable[Any] | None:
        data = self._data
        lazy = None if type(data) is dict else _tables.kind_of(data)
        if lazy:
            return lazy.names(data)
        if isinstance(data, Mapping):
            return list(data)
        if isinstance(data, np.ndarray):
            return list(data.dtype.names) if data.dtype.names else None
        library = _arrays.library_of(data)
        if library == "pyarrow" and hasattr(data, "select"):
            return list(data.schema.names)
        if library in ("pandas", "polars") and hasattr(data, "shape") and len(data.shape) == 2:
            return list(data.columns)
        return None

    def bind(self, others: Callable[[], Iterable[str]], stream: bool = False, device: str = "cpu") -> None:
        """Convert what is wanted. ``others`` lists further columns; ``stream`` lets a table go a chunk at a time."""
        self._for_gpu = device != "cpu"
        for name, value in self._given.items():
            if name in self._wanted:
                raise Error(f"{name!r} is both an array and a column that is asked for; rename the column")
            self._add(name, value)
        data = self._data
        if data is None:
            return
        asked = dict.fromkeys((*self._wanted, *self._usual, *others()))
        has_all = type(data) is dict and asked.keys() <= data.keys()
        if has_all and asked and asked.keys().isdisjoint(self._given):  # A training loop's case, kept short for speed.
            for name in asked:
                self._add(name, data[name])
            return
        names = self._names()
        if names is None:
            self._add_stream(data)
            return
        self._add_table(data, [name for name in names if str(name) not in self._given], asked, stream)

    def _choose(self, names: list[Any], asked: Iterable[str]) -> list[Any]:
        """Return those of a table's columns that must be read."""
        wanted = {_folded(name) for name in asked}
        wanted |= {name.partition(".")[0] for name in wanted}  # a struct, for a field of it
        chosen = [name for name in dict.fromkeys(names) if _folded(name) in wanted]
        if not chosen and not self._given:  # The rows must still be counted.
            return names[:1]
        return chosen

    def _add_table(self, table: Any, names: list[Any], asked: Iterable[str], stream: bool) -> None:
        chosen = self._choose(names, asked)
        lazy = _tables.kind_of(table)
        if lazy:
            self._unread = names
            self._add_stream(lazy.stream(table, chosen or lazy.names(table)[:1]))
            return
        complete = all(_folded(name) in map(_folded, chosen) for name in self._wanted + self._usual)
        can_stream = _arrays.library_of(table) == "pyarrow" and not self._given and len(set(names)) == len(names)
        if stream and can_stream and complete:
            self._add_arrow(table.select(chosen), _arrays.ARROW_STREAM)
            return
        for name in names:
            if name in chosen and names.count(name) == 1:
                self._add(str(name), table[name])
            else:
                self._entries.append(_pack(self._text(str(name)), _arrays.UNREAD, 0, 0, 0, 0, 0, 0, 0, 0))

    def _add_stream(self, data: Any) -> None:
        library = _arrays.library_of(data)
        if not hasattr(data, "__arrow_c_stream__") or library in ("pandas", "pyspark"):
            cure = "give a path, a dict of arrays, or a pandas, Polars or Arrow table or stream"
            if library == "pyspark":
                cure = "use assay.spark.evaluate"
            raise TypeError(f"data cannot be a {type(data).__name__}; {cure}, or pass arrays as label= and pred=")
        self._add_arrow(data, _arrays.ARROW_TABLE if self._given else _arrays.ARROW_STREAM)
        self.repeatable = False

    def _add_arrow(self, table: Any, kind: int) -> None:
        capsule = table.__arrow_c_stream__()
        self._keep.append(capsule)
        self._entries.append(_pack(0, kind, 0, _capsule_pointer(capsule, b"arrow_array_stream"), 0, 0, 0, 0, 0, 0))
        knows_length = _arrays.library_of(table) in ("pyarrow", "polars") and hasattr(table, "shape")
        self.length = max(self.length, table.shape[0] if knows_length else np.inf)

    def _text(self, name: str) -> int:
        buffer, address = _c_text(name)
        self._keep.append(buffer)
        return address

    def add_columns(self, columns: Mapping[str, Any]) -> None:
        """Convert some columns now, for a call that has no ``data``."""
        self._for_gpu = False
        for name, value in columns.items():
            self._add(name, value)

    def add_table(self, name: str, columns: Mapping[str, Any]) -> str:
        """Add a table, whose name may stand for a path, and return the name. All later columns must be of tables too."""
        self._entries.append(_pack(self._text(name), _arrays.TABLE, 0, 0, 0, 0, 0, 0, 0, 0))
        self.add_columns(columns)
        return name

    def add_data(self, name: str, data: Any, wanted: Iterable[str]) -> None:
        """Do the same for some columns of anything that may be ``data``."""
        table = Rows(data)
        table.bind(lambda: wanted)
        self.add_table(name, {})
        self._entries += table._entries
        self._keep.append(table)

    def _add(self, name: str, value: Any) -> None:
        if isinstance(value, _arrays.Column):
            self._add_columns(name, [value])
            return
        array = _arrays.plain_array(value)
        if array is not None:  # A training loop's case, kept in line for speed.
            self._keep.append(array)
            address = _addressof(_bytes_of(array))
            self._entries.append(_pack(self._text(name), _arrays.TYPES[array.dtype], len(array), address, 0, 0, 0, 0, 0, 0))
            self.length = max(self.length, len(array))
            return
        table = None if type(value) is np.ndarray else _arrays.arrow_table(name, value)
        if table is not None:
            self._add_arrow(table, _arrays.ARROW_TABLE)
            return
        on_device = _cuda.describe(name, value, self._for_gpu)
        if on_device is not None:
            self._add_device_array(name, on_device)
            return
        matrix = _arrays.plain_matrix(value)
        self._add_columns(name, _arrays.columns_of(name, value) if matrix is None else [matrix])

    def _add_device_array(self, name: str, array: _cuda.DeviceArray) -> None:
        self._keep.append(array)
        for i, address in enumerate(array.addresses):
            text = self._text(name) if i == 0 else 0  # Only the first column of a matrix is named.
            self._entries.append(_pack(text, array.type, array.length, address, 0, 0, 0, 0, array.stride, array.stream))
        self.length = max(self.length, array.length * len(array.addresses))

    def _add_columns(self, name: str, columns: list[_arrays.Column]) -> None:
        self._keep.append(columns)
        text = self._text(name)
        for column in columns:
            self._entries.append(_entry(text, column))
            if column.texts is not None:
                self._entries.append(_entry(0, column.texts))
            width = column.unit if column.type & _arrays.MATRIX else len(columns)
            self.length = max(self.length, column.length * width)
            text = 0  # Only the first column of a matrix is named.

    def call(self, function: str, *args: object, quick: bool = True) -> Any:
        """Call a function whose last arguments are the columns."""
        quick = quick and self.length <= _engine.QUICK_ROWS
        try:
            return _engine.call(function, *args, b"".join(self._entries), len(self._entries), quick=quick, keep=self)
        except Error as error:
            absent = re.match(r'.*there is no column "([^"]*)"[^;]*', str(error))
            if self._unread is None or absent is None:
                raise
            raise Error(f"{absent[0]}; {cure_among(absent[1], self._unread)}") from None


def rows_of(data: Any, label: Any, pred: Any, group: Any, weight: Any, shows: Any, of_tasks: bool = False) -> Rows:
    """Return the rows for the usual roles. Tasks have no use for the columns "label" and "pred"."""
    if of_tasks and (label is not None or pred is not None):
        raise Error("each task names its own label and pred; leave them out here")
    if has_tokens(pred):
        label, pred, group, weight = by_token(label, pred, group, weight)
    rows = Rows(data)
    if not of_tasks:
        rows.labels(label)
        rows.models(pred)
    rows.column("group", group)
    rows.column("weight", weight)
    rows.column("shows", shows)
    return rows


def is_names(value: object) -> bool:
    """Tell whether a role is given by names alone, with no array."""
    if isinstance(value, dict | list | tuple):
        return all(map(is_names, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str)


def named_columns(keys: dict[str, Any]) -> list[str]:
    """Return the columns that a request's filter, slices, search, key, tasks and monitors read."""
    if keys.keys().isdisjoint(("where", "by", "config", "tasks", "key", "find", "doc", "popularity", "time")):
        return []
    return json.loads(_engine.ask(None, "columns", **keys)) or []


def columns_beside(keys: dict[str, Any]) -> list[str]:
    """Return those that its filter, slices and search read, before the rest of the request is known."""
    return named_columns({key: keys[key] for key in ("where", "by", "find") if key in keys} | {"metrics": ["auc"]})
