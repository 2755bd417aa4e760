"""Evaluation of a Spark DataFrame. Every executor needs assay and PyArrow installed."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import functions as F

from . import _engine
from ._errors import Error, InputError
from ._evaluate import evaluate as evaluate_here
from ._evaluator import Evaluator
from ._options import Metrics, Options, VerdictOptions, keys_of, resources_in
from ._report import Report
from ._rows import is_names, rows_of
from ._spark_positives import labelled
from ._tasks import Tasks, as_requested

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["compare", "evaluate"]

_SCHEMA = "part long, place long, piece binary"
_ARROW_SCHEMA = pa.schema([("part", pa.int64()), ("place", pa.int64()), ("piece", pa.binary())])
_FLUSH_ROWS = 1 << 24  # A task scatters this many rows at a time, which bounds its memory and each piece's size.
_BATCH_BYTES = 64 << 20
_FAN_IN = 16
_USUAL_MODELS = [{"columns": ["pred"]}]
_SAMPLES_PER_PART = 32


def evaluate(
    df: Any,
    metrics: Metrics | None = None,
    *,
    label: Any = None,
    pred: Any = None,
    group: str | None = None,
    weight: str | None = None,
    shows: str | None = None,
    tasks: Tasks | None = None,
    parts: int | None = None,
    **options: Unpack[Options],
) -> Report:
    """Compute what ``assay.evaluate`` would on the same rows, without bringing them to the driver.

    The arguments are the same, with columns given by name. A DataFrame has no order, so ``ties`` is "average" by
    default. ``memory`` and ``threads`` hold for each of Spark's tasks. Without ``metrics``, the first 65,536 rows choose them.
    ``ci=True`` gives intervals, from blocks. ``positives`` is another DataFrame.

    Args:
        parts: How many score ranges and sets of groups to shuffle into. The default is ``spark.sql.shuffle.partitions``.
    """
    roles = {"label": label, "pred": pred, "group": group, "weight": weight, "shows": shows}
    own, asked = _split(options)
    df, notices = _with_labels(df, label, options)
    handle, _ = _gathered(df, _Job(metrics, _named(tasks), roles, own), parts)
    return _report(handle, asked | {"ci": bool(own.get("ci"))}, notices)


def compare(
    df: Any,
    metrics: Metrics | None = None,
    *,
    label: Any = None,
    pred: Any = None,
    group: str | None = None,
    weight: str | None = None,
    shows: str | None = None,
    baseline: Any = None,
    tasks: Tasks | None = None,
    parts: int | None = None,
    **options: Unpack[Options],
) -> Report:
    """Compute what ``assay.compare`` would with ``method="blocks"``. The arguments are those of ``evaluate``.

    Args:
        baseline: Another DataFrame, on whose rows each model is tested against itself.
    """
    roles = {"label": label, "pred": pred, "group": group, "weight": weight, "shows": shows}
    own, asked = _split({**options, "ci": True})
    asked["compare"] = True
    models = rows_of(dict.fromkeys(df.columns), **roles).keys.get("pred", ())
    job = _Job(metrics, _named(tasks), roles, own)
    counts = [len(models)] if tasks is None else [len(task["pred"]) for task in job.evaluator()._settings["tasks"]]
    if baseline is None and min(counts) < 2:
        raise Error("a comparison needs a baseline and another model; give pred a list of names, or other rows as baseline")
    df, notices = _with_labels(df, label, options)
    handle, job = _gathered(df, job, parts)
    if baseline is None:
        return _report(handle, asked, notices)
    baseline, theirs = _with_labels(baseline, label, options)
    before, _ = _gathered(baseline, job, parts)
    notices += [f"baseline: {notice}" for notice in theirs]
    return _report(handle, asked | {"baseline_handle": before.number}, notices)


def _with_labels(df: Any, label: Any, options: Mapping[str, Any]) -> tuple[Any, list[str]]:
    """Return the rows with the labels that any positives give, and the notices about those."""
    keys = keys_of(options, Options)
    if "positives" not in keys:
        return df, []
    if label is not None:
        raise Error("positives give the labels; leave out label")
    return labelled(df, keys)


def _named(tasks: Tasks | None) -> list[dict[str, Any]] | None:
    return None if tasks is None else as_requested(tasks)


def _split(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the options that the executors need, and the keys of the request for the report."""
    keys = keys_of(options, Options)
    if keys.get("method", "auto") not in ("auto", "blocks"):
        raise Error('on Spark no process has all rows, so intervals come from blocks; leave out method, or say "blocks"')
    for_report = (*VerdictOptions.__annotations__, "method")
    if "window" in keys and "step" not in keys:
        raise Error("a DataFrame has no order, so its windows are by the clock; add time and step")
    own = {name: options[name] for name in keys if name not in (*for_report, *_only_for_positives(keys))}
    return own, {name: value for name, value in keys.items() if name in for_report}


