"""A score for every user and item, with the items that were held out and those to leave out."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _arrays, _nested
from ._errors import Error
from ._rows import Rows
from ._users import columns_of_users, distinct_ids


def rows_of_matrix(scores: Any, relevant: Any, exclude: Any, named: Iterable[str], roles: Mapping[str, Any]) -> Rows:
    """Return the columns of one call. ``roles`` has group, weight, users, popularity, and the first id if there is no group."""
    models = scores if isinstance(scores, Mapping) else {"pred": scores}
    matrices = {str(name): _dense(str(name), one) for name, one in models.items()}
    shape = next(iter(matrices.values())).shape
    sparse = {"relevant": relevant} if exclude is None else {"relevant": relevant, "exclude": exclude}
    for name, matrix in (*matrices.items(), *sparse.items()):
        if tuple(np.shape(matrix)) != shape:
            raise Error(f"{name} has shape {tuple(np.shape(matrix))}, and the scores {shape}; give all as users by items")
    rows = Rows(None)
    rows.keys |= {"matrix": True, "group": "user", "pred": [{"name": name, "columns": [name]} for name in matrices]}
    ids = roles["first"] + np.arange(shape[0]) if roles["group"] is None else distinct_ids(roles["group"])
    columns = columns_of_users(rows, roles["users"], roles["weight"], named, shape[0])
    if "user" in columns or not columns.keys().isdisjoint(matrices):
        raise Error(f"the names 'user' and {list(matrices)} are taken; rename that column of the users")
    rows.add_columns({name: _arrays.matrix_of(one) for name, one in matrices.items()} | {"user": ids} | columns)
    for name, matrix in sparse.items():
        rows.add_table(name, _nested.by_rows(name, matrix))
    if roles["popularity"] is not None:
        rows.add_table("items", {"popularity": np.asarray(roles["popularity"], np.float64).ravel()})
    return rows


def _dense(name: str, scores: Any) -> _arrays.Array:
    """Return floats that lie by rows. Those of another type, order or device are copied."""
    if hasattr(scores, "tocsr"):
        raise Error(f"{name} is sparse; give every item a score, as with toarray(), or give ranked lists to evaluate_lists")
    matrix = np.asarray(scores) if isinstance(scores, list) else _arrays.to_numpy(scores, _arrays.library_of(scores))
    if matrix.ndim != 2 or matrix.size == 0 or matrix.dtype.kind not in "biufV":
        raise Error(f"{name} has shape {matrix.shape} and type {matrix.dtype}; give numbers, as users by items")
    narrow = np.can_cast(matrix.dtype, np.float32)
    return np.require(matrix, np.float32 if narrow else np.float64, ("C", "A"))
