"""A scorer for scikit-learn's ``scoring=``."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.metadata_routing import MetadataRequest

from ._adapt import Adapter
from ._errors import Error

__all__ = ["scorer"]


def scorer(metric: str, *, group: str | None = None, **options: Any) -> "_Scorer":
    """Return a scorer of one metric. As scikit-learn wants, a loss is negated, and an undefined value is NaN.

    Args:
        metric: A spec, such as "auc" or "ndcg@10".
        group: The column of a DataFrame ``X`` that holds user or query ids. With metadata routing, ``group`` and
            ``sample_weight`` may be passed as arrays instead.
        **options: As for ``Evaluator``.
    """
    return _Scorer(metric, group, options)


class _Scorer(Adapter):
    """What ``scorer`` returns."""

    def __init__(self, metric: str, group: str | None, options: dict[str, Any]) -> None:
        super().__init__(metric, options)
        if len(self.specs) != 1:
            raise Error(f"{metric} is {len(self.specs)} metrics; give scoring= a dict with a scorer for each")
        self.group, self.sign = group, 1 if self.higher_is_better(0) else -1

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None, group: Any = None) -> float:
        if group is None and self.group is not None:
            group = X[self.group]
        label, pred = self._classified(estimator, X, y) if is_classifier(estimator) else (y, estimator.predict(X))
        return self.sign * self.values(self.evaluator().add(label=label, pred=pred, group=group, weight=sample_weight))[0]

    def _classified(self, estimator: Any, X: Any, y: Any) -> tuple[Any, Any]:
        reads = self.specs[0]["reads"]
        if reads == "order" and hasattr(estimator, "decision_function"):
            pred = estimator.decision_function(X)
        else:
            pred = estimator.predict(X) if reads == "classes" else estimator.predict_proba(X)
        if np.ndim(y) == 2 and np.shape(y)[1] > 1:  # multi-label
            return y, np.column_stack([p[:, -1] for p in pred]) if isinstance(pred, list) else pred
        # A fold may lack a class, so it is the estimator's classes that number the labels.
        classes = np.asarray(estimator.classes_)
        if "positive" in self.options or "classes" in self.options:
            raise Error(
                "a classifier's own classes_ number the labels, the last being positive; leave out positive= and classes="
            )
        matches = np.reshape(np.asarray(y), (-1, 1)) == classes
        if not matches.any(axis=1).all():
            unknown = np.ravel(y)[~matches.any(axis=1)][0]
            raise Error(f"label {unknown} is not among the estimator's classes {classes}; stratify the folds")
        if reads == "classes":
            pred = np.reshape(pred, (-1, 1)) == classes
        return matches.argmax(axis=1), pred[:, -1] if pred.ndim == 2 and len(classes) == 2 else pred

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