def _only_for_positives(keys: dict[str, Any]) -> list[str]:
    if "positives" not in keys:
        return []
    names = ["positives", "within", "as_of"]
    if "step" not in keys and "within" in keys:
        names.append("time")
    if not keys.get("ci") or "," in keys.get("key", ""):  # For intervals, one column also gives the rows their blocks.
        names.append("key")
    return names


def _gathered(df: Any, job: _Job, parts: int | None) -> tuple[_engine.Handle, _Job]:
    """Return a handle that can report on the rows, and the job with its defaults settled."""
    summaries, job = _summaries(df, job, parts)
    if not summaries:
        return job.evaluator().add(job.no_rows, **job.roles)._own, job
    return job.gathering(iter(summaries)), job


def _report(handle: _engine.Handle, keys: dict[str, Any], notices: list[str]) -> Report:
    data = json.loads(_engine.call("report", handle, _engine.request(**keys), quick=False))
    return Report(data | {"notices": notices + data["notices"]})


def _summaries(df: Any, job: _Job, parts: int | None) -> tuple[list[bytes], _Job]:
    """Return all that the driver receives of the rows."""
    if keys_of(job.options, Options).get("device", "cpu") != "cpu":
        raise Error("on Spark, metrics are computed on the CPU; leave out device")
    conf = df.sparkSession.conf
    options = {"threads": int(conf.get("spark.task.cpus", "1"))} | job.options
    options["ties"] = options.get("ties") or "average"
    if parts is None:
        parts = int(conf.get("spark.sql.shuffle.partitions"))
    if parts < 1:
        raise Error(f"parts cannot be {parts}; give 1 or more")
    job = replace(job, options=options)
    keys = _role_keys(df, job)
    fields = _fields_named(df, _wanted(job, keys))
    df = _select(df, fields)
    if job.metrics is None and job.tasks is None:
        sample = evaluate_here(df.limit(1 << 16).toArrow(), None, **job.roles, **options)
        job.metrics = list(dict.fromkeys(result.metric for result in sample.results))
    job.no_rows = pa.table({name: pa.array([], pa.float64()) for name in df.columns})
    settings = job.evaluator()._settings
    if not any(field.dataType.typeName() == "struct" for field in df.schema):
        job.check_names()
    only_task = {"pred": keys.get("pred", _USUAL_MODELS), "by_score": settings.get("by_score"), "pred_is": options.get("pred_is")}
    bounds = _bounds(df, fields, settings.get("tasks", [only_task]), parts)
    pieces = df.mapInArrow(lambda batches: job.scatter(batches, bounds), _SCHEMA)
    # Totals are a few hundred bytes, so the driver can take many more of those than of whole states.
    only_totals = all(spec["small_summary"] for spec in settings["metrics"]) and not options.get("by") and not options.get("step")
    return _reduce(pieces, job, parts, _FAN_IN**2 if only_totals else _FAN_IN), job


