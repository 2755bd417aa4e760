"""A torchmetrics ``Metric``."""

from typing import Any

import torch
import torchmetrics

from ._adapt import Adapter
from ._evaluator import Evaluator
from ._options import Metrics

__all__ = ["Metric"]


class Metric(torchmetrics.Metric):
    """Computes a tensor for one spec, and a dict of them for several. An undefined value is NaN.

    The rows lie in ``evaluator`` and not in tensors, which are all that torchmetrics would sync, so ``compute`` gathers
    the ranks itself.

    Args:
        metrics: One spec or several.
        process_group: The ranks to gather; all by default.
        sync_on_compute: Whether ``compute`` gathers them.
        dist_sync_on_step: Whether the value that ``forward`` returns does.
        **options: As for ``Evaluator``. Scores are never guessed to be logits: say ``logits=True``.
    """

    is_differentiable = False
    full_state_update = False

    def __init__(
        self,
        metrics: Metrics,
        *,
        process_group: Any = None,
        sync_on_compute: bool = True,
        dist_sync_on_step: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(process_group=process_group, sync_on_compute=sync_on_compute, dist_sync_on_step=dist_sync_on_step)
        self._adapter = Adapter(metrics, options)
        self.evaluator = self._adapter.evaluator()
        better = {spec["better"] for spec in self._adapter.specs}
        higher_is_better = None
        if better in ({"higher"}, {"lower"}):
            higher_is_better = "higher" in better
        self.__dict__["higher_is_better"] = higher_is_better  # The base class refuses to set it on an instance.

    def update(self, preds: Any, target: Any, indexes: Any = None, weight: Any = None) -> None:
        """Take a batch. ``indexes`` holds user or query ids."""
        self.evaluator.add(label=target, pred=preds, group=indexes, weight=weight)

    def forward(self, preds: Any, target: Any, indexes: Any = None, weight: Any = None) -> Any:
        """Take a batch, and return its own value. The base class would reset the metric to do that."""
        self.update(preds, target, indexes, weight)
        batch = self._adapter.evaluator().add(label=target, pred=preds, group=indexes, weight=weight)
        self._forward_cache = self._value(batch, self.dist_sync_on_step, quiet=True)
        return self._forward_cache

    def compute(self) -> Any:
        """Return the value over all batches since the last reset."""
        return self._value(self.evaluator, self.sync_on_compute)

    def reset(self) -> None:
        """Drop all batches."""
        super().reset()
        self.evaluator.reset()

    def merge_state(self, incoming_state: "Metric") -> None:
        """Add the batches of another metric."""
        self.evaluator.merge(incoming_state.evaluator)
        self._computed = None

    def _value(self, evaluator: Evaluator, sync: bool, quiet: bool = False) -> Any:
        if sync and torch.distributed.is_available() and torch.distributed.is_initialized():
            all_ranks = evaluator._reduced(self.process_group or torch.distributed)
            evaluator = evaluator._with_handle(all_ranks)
        dtype = torch.float32 if self.device.type == "mps" else torch.float64  # Apple's GPUs have no float64.
        values = [torch.tensor(value, dtype=dtype, device=self.device) for value in self._adapter.values(evaluator, quiet)]
        if len(values) == 1:
            return values[0]
        return {spec["metric"]: value for spec, value in zip(self._adapter.specs, values, strict=True)}
