"""The engine's refusals and notices, as exceptions and warnings."""

import difflib
import re
import sys
import warnings
from collections.abc import Collection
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


_SWITCHES = ("logits", "drop-self", "ci", "no-header", "judged-only", "adjacent-groups")
_OTHER_NAMES = {"--metric": "metrics", "-m": "metrics", "--save": "save()", "--per-group": "per_group()"}
# What may follow a flag as its value. Any other word goes on with the sentence.
_VALUES = {
    "missing": "skip|error",
    "missing-queries": "skip|zero|error",
    "pred-is": "class|rank|score",
    "method": "auto|blocks|bootstrap|delong|randomization",
    "device": "auto|cpu|cuda",
    "like": "xgboost1?|lightgbm|sklearn|paddle|trec_eval",
    "find": r"\w+(?:,\w+)+",
    "by": r"[^\s:]+(?=:)",
    "positive": r"[^\s?]+(?=\?)",
    "lateness": r"(?:\d+[dhms])+",
    "temp-dir": r"\S*[/\\]\S*[^\s:;,]",
}
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_FLAG = re.compile(rf"{_QUOTED}|(?<![^\s(])(--[a-z]+(?:-[a-z]+)*|-m)(?![\w./=-]*\w)")


def in_python(message: str) -> str:
    """Return the engine's words with a keyword in place of each flag. What is in quotes is the user's, and stays."""
    out = ""
    while match := _FLAG.search(message):
        out += message[: match.start()]
        said, message = _keyword(match[1], message[match.end() :]) if match[1] else (match[0], message[match.end() :])
        out += said
    return out + message


def _keyword(flag: str, rest: str) -> tuple[str, str]:
    """Return a flag and any value as a keyword, and what follows them."""
    name = flag.lstrip("-")
    keyword = name.replace("-", "_") + "="
    if flag in _OTHER_NAMES:
        return _OTHER_NAMES[flag], rest
    if name in _SWITCHES:
        return keyword + "True", rest
    if literal := re.match(rf" ({_QUOTED}|-?\d+(?:\.\d+)?\b(?!\.\d))", rest):
        return keyword + literal[1], rest[literal.end() :]
    if word := re.match(rf" (\d+[KMGT]iB|{_VALUES.get(name, '(?!)')})(?!\w)", rest):
        return f'{keyword}"{word[1]}"', rest[word.end() :]
    return keyword, rest


def cure_among(name: str, choices: Collection[str]) -> str:
    near = difflib.get_close_matches(name, choices, 1)
    return f"did you mean {near[0]}?" if near else f"choose from {', '.join(choices)}"


def from_facts(facts: dict[str, Any]) -> Exception:
    """Return the exception for the JSON of a failed call."""
    message = in_python(facts["message"])
    if "row" in facts and not facts["file"]:
        message = message.replace(f"row {facts['row']}:", f"index {facts['row'] - 1}:", 1)
    elif "row" in facts and facts["file"].startswith("<"):  # a table in memory
        message = message.replace(f"{facts['file']}:{facts['row']}:", f"{facts['file'][1:-1]}, index {facts['row'] - 1}:", 1)
    if "row" in facts:
        return InputError(message, facts["file"] or None, facts["row"], facts["column"])
    if "errno" in facts and sys.platform == "win32":  # The number is Windows' own, which Python translates.
        return OSError(0, message, None, facts["errno"])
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
    warnings.warn(in_python(notice), NoticeWarning, stacklevel=level)
