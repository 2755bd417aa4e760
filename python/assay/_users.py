"""The columns that tell of each user of some lists or of a matrix."""

from collections.abc import Iterable
from typing import Any

from ._errors import Error
from ._rows import Rows


def columns_of_users(rows: Rows, users: Any, weight: Any, named: Iterable[str], count: int) -> dict[str, Any]:
    """Return the weights, and those columns of the table ``users`` that are named."""
    names = list(named)
    columns = {}
    if isinstance(weight, str):
        names.append(weight)
        rows.keys["weight"] = weight
    elif weight is not None:
        columns["weight"] = weight
        rows.keys["weight"] = "weight"
    known = () if users is None else list(getattr(users, "column_names", getattr(users, "columns", users)))
    for name in names:
        if name not in known:
            raise Error(f"there is no column {name!r} of the users; give it in users=, as a data frame or a dict of arrays")
        columns[name] = users[name]
    for name, column in columns.items():
        if len(column) != count:
            raise Error(f"{name} has {len(column)} values, and there are {count} users; give one for each, in their order")
    return columns


def as_list(values: Any) -> list[Any]:
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def distinct_ids(group: Any) -> list[Any]:
    ids = as_list(group)
    if len(set(ids)) < len(ids):
        raise Error("group has an id twice; give each user an id of their own")
    return ids
