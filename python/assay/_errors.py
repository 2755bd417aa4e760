"""The engine's refusals and notices, as exceptions and warnings."""

import re
import sys
import warnings
from types import FrameType
from typing import Any


class Error(ValueError):
    """A request, a file or a saved state that assay refuses. The message says why, and the cure."""


class InputError(Error):
    """A value that cannot be evaluated, in ``column`` at ``row`` (from 1) of ``file`` (None for data in memory)."""

    def __init__(self, message: str, file: str | None = None, row: int = 0, column: str = "") -> None:
        super().__init__(message)
        self.file = file
        self.row = row
        self.column = column


class NoticeWarning(UserWarning):
    """A notice about a value that comes without a report, such as that of ``assay.auc``."""


_KEYWORDS = {
    "--missing skip": 'missing="skip"',
    "--pred-is class": 'pred_is="class"',
    "--pred-is rank": 'pred_is="rank"',
    "--logits": "logits=True",
    "--drop-self": "drop_self=True",
    "--metric": "metrics",
}


def _keyword_of(flag: str) -> str:
    if flag in _KEYWORDS:
        return _KEYWORDS[flag]
    return flag.removeprefix("--").replace("-", "_") + "="


def _with_hints(message: str, hints: list[str]) -> str:
    """Keep the engine's words, and add the keyword for each flag in them."""
    flags = re.findall(r"(?<= )--(?:missing skip|pred-is (?:class|rank)|[a-z][a-z-]+)|^--[a-z-]+", message)
    hints = hints + [f"{flag} is {_keyword_of(flag)}" for flag in dict.fromkeys(flags)]
    return f"{message} (in Python, {', '.join(hints)})" if hints else message


def from_facts(facts: dict[str, Any]) -> Exception:
    """Return the exception for the JSON of a failed call."""
    hints = []
    if "row" in facts and not facts["file"]:
        hints.append(f"row {facts['row']} is index {facts['row'] - 1}")
    message = _with_hints(facts["message"], hints)
    if "row" in facts:
        return InputError(message, facts["file"] or None, facts["row"], facts["column"])
    if "errno" in facts:
        return OSError(facts["errno"], message)
    return Error(message)


def warn(notice: str) -> None:
    """Raise a notice as a warning, at the line that called into this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(_with_hints(notice, []), NoticeWarning, stacklevel=level)
