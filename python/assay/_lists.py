"""Ranked lists of ids, with the ids that were right, as a run and its judgements."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from . import _arrays, _nested
from ._errors import Error
from ._rows import Rows, columns_beside
from ._users import as_list, columns_of_users, distinct_ids


def rows_of_lists(models: Mapping[str, Any], relevant: Any, keys: dict[str, Any], users: Any, group: Any, weight: Any) -> Rows:
    """Return the tables of one call, and name them in ``keys``. Users are matched by key if all are dicts, and else by place."""
    rows = Rows(None)
    ids = _ids_of_users(models, relevant, group)
    popularity = keys.pop("popularity", None)
    runs = {f"<{name}>": _run(name, lists, ids, popularity) for name, lists in models.items()}
    rows.keys["files"] = [rows.add_table(name, run) for name, run in runs.items()]
    rows.keys["run_names"] = list(map(str, models))
    keys["qrels"] = rows.add_table("<relevant>", _judgements(relevant, ids))
    keys["complete"] = True
    keys.setdefault("missing_queries", "zero")
    if popularity is not None:
        keys["popularity"] = "popularity"
    columns = columns_of_users(rows, users, weight, columns_beside(keys), len(ids))
    if columns:
        keys["queries"] = rows.add_table("<users>", columns | {"query": ids})
    return rows


def _ids_of_users(models: Mapping[str, Any], relevant: Any, group: Any) -> list[Any]:
    parts = [relevant, *models.values()]
    keyed = [isinstance(part, Mapping) for part in parts]
    if all(keyed) and group is None:
        return list(dict.fromkeys(chain.from_iterable(parts)))
    if any(keyed):
        raise Error("give recommended and relevant both as dicts by user, with no group, or both in the order of the users")
    users = relevant.shape[0] if hasattr(relevant, "tocsr") else len(relevant)
    ids = list(range(users)) if group is None else distinct_ids(group)
    for name, part in (*models.items(), ("group", ids)):
        if len(part) != users:
            raise Error(f"{name} has {len(part)} users, and relevant has {users}; give each one entry for every user")
    return ids


def _flattened(name: str, lists: Any, each: list[Any]) -> tuple[_arrays.Array, Any]:
    """Return how many ids each user has, and all the ids. ``each`` is what ``_each`` gave for the lists."""
    if _is_matrix(lists):
        return _without_padding(name, _arrays.to_numpy(lists, _arrays.library_of(lists)))
    if _any_is(each, str | bytes) or not all(hasattr(kind, "__len__") for kind in set(map(type, each))):
        raise Error(f"{name} must have a list of ids for each user; put a lone id in a list")
    return np.fromiter(map(len, each), np.int64, len(each)), _nested.ids_of(each)


def _is_matrix(lists: Any) -> bool:
    return len(getattr(lists, "shape", ())) == 2


def _each(lists: Any, users: Sequence[Any]) -> list[Any]:
    """Return each user's ids as Python's own objects, or nothing for a matrix, which needs none."""
    if _is_matrix(lists):
        return []
    each = [lists.get(user) for user in users] if isinstance(lists, Mapping) else as_list(lists)
    if set(map(type, each)) <= {list, tuple, set, dict}:
        return each
    return [() if one is None else one.tolist() if hasattr(one, "tolist") else one for one in each]


def _any_is(values: list[Any], kinds: Any) -> bool:
    return any(issubclass(kind, kinds) for kind in set(map(type, values)))


def _without_padding(name: str, matrix: _arrays.Array) -> tuple[_arrays.Array, Any]:
    if matrix.dtype.kind in "fb":
        raise Error(f"{name} is a matrix of {matrix.dtype}, not of ids; give integers, or give scores to evaluate_matrix")
    present = matrix != -1 if matrix.dtype.kind == "i" else np.ones(matrix.shape, bool)
    return present.sum(axis=1), matrix[present]


def _run(name: str, lists: Any, users: list[Any], popularity: Any) -> dict[str, Any]:
    each = _each(lists, users)
    if _any_is(each, set | frozenset | Mapping):
        raise Error(f"{name} has a set or a dict, which has no ranks; give lists, best first, or give scores to evaluate")
    sizes, items = _flattened(name, lists, each)
    starts = np.cumsum(sizes) - sizes
    scores = np.repeat(starts, sizes) - np.arange(sizes.sum())
    run = {"query": _nested.repeated(users, sizes), "doc": items, "pred": scores}
    if popularity is not None:
        run["popularity"] = _counts_of(list(chain.from_iterable(each)) if each else items, popularity)
    return run


def _counts_of(items: Any, popularity: Any) -> _arrays.Array:
    """Look up each item in a dict, where one that is absent has 0, or in an array."""
    if hasattr(popularity, "items"):
        counts = dict(popularity.items())
        return np.array([counts.get(item, 0) for item in as_list(items)], np.float64)
    items = np.asarray(items)
    if items.dtype.kind not in "iu" or not 0 <= items.min() <= items.max() < len(popularity):
        raise Error(f"popularity has counts for the items 0 to {len(popularity) - 1} alone; give a dict from ids to counts")
    return np.array(np.take(popularity, items), np.float64)


def _judgements(relevant: Any, users: list[Any]) -> dict[str, Any]:
    if hasattr(relevant, "tocsr"):
        matrix = _nested.by_rows("relevant", relevant)
        return {"query": _nested.repeated(users, np.diff(matrix["starts"])), "doc": matrix["items"], "label": matrix["grades"]}
    each = _each(relevant, users)
    sizes, items = _flattened("relevant", relevant, each)
    if _is_matrix(relevant) and _repeats_in_a_row(relevant):
        raise Error("relevant has an id twice in a row; pad ids with -1, or give a grade for each item as a sparse matrix")
    judged = {"query": _nested.repeated(users, sizes), "doc": items}
    if not _any_is(each, Mapping):
        return judged | {"label": np.ones(sizes.sum())}
    grades = chain.from_iterable(one.values() if isinstance(one, Mapping) else [1] * len(one) for one in each)
    return judged | {"label": np.fromiter(grades, np.float64, sizes.sum())}


def _repeats_in_a_row(matrix: Any) -> bool:
    """Tell whether a row has an id twice, as one of grades has 0."""
    ids = np.sort(_arrays.to_numpy(matrix, _arrays.library_of(matrix)), axis=1)
    return bool(np.any((ids[:, 1:] == ids[:, :-1]) & (ids[:, 1:] != -1)))
