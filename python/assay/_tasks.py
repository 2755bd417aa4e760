"""Several tasks, in the form that a request takes."""

from collections.abc import Iterable, Mapping
from typing import Any

from ._errors import Error
from ._rows import Rows, is_names

Tasks = Iterable[Mapping[str, Any]]

_ROLES = ("label", "pred", "weight", "group", "shows", "event", "label_upper")


def as_requested(tasks: Tasks, rows: Rows | None = None) -> list[dict[str, Any]]:
    """Return the tasks with a name in place of each array. ``rows`` takes the arrays, and without it there may be none."""
    given = list(tasks)
    if not all(isinstance(task, Mapping) for task in given):
        raise TypeError('tasks is a list of dicts, such as [{"name": "click", "label": "y", "pred": "p", "metrics": ["auc"]}]')
    return [{key: _value(task, key, rows) for key in task} for task in given]


def _value(task: Mapping[str, Any], key: str, rows: Rows | None) -> Any:
    value = task[key]
    if value is None:
        return None
    if key in ("positive", "ignore_label"):
        return str(value)
    if key == "classes" and not isinstance(value, str):
        return [str(one) for one in value]
    if key not in _ROLES or is_names(value):
        return value
    if rows is None:
        raise Error(f"task {task.get('name')!r}: {key} is an array, and must be a column's name here; give the array in the data")
    if key != "pred":
        return rows.name(_array_name(task, key), value)
    models = value if isinstance(value, Mapping) else {"pred": value}
    return {str(model): rows.name(_array_name(task, model), scores) for model, scores in models.items()}


def _array_name(task: Mapping[str, Any], role: object) -> str:
    """Leave out commas, which would part it into several names."""
    return f"{task.get('name')} {role}".replace(",", " ")


def by_column(tasks: list[dict[str, Any]], preds: Mapping[str, Any], target: Mapping[str, Any] | None) -> dict[str, Any]:
    """Join two dicts of columns. Where there are two, a task's name may stand for its one column of scores, or of labels."""
    if target is None:
        return dict(preds)
    scores = {task["name"]: [name for model in task["pred"] for name in model["columns"]] for task in tasks}
    labels = {task["name"]: task["label"] for task in tasks}
    return _renamed(preds, scores) | _renamed(target, labels)


def _renamed(arrays: Mapping[str, Any], columns_of: dict[str, list[str]]) -> dict[str, Any]:
    own_names = {name for columns in columns_of.values() for name in columns}
    new_names = {task: columns[0] for task, columns in columns_of.items() if len(columns) == 1 and task not in own_names}
    return {new_names.get(key, key): array for key, array in arrays.items()}
