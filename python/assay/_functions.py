"""One metric of two arrays, in scikit-learn's order of arguments."""

from typing import Any, Protocol

import numpy as np

from ._arrays import columns_of, library_of, to_numpy
from ._errors import Error, InputError, warn
from ._evaluate import evaluate
from ._options import Options

_ARGUMENTS = """

    ``y_score`` holds scores, or a matrix with a score for each class. A keyword is an option of ``evaluate``, such as
    ``positive``, or of the metric, such as ``bins``. The result is None if the metric is undefined. Each notice is
    raised as a ``NoticeWarning``.
    """
_CLASSES = """
    ``y_score`` may also hold predicted classes, as numbers or text; ``pred_is="class"`` says so outright.
    """


class Function(Protocol):
    """A metric of all rows together."""

    def __call__(self, y_true: Any, y_score: Any, *, sample_weight: Any = None, **options: Any) -> float | None: ...


def _value(name: str, label: Any, pred: Any, group: Any, weight: Any, options: dict[str, Any]) -> float | None:
    for key in [key for key in options if key not in Options.__annotations__]:
        value = options.pop(key)
        if value is not None:
            name += f":{key.rstrip('_')}={value}"
    report = evaluate(None, name, label=label, pred=pred, group=group, weight=weight, **options)
    for notice in report.notices:
        warn(notice)
    (value,) = report.values()
    return value


def _value_of_classes(name: str, label: Any, pred: Any, weight: Any, options: dict[str, Any]) -> float | None:
    """Take predicted classes too. What can be read as scores still is, so there is never a choice to make."""
    try:
        return _value(name, label, pred, None, weight, dict(options))
    except InputError as as_scores:
        if 'pred_is="class"' not in str(as_scores) or not _holds_classes(pred):
            raise
    return _value(name, label, pred, None, weight, options | {"pred_is": "class"})


def _holds_classes(pred: Any) -> bool:
    values = columns_of("pred", pred)[0].values
    return values.dtype.kind != "f" or np.array_equal(values, np.trunc(values), equal_nan=True)


def _function(name: str, summary: str, of_classes: bool = False) -> Function:
    def function(y_true: Any, y_score: Any, *, sample_weight: Any = None, **options: Any) -> float | None:
        if of_classes:
            return _value_of_classes(name, y_true, y_score, sample_weight, options)
        return _value(name, y_true, y_score, None, sample_weight, options)

    function.__name__ = name
    function.__qualname__ = name
    function.__doc__ = summary + _ARGUMENTS + (_CLASSES if of_classes else "")
    return function


auc = _function("auc", "Return the exact area under the ROC curve.")
ap = _function("ap", "Return the average precision, as scikit-learn defines it.")
aucpr = _function("aucpr", "Return the area under the precision-recall curve, interpolated as XGBoost does.")
ks = _function("ks", "Return the largest gap between the score distributions of the two classes.")
logloss = _function("logloss", "Return the cross-entropy of probabilities of the positive class, in nats.")
brier = _function("brier", "Return the mean squared error of probabilities.")
mae = _function("mae", "Return the mean absolute error.")
rmse = _function("rmse", "Return the root of the mean squared error.")
r2 = _function("r2", "Return the share of the labels' variance that the scores explain.")
accuracy = _function(
    "accuracy", "Return the share of rows whose best score, or whose side of ``threshold``, is their class.", of_classes=True
)
precision = _function("precision", "Return the precision; ``average`` or ``class_`` chooses among classes.", of_classes=True)
recall = _function("recall", "Return the recall; ``average`` or ``class_`` chooses among classes.", of_classes=True)
f1 = _function(
    "f1", "Return the harmonic mean of precision and recall; ``average`` or ``class_`` chooses among classes.", of_classes=True
)


def gauc(y_true: Any, y_score: Any, group: Any, *, sample_weight: Any = None, **options: Any) -> float | None:
    """Return the mean of each group's AUC, weighted by the group's rows. ``group`` holds each row's user or query id."""
    return _value("gauc", y_true, y_score, group, sample_weight, options)


def ndcg(
    y_true: Any, y_score: Any, group: Any = None, *, k: int | None = None, sample_weight: Any = None, **options: Any
) -> float | None:
    """Return the mean NDCG of the top ``k`` over the groups.

    Without ``group``, matrices hold a query in each row, as in scikit-learn; ``like="sklearn"`` takes its conventions too.
    """
    return _ranking("ndcg", y_true, y_score, group, k, sample_weight, options)


def mrr(
    y_true: Any, y_score: Any, group: Any = None, *, k: int | None = None, sample_weight: Any = None, **options: Any
) -> float | None:
    """Return the mean reciprocal rank of each group's first relevant row. The arguments are those of ``ndcg``."""
    return _ranking("mrr", y_true, y_score, group, k, sample_weight, options)


def _ranking(name: str, label: Any, pred: Any, group: Any, k: int | None, weight: Any, options: dict[str, Any]) -> float | None:
    shape: tuple[int, ...] = np.shape(pred) if group is None else ()
    if len(shape) == 2 and shape[1] > 1:
        if np.shape(label) != shape:
            raise Error(f"the labels have shape {np.shape(label)} and the scores {shape}; give both a row for each query")
        queries, items = shape
        label = _flat("label", label)
        pred = _flat("pred", pred)
        group = np.arange(queries, dtype=np.min_scalar_type(queries)).repeat(items)
        if weight is not None:
            weight = _flat("weight", weight).repeat(items)
    return _value(name if k is None else f"{name}@{k}", label, pred, group, weight, options)


def _flat(name: str, matrix: Any) -> Any:
    """Return the values row after row, in place if they lie so."""
    library = library_of(matrix)
    if library in ("torch", "paddle", "jaxlib"):
        matrix = to_numpy(matrix, library)
    if type(matrix) is np.ndarray and matrix.dtype.kind in "biuf" and matrix.ndim <= 2:
        return matrix.ravel()
    columns = columns_of(name, matrix)
    if any(c.starts is not None for c in columns):
        raise Error(f"{name} holds text; give numbers")
    masked = [np.ma.masked_array(c.values, False if c.missing is None else c.missing) for c in columns]
    return np.ma.column_stack(masked).ravel()
