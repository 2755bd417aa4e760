"""The keyword options, which are the command's flags."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, TypedDict

from ._errors import cure_among

Path = str | os.PathLike[str]
Metrics = str | Sequence[str]
Length = str | timedelta


class Means(TypedDict, total=False):
    """How much of the machine to use. ``memory`` is bytes, or a size such as "512MiB"."""

    memory: str | int | None
    threads: int | None
    temp_dir: Path | None
    device: str | None  # "cpu", "cuda", "cuda:N" or "auto"


class RowOptions(Means, total=False):
    """How rows are read and chosen."""

    like: str | None
    ties: Literal["input", "average", "worst", "best", "doc"] | None
    where: str | None
    by: str | Sequence[str] | None
    min_rows: int | None
    positive: object
    classes: Iterable[object] | None
    missing: Literal["error", "skip"]
    logits: bool
    negative_rate: float | None
    train_negative_rate: float | None
    relevant_from: float | None
    pred_is: Literal["score", "rank", "class"] | None
    event: Any
    label_upper: Any
    ignore_label: object
    doc: str | None
    popularity: Any


class BlockOptions(RowOptions, total=False):
    """What intervals need as the rows come. ``key`` names a column of each row's own id."""

    ci: bool
    key: str | Sequence[str] | None


class VerdictOptions(TypedDict, total=False):
    """What a report may be asked once the rows are in."""

    level: float | None
    require: str | Sequence[str] | None


class ReportOptions(VerdictOptions, total=False):
    """The same, where the scores are at hand."""

    charts: bool


class PositiveOptions(TypedDict, total=False):
    """How a table of clicks gives the rows their labels."""

    positives: Any
    key: str | Sequence[str] | None
    time: str | None
    within: Length | None
    as_of: str | datetime | None


class Options(BlockOptions, VerdictOptions, PositiveOptions, total=False):
    """What a DataFrame of Spark may have."""

    method: Literal["auto", "blocks"] | None
    step: Length | None
    window: int | None


class LiveOptions(BlockOptions, total=False):
    """What rows that come in batches may have too."""

    window: int | None
    time: str | None
    step: Length | None
    adjacent_groups: bool


class EvaluateOptions(LiveOptions, ReportOptions, PositiveOptions, total=False):
    """What a whole input may have too."""

    step_rows: int | None
    lateness: Length | None
    config: Path | None
    phase: Literal["join", "update"] | None
    method: Literal["auto", "blocks", "bootstrap", "delong", "randomization"] | None
    seed: int | None
    replicates: int | None
    baseline_where: str | None
    find: str | Sequence[str] | None
    input_format: str | None
    no_header: bool
    pred_file: Path | Sequence[Path] | None
    group_file: Path | None
    weight_file: Path | None
    qrels: Any
    queries: Any
    judged_only: bool
    per_group: bool
    recommended: str | Sequence[str] | None
    relevant: str | None
    grades: str | None
    missing_queries: Literal["error", "zero", "skip"] | None
    drop_self: bool


class UserOptions(Means, ReportOptions, total=False):
    """What lists and matrices may have."""

    like: str | None
    ties: Literal["input", "average", "worst", "best", "doc"] | None
    where: str | None
    by: str | Sequence[str] | None
    min_rows: int | None
    relevant_from: float | None
    popularity: Any
    ci: bool
    method: Literal["auto", "blocks", "randomization"] | None
    seed: int | None
    replicates: int | None
    find: str | Sequence[str] | None
    per_group: bool
    missing_queries: Literal["error", "zero", "skip"] | None


def keys_of(options: Mapping[str, Any], allowed: Any, metrics: Metrics | None = None) -> dict[str, Any]:
    """Return options, which must be among the keys of the class ``allowed``, as the keys of a request."""
    keys: dict[str, Any] = {}
    if metrics is not None:
        keys["metrics"] = [metrics] if isinstance(metrics, str) else list(metrics)
    for name, value in options.items():
        if name not in allowed.__annotations__:
            raise TypeError(f"there is no option {name!r} here; {cure_among(name, allowed.__annotations__)}")
        if value is not None:
            keys[name] = _as_requested(name, value)
    return keys


def _as_requested(name: str, value: Any) -> Any:
    """Return an option's value in the one form that the engine takes."""
    if name in ("memory", "positive", "ignore_label", "as_of"):
        return str(value)
    if name in ("step", "lateness", "within"):
        return f"{value.total_seconds():.6f}s" if isinstance(value, timedelta) else str(value)
    if name == "key" and isinstance(value, list | tuple):
        return ",".join(value)
    if name in ("classes", "find"):
        return value.split(",") if isinstance(value, str) else [str(one) for one in value]
    if name in ("pred_file", "by", "require", "recommended") and isinstance(value, str | os.PathLike):
        return [value]
    return value


def resources_in(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that a saved state does not carry."""
    return {key: options[key] for key in (*Means.__annotations__, "min_rows") if key in options}


LABEL_PARTS = ("event", "label_upper")
"""The options that name a column with a further part of the label."""


def given_as_arrays(keys: dict[str, Any]) -> list[str]:
    """Return those of LABEL_PARTS that are not names."""
    return [role for role in LABEL_PARTS if not isinstance(keys.get(role, ""), str)]
