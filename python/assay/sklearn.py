"""A scorer for scikit-learn's ``scoring=``."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.metadata_routing import MetadataRequest

from ._adapt import Adapter
from ._errors import Error
from ._evaluator import Evaluator

__all__ = ["scorer"]


def scorer(metric: str, *, group: str | None = None, **options: Any) -> "_Scorer":
    """Return a scorer of one metric. As scikit-learn wants, a loss is negated, and an undefined value is NaN.

    A metric with a best value inside its range, such as copc, scores its distance from that, negated.

    Args:
        metric: A spec, such as "auc" or "ndcg@10".
        group: The column of a DataFrame ``X`` that holds user or query ids. With metadata routing, ``group`` and
            ``sample_weight`` may be passed as arrays instead.
        **options: As for ``Evaluator``. ``positive``, or scikit-learn's ``pos_label``, names the positive class among
            the estimator's. Without it that is the last, with a warning if the labels are not 0/1 or -1/+1 and it matters.
    """
    if "pos_label" in options:
        if "positive" in options:
            raise TypeError("pos_label is another name for positive; give one")
        options["positive"] = options.pop("pos_label")
    return _Scorer(metric, group, options)


def _numbers(values: Any, classes: Any, complaint: str) -> Any:
    """Return the place of each value among the classes."""
    matches = np.reshape(np.asarray(values), (-1, 1)) == classes
    known = matches.any(axis=1)
    if not known.all():
        raise Error(complaint.format(np.ravel(values)[~known][0], classes))
    return matches.argmax(axis=1)


class _Scorer(Adapter):
    """What ``scorer`` returns."""

    def __init__(self, metric: str, group: str | None, options: dict[str, Any]) -> None:
        super().__init__(metric, options)
        if len(self.specs) != 1:
            raise Error(f"{metric} is {len(self.specs)} metrics; give scoring= a dict with a scorer for each")
        self.group = group
        self.sign = 1 if self.higher_is_better(0) else -1

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None, group: Any = None) -> float:
        if group is None and self.group is not None:
            group = X[self.group]
        rows = {"group": group, "weight": sample_weight}
        if not is_classifier(estimator):
            return self._of_other(estimator, X, y, rows)
        if np.ndim(y) == 2 and np.shape(y)[1] > 1:
            pred = self._response(estimator, X)
            if isinstance(pred, list):  # a matrix for each label
                pred = np.column_stack([p[:, -1] for p in pred])
            return self._score(y, pred, rows)
        return self._of_classifier(estimator, X, y, rows)

    def _score(self, label: Any, pred: Any, rows: dict[str, Any], quiet: bool = False, **options: Any) -> float:
        evaluator = Evaluator(self.metrics, **(self.options | options))
        evaluator.add(label=label, pred=pred, **rows)
        value = self.values(evaluator, quiet)[0]
        distance = self.distance(0, value)
        return self.sign * (value if distance is None else distance)

    def _response(self, estimator: Any, X: Any) -> Any:
        reads = self.specs[0]["reads"]
        if reads == "classes":
            return estimator.predict(X)
        # Of several classes, the decision function of one does not order the rows as its probability does.
        by_class = hasattr(estimator, "predict_proba") and len(estimator.classes_) > 2
        if reads == "order" and hasattr(estimator, "decision_function") and not by_class:
            return estimator.decision_function(X)
        return estimator.predict_proba(X)

    def _of_other(self, estimator: Any, X: Any, y: Any, rows: dict[str, Any]) -> float:
        """Score a regressor, a ranker or a detector of outliers."""
        reads = self.specs[0]["reads"]
        if not hasattr(estimator, "decision_function") or reads == "probabilities":
            return self._score(y, estimator.predict(X), rows)
        if reads == "classes":
            return self._score(y, estimator.predict(X), rows, pred_is="class")
        inlying = estimator.decision_function(X)  # A detector's classes are +1 for an inlier and -1 for an outlier.
        return self._score(y, -inlying if self.options.get("positive") == -1 else inlying, rows)

    def _of_classifier(self, estimator: Any, X: Any, y: Any, rows: dict[str, Any]) -> float:
        if self.options.get("classes") is not None:
            raise Error("a classifier's own classes_ name its scores; leave out classes=")
        # A fold may lack a class, so it is the estimator's classes that number the labels.
        classes = np.asarray(estimator.classes_)
        label = _numbers(y, classes, "label {} is not among the estimator's classes {}; stratify the folds")
        pred = self._response(estimator, X)
        if self.specs[0]["reads"] == "classes":
            pred = _numbers(pred, classes, "prediction {} is not among the estimator's classes {}; correct its classes_")
        positive = self.options.get("positive")
        if positive is not None:
            number = _numbers([positive], classes, "positive={} is not among the estimator's classes {}; name one of them")[0]
            return self._of_numbers(label, pred, rows, len(classes), int(number))
        value = self._of_numbers(label, pred, rows, len(classes), None)
        if len(classes) == 2 and classes.tolist() not in ([0, 1], [-1, 1]):
            other = self._of_numbers(label, pred, rows, classes=2, positive=0, quiet=True)
            if not np.isclose(value, other, rtol=1e-9, equal_nan=True):
                first, last = classes.tolist()
                self.warn_once(f"{last!r} was taken as the positive class, being the last; for the other, say positive={first!r}")
        return value

    def _of_numbers(
        self, label: Any, pred: Any, rows: dict[str, Any], classes: int, positive: int | None, quiet: bool = False
    ) -> float:
        """Score labels, and predictions or scores, of classes that are numbered from 0."""
        options: dict[str, Any] = {"positive": positive, "classes": range(max(classes, 2))}
        if self.specs[0]["reads"] == "classes":
            options["pred_is"] = "class"
        elif classes == 2 and pred.ndim == 2:
            pred = pred[:, 1 if positive is None else positive]
        elif classes == 2 and positive == 0:
            pred = -pred  # A decision function is the second class's.
        return self._score(label, pred, rows, quiet, **options)

    def get_metadata_routing(self) -> Any:
        """Ask for ``sample_weight`` and ``group``, where they are routed."""
        request = MetadataRequest(owner=repr(self))
        for name in ("sample_weight", "group"):
            request.score.add_request(param=name, alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """Searches ask this of each scorer when they are not routing."""
        return True

    def __repr__(self) -> str:
        return f"assay.sklearn.scorer({self.metrics!r})"
