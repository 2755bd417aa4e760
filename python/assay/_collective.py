"""Sends one rank's bytes to all, over whichever library runs the ranks."""

import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from ._errors import Error

Gather = Callable[[bytes], Iterable[bytes]]


def gatherer(over: Any) -> Gather:
    """Return the all-gather of a module, a group or a communicator."""
    if over is None:
        over = _running()
    is_module = isinstance(over, ModuleType)
    module_name = over.__name__ if is_module else type(over).__module__
    library = module_name.partition(".")[0]
    if library in ("torch", "paddle"):
        return lambda data: _objects(library, None if is_module else over, data)
    if library == "xgboost" and is_module:
        return _broadcasts
    if library == "mpi4py" and is_module:
        over = sys.modules["mpi4py.MPI"].COMM_WORLD
    gather: Gather = getattr(over, "allgather", over)
    if not callable(gather):
        raise TypeError(
            f"cannot reduce over {over!r}; pass torch.distributed, paddle.distributed or a group of theirs, "
            "an mpi4py communicator, xgboost.collective, or a function that gathers bytes"
        )
    return gather


def _running() -> Any:
    tests: dict[str, Callable[[Any], bool]] = {
        "torch.distributed": lambda m: m.is_available() and m.is_initialized(),
        "paddle.distributed": lambda m: m.is_initialized(),
        "xgboost.collective": lambda m: m.is_distributed(),
        "mpi4py.MPI": lambda m: m.Is_initialized() and m.COMM_WORLD.size > 1,
    }
    running = [name for name, test in tests.items() if name in sys.modules and test(sys.modules[name])]
    if len(running) > 1:
        raise Error(f"{' and '.join(running)} are all running; pass the one to reduce over")
    if not running:
        return lambda data: [data]
    return sys.modules[running[0]]


def _objects(library: str, group: Any, data: bytes) -> list[Any]:
    distributed = sys.modules[f"{library}.distributed"]
    parts: list[Any] = [None] * distributed.get_world_size(group) if library == "torch" else []
    distributed.all_gather_object(parts, data, group=group)
    return parts


def _broadcasts(data: bytes) -> list[bytes]:
    """XGBoost has no all-gather, so each rank broadcasts in turn."""
    collective = sys.modules["xgboost.collective"]
    return [collective.broadcast(data, root) for root in range(collective.get_world_size())]
