"""The engine's refusals, as exceptions."""

import re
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


def from_facts(facts: dict[str, Any]) -> Exception:
    """Return the exception for the JSON of a failed call. The engine's words stay, and a hint for Python follows."""
    message: str = facts["message"]
    hints = [f"row {facts['row']} is index {facts['row'] - 1}"] if "row" in facts and not facts["file"] else []
    for flag in dict.fromkeys(re.findall(r"(?<= )--(?:missing skip|[a-z][a-z-]+)|^--[a-z-]+", message)):
        keyword = {"--missing skip": 'missing="skip"', "--logits": "logits=True", "--metric": "metrics"}.get(flag)
        hints.append(f"{flag} is {keyword or flag[2:].replace('-', '_') + '='}")
    if hints:
        message += f" (in Python, {', '.join(hints)})"
    if "row" in facts:
        return InputError(message, facts["file"] or None, facts["row"], facts["column"])
    return OSError(facts["errno"], message) if "errno" in facts else Error(message)
