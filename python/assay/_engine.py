"""Calls into libassay, which assay.h describes."""

import ctypes
import json
import os
import threading
from collections.abc import Callable
from typing import Any

from . import _library
from ._errors import from_facts

QUICK_ROWS = 1 << 20
"""A call on no more rows is over before a user could wait for it."""

_TEXT = ctypes.c_char_p
_BYTES = ctypes.c_char_p
_SIZE = ctypes.c_size_t
_HANDLE = ctypes.c_uint64
_ARGUMENTS: dict[str, list[Any]] = {
    "evaluate": [_TEXT, _BYTES, _SIZE],
    "show": [_TEXT, _BYTES, _SIZE],
    "open": [_TEXT],
    "load": [_TEXT, _BYTES, _SIZE],
    "add": [_HANDLE, _TEXT, _BYTES, _SIZE],
    "merge": [_HANDLE, _HANDLE],
    "report": [_HANDLE, _TEXT],
    "save": [_HANDLE, _TEXT],
    "ask": [_HANDLE, _TEXT, _BYTES, _SIZE],
    "free": [],
}
_FORKED = (
    "this evaluator was made before the process was forked, and its rows stayed in the parent; make one in the child, or "
    "pickle it in the parent and load it in the child, as a Pool does with its arguments"
)


class _Reply(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", _SIZE), ("handle", _HANDLE), ("cancel", ctypes.c_int32))


_functions: dict[str, Callable[..., int]] = {}
_owner = 0  # the process that they are of
_locks: dict[int, threading.Lock] = {}  # by process


def _load() -> None:
    """Load on first use in each process. Go's threads do not survive a fork, so a child needs a library of its own."""
    global _owner
    with _locks.setdefault(os.getpid(), threading.Lock()):  # The parent's may have been held at the fork.
        if _owner == os.getpid():
            return
        library = _library.load()
        library.assay_close.argtypes = [_HANDLE]
        _functions["close"] = library.assay_close
        for name, arguments in _ARGUMENTS.items():
            function = getattr(library, f"assay_{name}")
            function.argtypes = [*arguments, ctypes.POINTER(_Reply)]
            _functions[name] = function
        _owner = os.getpid()


def call(name: str, *args: object, quick: bool = True, keep: object = None) -> Any:
    """Return the reply's handle or bytes. ``keep`` is what the arguments point into.

    Python handles Ctrl-C only between its own instructions, so a call that is not quick runs on a second thread.
    """
    if _owner != os.getpid():
        _load()
    if len(_locks) > 1:
        for handle in args:
            if isinstance(handle, Handle):
                handle.check()
    reply = _Reply()
    if quick or threading.current_thread() is not threading.main_thread():
        return _run(name, args, reply)
    return _run_interruptibly(name, args, reply, keep)


def _run_interruptibly(name: str, args: tuple[object, ...], reply: _Reply, keep: object) -> Any:
    outcome: list[Any] = []
    ended = threading.Event()

    def work(_: object) -> None:
        try:
            outcome.append(_run(name, args, reply))
        except BaseException as error:
            outcome.append(error)
        ended.set()

    threading.Thread(target=work, args=(keep,), name="assay", daemon=True).start()
    try:
        while not ended.wait(0.05):  # A signal that lands on one of Go's threads does not end a wait.
            pass
    except BaseException:
        reply.cancel = 1
        ended.wait(2)  # A read from a pipe may never return.
        raise
    if isinstance(outcome[0], BaseException):
        raise outcome.pop()
    return outcome[0]


def _run(name: str, args: tuple[object, ...], reply: _Reply) -> Any:
    data = b""
    try:
        status = _functions[name](*args, reply)
        if reply.size:
            data = _data_of(reply)
    finally:
        if reply.size:
            _functions["free"](reply)
    if status:
        raise from_facts(json.loads(data))
    return Handle(reply.handle) if reply.handle else data


def _data_of(reply: _Reply) -> bytes:
    if reply.size < 1 << 31:  # string_at takes its size as a C int.
        return ctypes.string_at(reply.data, reply.size)
    return bytes((ctypes.c_char * reply.size).from_address(reply.data))


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's numbers
        return value.tolist()
    raise TypeError(f"{value!r} cannot be an option; give a number, text or a list")


_encode = json.JSONEncoder(default=_plain, allow_nan=False, check_circular=False).encode


def request(**keys: object) -> bytes:
    """Return the JSON of a request."""
    return _encode(keys).encode()


class Handle:
    """An object in the engine, which ends when this one does."""

    def __init__(self, number: int) -> None:
        self._as_parameter_ = _HANDLE(number)
        self._close = _functions["close"]
        self._owner = _owner

    @property
    def is_inherited(self) -> bool:
        return self._owner != os.getpid()

    def check(self) -> None:
        """Refuse a parent's handle, whose number means something else to this process's engine."""
        if self.is_inherited:
            raise RuntimeError(_FORKED)

    @property
    def number(self) -> int:
        self.check()
        return self._as_parameter_.value

    def __del__(self, getpid: Callable[[], int] = os.getpid) -> None:
        if self._owner == getpid():
            self._close(self._as_parameter_)


def ask(handle: Handle | None, question: str, data: bytes = b"", *, quick: bool = True, **keys: object) -> Any:
    """Call assay_ask."""
    return call("ask", handle or 0, request(ask=question, **keys), data, len(data), quick=quick)
