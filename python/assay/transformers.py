"""A ``compute_metrics`` for Hugging Face's ``Trainer``."""

from typing import Any

from ._adapt import Adapter
from ._arrays import library_of, to_numpy
from ._evaluator import Evaluator
from ._options import Metrics

__all__ = ["compute_metrics"]

_PADDING = -100


def compute_metrics(metrics: Metrics, **options: Any) -> "_ComputeMetrics":
    """Return a callable for ``compute_metrics=``, which also serves ``batch_eval_metrics``. An undefined value is NaN.

    It reads outputs as the Trainer's models mean them: logits, unless the labels are one column of floats. Integer outputs, as
    ``preprocess_logits_for_metrics`` often makes, are predicted classes. The label -100 is left out.

    Args:
        **options: As for ``Evaluator``. ``logits``, ``pred_is`` and ``ignore_label`` overrule the above.
    """
    return _ComputeMetrics(metrics, options)


class _ComputeMetrics(Adapter):
    """What ``compute_metrics`` returns."""

    _batches: Evaluator | None = None  # of the evaluation under way

    def __call__(self, prediction: Any, compute_result: bool = True) -> dict[str, float]:
        pred, label = _first(prediction.predictions), _first(prediction.label_ids)
        evaluator, self._batches = self._batches or self.evaluator(**_meaning(pred, label)), None
        if pred.dtype.kind in "iu" and label.dtype.kind in "iu":
            pred, label = pred.ravel(), label.ravel()
        evaluator.add(label=label, pred=pred)
        if not compute_result:
            self._batches = evaluator
            return {}
        return {spec["metric"]: value for spec, value in zip(self.specs, self.values(evaluator), strict=True)}


def _first(outputs: Any) -> Any:
    """Return the logits or the labels, which a model's other outputs may follow."""
    array = outputs[0] if isinstance(outputs, list | tuple) else outputs
    return to_numpy(array, library_of(array))


def _meaning(pred: Any, label: Any) -> dict[str, Any]:
    if label.dtype.kind == "f" and label.size == len(label):
        return {}
    if pred.dtype.kind in "iu":
        return {"pred_is": "class", "ignore_label": _PADDING}
    return {"logits": True, "ignore_label": _PADDING}
