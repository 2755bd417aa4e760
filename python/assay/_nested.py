"""Makes columns of what has several ids for each query or user."""

import contextlib
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ._arrays import TEXT, Array, Column, columns_of, from_codes, library_of, to_numpy
from ._errors import Error


def repeated(ids: list[Any], sizes: Array) -> Column:
    """Return each id as often as its size says."""
    column, *more = columns_of("query", ids)
    if more:
        raise Error(f"{ids[0]!r} cannot be an id; give text or an integer")
    return from_codes(np.repeat(np.arange(len(ids), dtype=np.int32), sizes), column)


def ids_of(lists: Sequence[Collection[Any]]) -> Any:
    """Return the ids of all lists, or the keys of all dicts, as one column."""
    count = sum(map(len, lists))
    with contextlib.suppress(TypeError, UnicodeError):  # Not all are plain text.
        each = map(str.encode, map("\0".join, filter(None, lists)))
        data = np.frombuffer(b"\0".join([b"", *each, b""]), np.uint8)
        gaps = _zeros_in(data, count + 1)
        if gaps is not None and count:
            return Column(TEXT, count, data, None, gaps[:-1] + 1, gaps[1:])
    return list(chain.from_iterable(lists))


def _zeros_in(data: Array, count: int) -> Array | None:
    """Return where they are, or None if there are more than count. Pieces stay in cache."""
    piece = 1 << 18
    places = np.empty(count, np.int64)
    found = 0
    for start in range(0, len(data), piece):
        here = np.flatnonzero(data[start : start + piece] == 0)
        if found + len(here) > count:
            return None
        np.add(here, start, out=places[found : found + len(here)])
        found += len(here)
    return places


def by_rows(name: str, matrix: Any) -> dict[str, Array]:
    """Return the cells that are not 0: where each row starts, and the cells' items and grades."""
    library = library_of(matrix)
    if library == "torch" and "sparse" in str(matrix.layout):
        csr = matrix.detach().cpu().to_sparse_csr()
        return _without_zeros(csr.crow_indices().numpy(), csr.col_indices().numpy(), csr.values().double().numpy())
    if hasattr(matrix, "tocsr"):
        csr = matrix.tocsr()
        if not csr.has_canonical_format:
            csr = csr.copy()
            csr.sum_duplicates()
        return _without_zeros(csr.indptr, csr.indices, csr.data)
    dense = np.asarray(matrix) if isinstance(matrix, list) else to_numpy(matrix, library)
    if dense.dtype.kind not in "biuf":
        raise Error(f"{name} has type {dense.dtype}; give numbers, with 0 for the other items")
    users, items = np.divmod(np.flatnonzero(dense), dense.shape[1])
    return _without_zeros(np.searchsorted(users, np.arange(len(dense) + 1)), items, dense[users, items])


def _without_zeros(starts: Array, items: Array, grades: Array) -> dict[str, Array]:
    kept = np.flatnonzero(grades)
    return {
        "starts": np.searchsorted(kept, starts).astype(np.int64),
        "items": items[kept].astype(np.int64),
        "grades": grades[kept].astype(np.float64),
    }
