"""Loads libassay: where it lies, or as a copy if that is inside an archive or a parent process has loaded it."""

import contextlib
import ctypes
import mmap
import os
import sys
import tempfile
from importlib import resources
from pathlib import Path

from ._errors import Error

_NAME = "libassay.so"
_loads = 0  # begun by this process and its ancestors


def load() -> ctypes.CDLL:
    """Return a library whose runtime has been started in this process."""
    global _loads
    _check_address_space()
    _loads += 1
    file = resources.files(__package__) / _NAME
    if _loads == 1 and isinstance(file, Path):
        return ctypes.CDLL(str(file))
    code = file.read_bytes()
    if hasattr(os, "memfd_create"):
        with contextlib.suppress(OSError):  # A sandbox may forbid it, or have no /proc.
            return _from_memory(code)
    return _from_temporary_file(code)


def _check_address_space() -> None:
    """Go reserves this much as it starts, and ends the whole process if it cannot."""
    if sys.platform != "linux":
        return
    mebibytes = 1800
    try:
        mmap.mmap(-1, mebibytes << 20, flags=mmap.MAP_PRIVATE, prot=0).close()
    except OSError:
        raise Error(f"assay needs {mebibytes} MiB of free address space, though not of memory; raise ulimit -v") from None


def _from_memory(code: bytes) -> ctypes.CDLL:
    with open(os.memfd_create(_NAME), "wb") as copy:
        copy.write(code)
        copy.flush()
        # The loader would return an ancestor's library for the same spelling of a path.
        return ctypes.CDLL(f"/proc/self/fd/{'./' * _loads}{copy.fileno()}")


def _from_temporary_file(code: bytes) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory(prefix="assay-", ignore_cleanup_errors=True) as folder:  # Windows keeps a loaded file.
        copy = Path(folder, _NAME)
        copy.write_bytes(code)
        try:
            return ctypes.CDLL(str(copy))
        except OSError as error:
            raise Error(
                f"a copy of assay's engine cannot be loaded: {error}; set TMPDIR to a folder that allows programs"
            ) from None
