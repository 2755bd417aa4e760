"""Turns one array-like of any library into columns that the engine reads."""

import math
import numbers
import sys
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error

# The types of assay.h.
UNREAD = 0
TEXT = 12
TIME = 13
ARROW_TABLE = 14
ARROW_STREAM = 15
CODES = 18
TABLE = 19
MATRIX = 512
TYPES = {
    np.dtype(code): number for number, code in enumerate(["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"], 1)
}

Array = NDArray[Any]


@dataclass(slots=True)
class Column:
    """An assay_column, with arrays in place of pointers."""

    type: int
    length: int
    values: Array
    missing: Array | None = None
    starts: Array | None = None
    ends: Array | None = None
    unit: int = 0
    texts: "Column | None" = None  # what CODES stand for

    def take(self, rows: Array) -> "Column":
        def part(a: Array | None) -> Array | None:
            return None if a is None else a[rows]

        values = self.values if self.type == TEXT else self.values[rows]
        return Column(self.type, len(rows), values, part(self.missing), part(self.starts), part(self.ends), self.unit)

    def without(self, missing: Array) -> "Column":
        if missing.any():
            self.missing = np.ascontiguousarray(missing if self.missing is None else missing | self.missing, bool)
        return self


def library_of(value: object) -> str:
    """Return the package whose class value has or inherits, without importing any."""
    return _library_of_class(type(value))  # type: ignore[arg-type, unused-ignore]


@lru_cache(256)
def _library_of_class(cls: type) -> str:
    packages = (base.__module__.partition(".")[0] for base in cls.__mro__)
    known = "numpy", "pandas", "polars", "pyarrow", "torch", "paddle", "pyspark", "jaxlib"
    return next((p for p in packages if p in known), "")


def arrow_table(name: str, value: Any) -> Any:
    """Return a table of one column if value lies in Arrow's layout, which the engine reads as it does a file. Else None."""
    library = library_of(value)
    if library == "polars" and hasattr(value, "to_frame") and value.dtype != sys.modules["polars"].Object:
        return value.to_frame(name)
    if library == "pandas" and _has_arrow_memory(getattr(value, "dtype", None)):
        value = sys.modules["pyarrow"].array(value)
        library = "pyarrow"
    if library == "pyarrow" and hasattr(value, "type"):
        return sys.modules["pyarrow"].table({name: value})
    return None


def _has_arrow_memory(dtype: Any) -> bool:
    """Tell whether a pandas type keeps its values, or categories that are text, as Arrow does."""
    if hasattr(dtype, "categories"):
        dtype = dtype.categories.dtype
        if dtype.type is not str:
            return False
    return getattr(dtype, "storage", None) == "pyarrow"


def columns_of(name: str, value: Any) -> list[Column]:
    """Return one column, or one for each of a matrix's."""
    if type(value) is not np.ndarray:
        library = library_of(value)
        if library == "pandas":
            return _from_pandas(name, value)
        if isinstance(value, np.ma.MaskedArray):
            return _from_masked(name, value)
        value = to_numpy(value, library)
    if value.ndim == 1:
        if value.dtype.kind in "OUST":
            return _from_objects(name, value.tolist())
        return [_from_numbers(name, value)]
    if value.ndim != 2 or value.shape[1] == 0:
        raise Error(
            f"column {name!r} has shape {value.shape}; give a value for each row, or a matrix with a column for each class"
        )
    return [column for i in range(value.shape[1]) for column in columns_of(name, value[:, i])]


def plain_array(value: Any) -> Array | None:
    """Return a vector that the engine can read in place, if value plainly is one. A training loop passes little else."""
    if type(value) is not np.ndarray:
        if library_of(value) != "torch":
            return None
        if value.ndim != 1 or not value.is_cpu:
            return None
        value = to_numpy(value, "torch")
    readable = value.ndim == 1 and value.dtype in TYPES and value.flags.carray
    return value if readable and value.size else None


def plain_matrix(value: Any) -> Column | None:
    """Return a matrix of floats that lies by rows, as most models give it. The engine makes its columns a piece at a time."""
    if library_of(value) == "torch" and value.ndim == 2 and value.is_cpu and value.is_floating_point():
        value = to_numpy(value, "torch")
    if type(value) is not np.ndarray or value.ndim != 2 or value.dtype not in (np.float32, np.float64):
        return None
    if not (value.flags.c_contiguous and value.flags.aligned and len(value) and value.shape[1] > 1):
        return None
    return matrix_of(value)


def matrix_of(floats: Array) -> Column:
    return Column(MATRIX + TYPES[floats.dtype], len(floats), floats, unit=floats.shape[1])


def to_numpy(value: Any, library: str) -> Array:
    if library == "torch":
        try:
            value = value.numpy(force=True)
        except TypeError:  # sparse, or of a type that NumPy lacks, such as bfloat16
            value = value.detach().to_dense()
            if value.is_floating_point() and value.element_size() < 4:
                value = value.float()
            value = value.numpy(force=True)
    elif library == "paddle":
        if "bfloat16" in str(value.dtype).lower():  # Its numpy() would give integers.
            value = value.astype("float32")
        value = value.numpy()
    elif isinstance(value, list | tuple) and value:
        # NumPy would round large integers, and turn NaN beside text into text.
        return np.fromiter(value, object, len(value))
    return np.asarray(value)


def _from_numbers(name: str, a: Array) -> Column:
    if a.dtype not in TYPES:
        if a.dtype.kind in "mM":
            return _from_times(a)
        a = _widened(name, a)
    flags = a.flags
    return Column(TYPES[a.dtype], len(a), a if flags.c_contiguous and flags.aligned else a.copy())


