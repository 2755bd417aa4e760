"""Describes arrays that lie on a GPU, by their ``__cuda_array_interface__``."""

import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import TYPES, library_of
from ._errors import Error

# The types of assay.h.
_FLOAT16 = 16
_BFLOAT16 = 17
_CUDA = 256

_LEGACY_STREAM = 1


@dataclass(slots=True)
class DeviceArray:
    """The fields of an assay_column, for each column of a vector or a matrix."""

    type: int
    length: int
    addresses: list[int]
    stride: int
    stream: int
    owner: object


def describe(name: str, value: Any, for_gpu: bool) -> DeviceArray | None:
    """Return None if value is not on an NVIDIA GPU, or if its own library should copy it to the host."""
    library = library_of(value)
    if library in ("numpy", "pandas", "polars", "pyarrow"):
        return None
    if library in ("torch", "paddle", "jaxlib") and not (for_gpu and sys.platform == "linux"):
        return None
    stream = None
    if library == "torch":
        torch = sys.modules["torch"]
        if not value.is_cuda or torch.version.hip or value.layout != torch.strided or value.numel() == 0:
            return None
        value = value.detach().resolve_neg()
        if value.is_floating_point() and value.element_size() == 1:
            value = value.float()
        stream = torch.cuda.current_stream(value.device).cuda_stream or _LEGACY_STREAM  # Its interface names none.
    elif library == "paddle":
        value = value.detach()
    interface = getattr(value, "__cuda_array_interface__", None)
    if interface is None:
        return None
    return _from_interface(name, value, interface, stream)


def _element_type(name: str, value: Any, dtype: np.dtype[Any]) -> int:
    if "bfloat16" in str(getattr(value, "dtype", "")).lower():  # It has no typestr, and some libraries give float16's.
        return _BFLOAT16
    if dtype == np.float16:
        return _FLOAT16
    if dtype not in TYPES:
        raise Error(f"column {name!r} has type {dtype}, which is not read on a GPU; convert it to floats or integers")
    return TYPES[dtype]


def _from_interface(name: str, value: Any, interface: Any, stream: int | None) -> DeviceArray:
    shape = interface["shape"]
    dtype = np.dtype(interface["typestr"])
    kind = _element_type(name, value, dtype)
    if len(shape) not in (1, 2) or 0 in shape[1:]:
        raise Error(f"column {name!r} has shape {shape}; give a value for each row, or a matrix with a column for each class")
    if interface.get("mask") is not None:
        raise Error(f"column {name!r} is on a GPU and has a mask; fill its missing values with NaN, or copy it to the host")
    rows = shape[0]
    columns = math.prod(shape[1:])
    if rows == 0:
        return DeviceArray(TYPES[np.dtype("i1")], 0, [0] * columns, 0, 0, value)
    strides = interface.get("strides") or (columns * dtype.itemsize, dtype.itemsize)
    addresses = [interface["data"][0] + i * strides[-1] for i in range(columns)]
    return DeviceArray(kind + _CUDA, rows, addresses, strides[0], stream or interface.get("stream") or 0, value)