def _reduce(level: Any, job: _Job, parts: int, most: int) -> list[bytes]:
    """Gather the pieces, a level of a tree at a time, until the driver can take them."""
    while True:
        level = level.repartition("part").sortWithinPartitions("part", "place").mapInArrow(job.gather, _SCHEMA)
        if parts <= most:
            return [bytes(row.piece) for row in sorted(_collect(level))]
        parts = -(-parts // _FAN_IN)


def _role_keys(df: Any, job: _Job) -> dict[str, Any]:
    keys = rows_of(dict.fromkeys(df.columns), **job.roles, of_tasks=job.tasks is not None).keys
    if not all(is_names(value) for value in job.roles.values()):
        raise Error(
            "on Spark, label, pred, group, weight and shows are names of columns; add arrays or expressions with withColumn"
        )
    return keys


def _wanted(job: _Job, keys: dict[str, Any]) -> list[str]:
    """Return the names of the columns that are read."""
    common = [keys[role] for role in ("group", "weight", "shows") if role in keys]
    if job.tasks is not None:
        return [*job.evaluator()._settings["columns"], *common]
    named = Evaluator(job.metrics or "count", **job.options)._settings["columns"] or []
    return [*keys.get("label", ["label"]), *_score_names(keys.get("pred", _USUAL_MODELS)), *named, *common]


def _score_names(models: list[dict[str, Any]]) -> list[str]:
    return [name for model in models for name in model["columns"]]


def _select(df: Any, fields: list[Any]) -> Any:
    """Return just some fields, since each must cross into Python."""
    columns = []
    for field in fields:
        column = _column_of(field)
        if _is_vector(field):
            from pyspark.ml.functions import vector_to_array

            column = vector_to_array(column)
        columns.append(column.alias(field.name))
    return df.select(*columns)


def _fields_named(df: Any, names: list[str]) -> list[Any]:
    """Return the fields with these names, or all if one is absent, so that the refusal can list them."""
    whole_names = {name.strip().casefold() for name in names}
    structs = {name.partition(".")[0].strip().casefold() for name in names}
    wanted = whole_names | structs
    fields = [field for field in df.schema if field.name.strip().casefold() in wanted]
    return list(df.schema) if len(fields) < len(structs) else fields


def _column_of(field: Any) -> Any:
    return F.col("`" + field.name.replace("`", "``") + "`")


def _is_vector(field: Any) -> bool:
    """Tell whether the field has MLlib's type."""
    return bool(field.dataType.simpleString() == "vector")


def _scores_in(field: Any, preds: list[str]) -> list[Any]:
    """Return an expression for each score that lies in a field. Of a score for each class, it is the last."""
    column = _column_of(field)
    kind = "array" if _is_vector(field) else field.dataType.typeName()
    scores = []
    for name in preds:
        if kind == "struct" and name.casefold().startswith(field.name.casefold() + "."):
            scores.append(F.col(name))
        elif kind == "struct" and "values" in field.dataType.names:  # a vector that has lost MLlib's type
            scores.append(F.try_element_at(column["values"], F.lit(-1)))
        elif kind != "struct" and name.strip().casefold() == field.name.strip().casefold():
            scores.append(F.try_element_at(column, F.lit(-1)) if kind == "array" else column)
    return scores


def _bounds(df: Any, fields: list[Any], tasks: list[dict[str, Any]], parts: int) -> Any:
    """Return each task's quantiles of a sample. They are fixed here, once, so that every executor and retry cuts alike."""
    bounds = np.zeros((len(tasks), parts - 1))
    scores = []
    for number, task in enumerate(tasks):
        for field in fields if task["by_score"] else ():
            for score in _scores_in(field, _score_names(task["pred"])):
                scores.append(F.struct(F.lit(number).alias("task"), score.try_cast("double").alias("s")))
    if parts == 1 or not scores:
        return bounds
    sample = df.select(F.array(*scores).alias("scores"), F.rand(0).alias("r")).orderBy("r").limit(_SAMPLES_PER_PART * parts)
    sample = sample.select(F.inline("scores")).where(~F.isnan("s") & F.col("s").isNotNull())
    quantiles = F.percentile_approx("s", F.lit([i / parts for i in range(1, parts)]), _SAMPLES_PER_PART * parts)
    for number, found in sample.groupBy("task").agg(quantiles).collect():
        sign = -1 if tasks[number]["pred_is"] == "rank" else 1  # The states hold ranks negated.
        bounds[number] = np.sort(sign * np.array(found, np.float64))
    return bounds


def _collect(df: Any) -> list[Any]:
    try:
        return list(df.collect())
    except Exception as error:
        found = re.search(r"assay refuses (\[.*\])", str(error))
        if found is None:
            raise
        message, row, column = json.loads(found[1])
        if row is None:
            raise Error(message) from None
        raise InputError(message, None, row, column) from None


@dataclass
class _Job:
    """What the executors are told. Their results depend on their rows alone, so a retry replaces a lost one exactly."""

    metrics: Metrics | None
    tasks: list[dict[str, Any]] | None
    roles: dict[str, Any]
    options: Any
    no_rows: Any = None

    def evaluator(self) -> Evaluator:
        return Evaluator(self.metrics, tasks=self.tasks, **self.options)

    def check_names(self) -> None:
        """Refuse a column that is absent before any task starts. The shape of a list is not known yet."""
        try:
            self.evaluator().add(self.no_rows, **self.roles)
        except Error as error:
            if "no column" in str(error) or "group=" in str(error):
                raise

    def scatter(self, batches: Iterator[Any], bounds: Any) -> Iterator[Any]:
        return _telling_driver(lambda: self._scatter(batches, bounds))

    def _scatter(self, batches: Iterator[Any], bounds: Any) -> Iterator[Any]:
        partition = TaskContext.get().partitionId()
        evaluator = self.evaluator()
        flushes = 0
        rows_before = 0
        for batch in batches:
            try:
                evaluator.add(batch, **self.roles)
            except InputError as bad:
                raise _placed_in_partition(bad, partition, rows_before) from None
            rows_before += batch.num_rows
            if evaluator._size >= _FLUSH_ROWS:
                yield from _pieces(evaluator, bounds, partition, flushes)
                evaluator = self.evaluator()
                flushes += 1
        if evaluator._size:
            yield from _pieces(evaluator, bounds, partition, flushes)

    def gathering(self, pieces: Iterator[bytes]) -> _engine.Handle:
        keys = keys_of(resources_in(self.options), Options)
        if self.tasks is not None:
            keys = keys_of(self.options, Options) | {"tasks": self.tasks}
        handle: _engine.Handle = _engine.call("open", _engine.request(kind="gathering", **keys))
        for piece in pieces:
            _engine.ask(handle, "gather", piece)
        return handle

    def gather(self, batches: Iterator[Any]) -> Iterator[Any]:
        return _telling_driver(lambda: self._gather(batches))

    def _gather(self, batches: Iterator[Any]) -> Iterator[Any]:
        parts: list[int] = []

        def pieces() -> Iterator[bytes]:
            for batch in batches:
                parts.extend(batch["part"][:1].to_pylist())
                yield from (piece.as_py() for piece in batch["piece"])

        handle = self.gathering(pieces())
        if parts:
            summary = _engine.ask(handle, "summary")
            yield pa.record_batch([[parts[0] // _FAN_IN], parts[:1], [summary]], schema=_ARROW_SCHEMA)


def _placed_in_partition(error: InputError, partition: int, rows_before: int) -> InputError:
    """Return the same refusal, with its row counted from the start of the partition and not of the batch."""
    problem = re.sub(r"^index \d+", "", str(error))
    row = rows_before + error.row
    return InputError(f"partition {partition}, index {row - 1}{problem}", None, row, error.column)


def _pieces(evaluator: Evaluator, bounds: Any, partition: int, flush: int) -> Iterator[Any]:
    parts = bounds.shape[1] + 1
    data = _engine.ask(evaluator._own, "scatter", bounds.tobytes(), home=partition % parts)
    offsets = np.frombuffer(data, np.int64, parts + 1)
    bodies = pa.py_buffer(data)[offsets.nbytes :]
    pieces = pa.Array.from_buffers(pa.large_binary(), parts, [None, pa.py_buffer(offsets), bodies])
    sent = np.flatnonzero(np.diff(offsets))
    batches = min(1 + len(data) // _BATCH_BYTES, len(sent))
    for some in np.array_split(sent, batches):
        columns = [some, np.full(len(some), partition << 24 | flush), pieces.take(some).cast(pa.binary())]
        yield pa.record_batch(columns, schema=_ARROW_SCHEMA)


def _telling_driver(task: Callable[[], Iterator[Any]]) -> Iterator[Any]:
    """Put a refusal on one line, for the driver to find in the trace that Spark sends."""
    try:
        yield from task()
    except Error as error:
        facts = [str(error), getattr(error, "row", None), getattr(error, "column", "")]
        raise RuntimeError("assay refuses " + json.dumps(facts)) from None
