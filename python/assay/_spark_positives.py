"""Labels from a DataFrame of clicks. Spark brings each key's rows and clicks together, in order of time."""

import json
from dataclasses import dataclass
from typing import Any

from pyspark.sql import Window
from pyspark.sql import functions as F

from . import _engine
from ._errors import Error

_FATES = {
    "repeated": "repeat one that their row has already, and count once",
    "unmatched": "match no row",
    "outside": "came before their row or after its window, and do not count",
}


@dataclass(frozen=True)
class _Rule:
    """Which clicks count. Times are in microseconds, and all 0 if there is no window."""

    key: list[str]
    time: str
    within: int
    skip_missing: bool
    as_of: int | None = None


def _rule_of(keys: dict[str, Any]) -> _Rule:
    """Let the engine check the options, and read their lengths and times."""
    asked: dict[str, Any] = {name: keys.get(name) for name in ("key", "time", "within", "as_of")}
    return _Rule(**json.loads(_engine.ask(None, "positives", **asked)), skip_missing=keys.get("missing") == "skip")


def labelled(df: Any, keys: dict[str, Any]) -> tuple[Any, list[str]]:
    """Return the rows whose windows have closed, with the column "label", and the notices."""
    if not hasattr(keys["positives"], "sparkSession"):
        raise Error("on Spark, positives is a DataFrame; read it with spark.read")
    rule = _rule_of(keys)
    rows = df.select(*_stamp(df, rule), F.lit(False).alias("click"), F.struct(df.drop("label")["*"]).alias("row"))
    clicks = keys["positives"].select(*_stamp(keys["positives"], rule), F.lit(True).alias("click"))
    whole = F.col("key").isNotNull() & F.col("time").isNotNull()
    lacking, last = clicks.agg(F.count_if(~whole), F.max(F.when(whole, F.col("time")))).first()
    if lacking and not rule.skip_missing:
        raise Error(f'{lacking} positives lack their key or time; fill those in, or drop them with missing="skip"')
    events = rows.unionByName(clicks.where(whole), allowMissingColumns=True)
    as_of = last if rule.as_of is None else rule.as_of
    recent = F.lit(False)
    if rule.time:
        recent = F.coalesce(F.col("time") + rule.within > as_of, F.col("time").isNotNull())
    notices = _notices(events.where(whole), rule, recent)
    if lacking:
        notices.insert(0, f"skipped {lacking} positives for a missing key or time")

    backwards = Window.partitionBy("key").orderBy(F.desc("time"), F.desc("click"))
    next_click = F.last(F.when(F.col("click"), F.col("time")), ignorenulls=True).over(backwards)
    label = F.when(whole, F.coalesce(next_click - F.col("time") <= rule.within, F.lit(False)))
    return events.withColumn("label", label).where(~F.col("click") & ~recent).select("row.*", "label"), notices


def _stamp(df: Any, rule: _Rule) -> list[Any]:
    """Return the key, which is null if any part is, and the time. As text, 7 matches "7" and not "007"."""
    parts = [F.col(name).cast("string") for name in rule.key]
    key = F.when(F.array_size(F.array_compact(F.array(*parts))) == len(parts), F.array(*parts))
    return [key.alias("key"), _micros(df, rule.time).alias("time")]


def _micros(df: Any, name: str) -> Any:
    if not name:
        return F.lit(0)
    kind = df.select(name).dtypes[0][1]
    if kind == "timestamp":
        return F.unix_micros(name)
    if kind in ("timestamp_ntz", "date"):  # As UTC, whatever the session's zone is.
        return F.timestamp_diff("MICROSECOND", F.expr("TIMESTAMP_NTZ '1970-01-01'"), F.col(name).cast("timestamp_ntz"))
    raise Error(
        f"on Spark, within needs timestamps, and {name!r} holds {kind}; convert it with to_timestamp or timestamp_seconds"
    )


def _notices(events: Any, rule: _Rule, recent: Any) -> list[str]:
    of_key = Window.partitionBy("key")
    forwards = of_key.orderBy("time", "click")
    last_row = F.last(F.when(~F.col("click"), F.col("time")), ignorenulls=True).over(forwards)
    fate = (
        F.when(~F.col("click"), F.when(recent, "recent").otherwise("row"))
        .when(F.every("click").over(of_key), "unmatched")
        .when(F.coalesce(F.col("time") - last_row > rule.within, F.lit(True)), "outside")
        .when(F.lag("click").over(forwards), "repeated")
        .otherwise("first")
    )
    counts = dict(events.select(fate.alias("fate")).groupBy("fate").count().collect())
    rows = counts.get("row", 0) + counts.get("recent", 0)
    clicks = sum(counts.values()) - rows
    notices = [f"{counts[fate]} of {clicks} positives {words}" for fate, words in _FATES.items() if fate in counts]
    if not clicks:
        notices.append("there are no positives")
    if "recent" in counts:
        notices.append(
            f"left out {counts['recent']} of {rows} rows as too recent: their window had not closed by as_of, "
            "which by default is the time of the last positive"
        )
    return notices