def _widened(name: str, a: Array) -> Array:
    if a.dtype.newbyteorder("=") in TYPES:
        return a.astype(a.dtype.newbyteorder("="))
    if np.can_cast(a.dtype, np.float32):  # float16, and the bfloat16 of JAX and TensorFlow
        return a.astype(np.float32)
    if a.dtype.kind == "f":
        wide = a.astype(np.float64)
        if np.array_equal(wide, a, equal_nan=True):
            return wide
    raise Error(f"column {name!r} has type {a.dtype}, whose values a float64 does not hold; convert it with astype")


def _from_times(a: Array) -> Column:
    if a.dtype.kind == "m":
        return Column(TYPES[np.dtype("i8")], len(a), a.astype(np.int64)).without(np.isnat(a))
    unit = np.datetime_data(a.dtype)[0]
    if unit in "YMWD":
        unit = "D"
    elif unit not in ("ms", "us", "ns"):
        unit = "s"
    counts = a.astype(f"=M8[{unit}]").view(np.int64)
    nanoseconds = int(np.timedelta64(1, unit) // np.timedelta64(1, "ns"))  # type: ignore[call-overload]
    return Column(TIME, len(a), counts, unit=nanoseconds).without(np.isnat(a))


def _from_masked(name: str, value: Any) -> list[Column]:
    masks = np.ma.getmaskarray(value).T.reshape(math.prod(value.shape[1:]), len(value))
    columns = columns_of(name, np.asarray(value.data))
    return [column.without(mask) for column, mask in zip(columns, masks, strict=True)]


def _from_pandas(name: str, value: Any) -> list[Column]:
    if value.ndim == 2:
        return [column for _, series in value.items() for column in _from_pandas(name, series)]
    dtype = value.dtype
    array = getattr(value, "array", value)
    if hasattr(dtype, "categories") and len(dtype.categories):
        codes = np.asarray(array.codes)
        return [from_codes(codes, c) for c in _from_pandas(name, dtype.categories)]
    if getattr(dtype, "tz", None) is not None:
        return [_from_times(array.tz_convert(None).to_numpy())]
    nullable = not isinstance(dtype, np.dtype) and hasattr(dtype, "numpy_dtype")
    if nullable and dtype.kind in "biuf":
        column = _from_numbers(name, array.to_numpy(dtype.numpy_dtype, na_value=0))
        return [column.without(np.asarray(array.isna()))]
    return columns_of(name, np.asarray(value))


def from_codes(codes: Array, categories: Column) -> Column:
    """Return a categorical's rows. Text stays as codes, unless the rows are too few to repay reading every category."""
    missing = codes < 0
    if categories.type != TEXT or categories.missing is not None or categories.length > 4 * len(codes):
        return categories.take(codes).without(missing)
    if missing.any():
        codes = np.maximum(codes, 0)
    return Column(CODES, len(codes), np.require(codes, np.int32, ("C", "A")), texts=categories).without(missing)


def _from_objects(name: str, items: list[Any]) -> list[Column]:
    kinds = set(map(type, items))
    if kinds == {str}:
        return [_from_texts(items)]
    if kinds <= {float, bool}:
        return [_from_numbers(name, np.array(items, np.float64))]
    if kinds == {int}:
        return _from_present(name, items)
    items = [item.tolist() if hasattr(item, "tolist") else item for item in items]
    missing = np.fromiter(map(_is_missing, items), bool, len(items))
    present = [item for item, gone in zip(items, missing.tolist(), strict=True) if not gone]
    if not present:
        return [_from_numbers(name, np.full(len(items), np.nan))]
    rows = np.maximum(np.cumsum(~missing) - 1, 0)
    return [column.take(rows).without(missing) for column in _from_present(name, present)]


def _is_missing(item: object) -> bool:
    return item is None or type(item).__name__ in ("NAType", "NaTType") or (isinstance(item, float) and math.isnan(item))


def _from_present(name: str, items: list[Any]) -> list[Column]:
    kinds = set(map(type, items))
    if any(issubclass(kind, list | tuple) for kind in kinds):
        return _from_lists(name, items)
    if kinds == {bool}:
        return [_from_numbers(name, np.array(items))]
    integers = all(issubclass(kind, numbers.Integral) for kind in kinds)
    if integers and -(2**63) <= min(items) <= max(items) < 2**63:
        return [_from_numbers(name, np.array(items, np.int64))]
    if all(isinstance(item, float) or (isinstance(item, int) and abs(item) <= 2**53) for item in items):
        return [_from_numbers(name, np.array(items, np.float64))]
    # As text, large integers and decimals keep every digit.
    return [_from_texts([item.decode(errors="surrogateescape") if isinstance(item, bytes) else str(item) for item in items])]


def _from_lists(name: str, items: list[Any]) -> list[Column]:
    lengths = {len(item) if isinstance(item, list | tuple) else 0 for item in items}
    if len(lengths) > 1 or not items[0]:
        raise Error(f"column {name!r} has lists of several lengths, or empty ones; give each row one element for every class")
    columns = []
    for elements in zip(*items, strict=True):
        columns += _from_objects(name, list(elements))
    return columns


def _from_texts(texts: list[str]) -> Column:
    joined = "".join(texts)
    data = joined.encode(errors="surrogateescape")
    one_byte_each = len(data) == len(joined)
    sizes = map(len, texts) if one_byte_each else (len(text.encode(errors="surrogateescape")) for text in texts)
    ends = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(sizes, np.int64, len(texts)), out=ends[1:])
    return Column(TEXT, len(texts), np.frombuffer(data or b"\0", np.uint8), None, ends[:-1], ends[1:])
