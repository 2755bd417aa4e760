"""A torchmetrics ``Metric``."""

from collections.abc import Mapping
from typing import Any

import torch
import torchmetrics

from ._adapt import Adapter
from ._errors import Error
from ._evaluator import Evaluator
from ._options import Metrics
from ._tasks import Tasks, as_requested, by_column

__all__ = ["Metric"]


class Metric(torchmetrics.Metric):
    """Computes a tensor for one spec, and a dict of them for several. An undefined value is NaN.

    The rows lie in ``evaluator`` and not in tensors, which are all that torchmetrics would sync, so ``compute`` gathers
    the ranks itself.

    Args:
        metrics: One spec or several.
        tasks: In their place, as for ``Evaluator``, each with one model. ``preds`` and ``target`` are then dicts of tensors,
            by the names of tasks or of columns, and the value is a dict with keys such as "click/auc".
        process_group: The ranks to gather; all by default.
        sync_on_compute: Whether ``compute`` gathers them.
        dist_sync_on_step: Whether the value that ``forward`` returns does.
        **options: As for ``Evaluator``. Scores are never guessed to be logits: say ``logits=True``.
    """

    is_differentiable = False
    full_state_update = False

    def __init__(
        self,
        metrics: Metrics | None = None,
        *,
        tasks: Tasks | None = None,
        process_group: Any = None,
        sync_on_compute: bool = True,
        dist_sync_on_step: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(process_group=process_group, sync_on_compute=sync_on_compute, dist_sync_on_step=dist_sync_on_step)
        if tasks is not None:
            options["tasks"] = as_requested(tasks)
        self._adapter = Adapter(metrics, options)
        self.evaluator = self._adapter.evaluator()
        if any(len(task["pred"]) > 1 for task in self.evaluator._settings.get("tasks", ())):
            raise Error("a Metric has one value for each task and spec; give each task one model, or use an Evaluator")
        better = {spec["better"] for spec in self._adapter.specs}
        higher_is_better = None
        if better in ({"higher"}, {"lower"}):
            higher_is_better = "higher" in better
        self.__dict__["higher_is_better"] = higher_is_better  # The base class refuses to set it on an instance.

    def update(self, preds: Any, target: Any = None, indexes: Any = None, weight: Any = None) -> None:
        """Take a batch. ``indexes`` holds user or query ids."""
        if self.evaluator._size == 0 and self.evaluator._own.is_inherited:  # as under Lightning's ddp_fork
            self.evaluator = self._adapter.evaluator()
        self.evaluator.add(**self._columns(preds, target), group=indexes, weight=weight)

    def forward(self, preds: Any, target: Any = None, indexes: Any = None, weight: Any = None) -> Any:
        """Take a batch, and return its own value. The base class would reset the metric to do that."""
        self.update(preds, target, indexes, weight)
        batch = self._adapter.evaluator().add(**self._columns(preds, target), group=indexes, weight=weight)
        self._forward_cache = self._value(batch, self.dist_sync_on_step, quiet=True)
        return self._forward_cache

    def compute(self) -> Any:
        """Return the value over all batches since the last reset."""
        return self._value(self.evaluator, self.sync_on_compute)

    def reset(self) -> None:
        """Drop all batches."""
        super().reset()
        if self.evaluator._own.is_inherited:
            self.evaluator = self._adapter.evaluator()
        self.evaluator.reset()

    def merge_state(self, incoming_state: "Metric") -> None:
        """Add the batches of another metric."""
        self.evaluator.merge(incoming_state.evaluator)
        self._computed = None

    def _columns(self, preds: Any, target: Any) -> dict[str, Any]:
        tasks = self.evaluator._settings.get("tasks")
        if tasks is None:
            return {"label": target, "pred": preds}
        if not isinstance(preds, Mapping) or not isinstance(target, Mapping | None):
            raise TypeError('with tasks, preds and target are dicts of tensors, such as {"click": tensor}')
        return {"data": by_column(tasks, preds, target)}

    def _value(self, evaluator: Evaluator, sync: bool, quiet: bool = False) -> Any:
        if sync and torch.distributed.is_available() and torch.distributed.is_initialized():
            all_ranks = evaluator._reduced(self.process_group or torch.distributed)
            evaluator = evaluator._with_handle(all_ranks)
        dtype = torch.float32 if self.device.type == "mps" else torch.float64  # Apple's GPUs have no float64.
        values = [torch.tensor(value, dtype=dtype, device=self.device) for value in self._adapter.values(evaluator, quiet)]
        specs = self._adapter.specs
        if len(values) == 1 and "task" not in specs[0]:
            return values[0]
        names = [f"{spec['task']}/{spec['metric']}" if "task" in spec else spec["metric"] for spec in specs]
        return dict(zip(names, values, strict=True))
