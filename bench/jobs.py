"""Time assay on the jobs that people do after their first AUC, and hold each against its target.

    python bench/jobs.py --data DIR [--binary PATH] [--only JOB] [--repeat N]

A job with a peer must be that many times faster than a hand-tuned program, and give its value. For a command, assay's time is the
whole process, and the peer's is reading and computing in a Python that has already started.
A job with a plain twin may cost at most that many times the twin, which is the same command without the feature.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from make_data import Array
from peers import NUMPY_MODES, lib
from timing import COMMAND, best_of, run_jobs

PATIENCE = 4  # A job that takes more seconds runs once.


def read(file: str, *names: str) -> list[Array]:
    return [column.to_numpy() for column in pl.read_parquet(file, columns=list(names))]


def auc(y: Array, p: Array) -> float:
    pos, neg = np.sort(p[y == 1]), np.sort(p[y == 0])
    return float((np.searchsorted(neg, pos, "left").mean() + np.searchsorted(neg, pos, "right").mean()) / (2 * len(neg)))


def group_aucs(code: Array, y: Array, p: Array) -> tuple[Array, Array]:
    """The AUC and the rows of each group that has both classes."""
    key = code.astype(np.uint64) << np.uint64(32) | p.view(np.uint32)
    pos, neg = np.sort(key[y == 1]), np.sort(key[y == 0])
    of_pos, size = (pos >> np.uint64(32)).astype(np.int64), int(code.max()) + 1
    edges = np.searchsorted(neg, np.arange(size + 1, dtype=np.uint64) << np.uint64(32))
    below = (np.searchsorted(neg, pos, "left") + np.searchsorted(neg, pos, "right")) / 2 - edges[of_pos]
    n_pos, n_neg = np.bincount(of_pos, minlength=size), np.diff(edges)
    both = n_pos * n_neg > 0
    return np.bincount(of_pos, below, size)[both] / (n_pos * n_neg)[both], (n_pos + n_neg)[both]


def text_codes(name: str) -> Array:
    table = pq.read_table("log.parquet", columns=[name], read_dictionary=[name]).unify_dictionaries()
    return np.concatenate([chunk.indices.to_numpy() for chunk in table[name].chunks])


def sliced_auc(codes: Callable[[], Array]) -> Callable[[], float]:
    def peer() -> float:
        y, p = read("log.parquet", "label", "old")
        return auc(y, p) + float(group_aucs(codes(), y, p)[0].sum())

    return peer


def hours() -> Array:
    ms = read("log.parquet", "ts")[0].view(np.int64)
    return ms // 3_600_000 - int(ms[0]) // 3_600_000


def sliced_logloss() -> float:
    loss = -(1 - (pl.col("old").cast(pl.Float64) - pl.col("label")).abs()).log()
    each = pl.scan_parquet("log.parquet").group_by("creative").agg(total=loss.sum(), n=pl.len()).collect(engine="streaming")
    return float(each["total"].sum() / each["n"].sum() + (each["total"] / each["n"]).sum())


def text_gauc() -> float:
    log = pl.scan_parquet("log.parquet")
    users = log.filter(pl.col("label") == 1).select(pl.col("uid").unique()).with_row_index("code")
    rows = log.join(users, on="uid").select("code", "label", "old").collect(engine="streaming")
    each, sizes = group_aucs(*(column.to_numpy() for column in rows))
    return float(each @ sizes / sizes.sum())


def joined() -> float:
    both = pl.scan_parquet("log.parquet").select("id", "label", "old").join(pl.scan_parquet("other.parquet"), on="id")
    y, old, new = (column.to_numpy() for column in both.drop("id").collect(engine="streaming"))
    return auc(y, old) + auc(y, new)


def frame_auc(frame: pl.LazyFrame) -> float:
    return auc(*(column.to_numpy() for column in frame.select("label", "old").collect()))


def clicked() -> float:
    ids = pl.read_parquet("clicks.parquet", columns=["id"])["id"].implode()
    return frame_auc(pl.scan_parquet("log.parquet").with_columns(label=pl.col("id").is_in(ids)))


def clicked_within() -> float:
    hour = pl.duration(hours=1, time_unit="ms")
    clicks = pl.read_parquet("clicks.parquet", columns=["id", "ts"])
    first = clicks.group_by("id").agg(click=pl.col("ts").min())  # No click of this data comes before its row.
    log = pl.scan_parquet("log.parquet").filter(pl.col("ts") + hour <= clicks["ts"].max()).join(first.lazy(), on="id", how="left")
    rows = log.select((pl.col("click") - pl.col("ts") <= hour).fill_null(False), "old").collect(engine="streaming")
    return auc(*(column.to_numpy() for column in rows))


def hourly_auc() -> float:
    return float(group_aucs(hours(), *read("log.parquet", "label", "old"))[0].sum())


def last_day() -> float:
    return frame_auc(pl.scan_parquet("log.parquet").filter(pl.col("ts") >= pl.datetime(2026, 1, 7)))


def ndcg_of_rows(grade: Array, score: Array, k: int) -> float:
    top = np.argpartition(score, -k, axis=1)[:, -k:] if k < score.shape[1] else np.broadcast_to(np.arange(k), score.shape)
    top = np.take_along_axis(top, np.argsort(-np.take_along_axis(score, top, 1), axis=1), 1)
    discount, gain = 1 / np.log2(np.arange(2, k + 2)), 2.0 ** np.arange(32) - 1
    if grade.dtype == bool:
        best = np.append(0, np.cumsum(discount))[np.minimum(np.count_nonzero(grade, axis=1), k)]
    else:
        best = gain[np.sort(grade, axis=1)[:, : -k - 1 : -1]] @ discount
    found = gain[np.take_along_axis(grade, top, 1).view(np.int8)] @ discount
    return float(np.divide(found, best, out=np.ones(len(best)), where=best > 0).mean())


def short_lists() -> float:
    _, grade, score = read("short.parquet", "qid", "label", "pred")
    return ndcg_of_rows(grade.reshape(-1, 6), score.reshape(-1, 6), 6)


def trec() -> float:
    tool = lib("pytrec_eval")
    with open("qrels.txt") as qrels, open("run.txt") as run:
        each = tool.RelevanceEvaluator(tool.parse_qrel(qrels), {"ndcg_cut.10", "map"}).evaluate(tool.parse_run(run))
    return float(np.mean([sum(values.values()) for values in each.values()]))


ONE = "eval log.parquet --pred old"
TWO = "log.parquet --pred old --pred new"
HOURS = "--time ts --step 1h"
CLICKS = "-m auc,logloss,gauc --group user"

# job: (times faster, assay's arguments, a peer that returns the sum of all of assay's values)
WITH_PEER: dict[str, tuple[float, str, Callable[[], float]]] = {
    "by-20": (4, f"{ONE} -m auc --by country", sliced_auc(lambda: text_codes("country"))),
    "by-hour": (3, f"{ONE} -m auc --by ts:hour", sliced_auc(hours)),
    "by-10k": (2, f"{ONE} -m auc --by ad", sliced_auc(lambda: read("log.parquet", "ad")[0])),
    "by-90k": (1, f"{ONE} -m logloss --by creative", sliced_logloss),
    "text-ids": (3, f"{ONE} -m gauc --group uid", text_gauc),
    "join": (1.5, "eval log.parquet other.parquet --key id --pred old --pred new -m auc", joined),
    "positives": (1.5, f"{ONE} -m auc --positives clicks.parquet --key id", clicked),
    "within": (1.5, f"{ONE} -m auc --positives clicks.parquet --key id --time ts --within 1h", clicked_within),
    "clock": (3, f"{ONE} -m auc {HOURS} --window 1", hourly_auc),
    "where-time": (1, f"{ONE} -m auc --where ts>='2026-01-07'", last_day),
    "jsonl": (2, "eval log.jsonl --pred old -m auc", lambda: frame_auc(pl.scan_ndjson("log.jsonl"))),
    "parts": (2, "eval parts --pred old -m auc", lambda: frame_auc(pl.scan_parquet("parts/*.parquet"))),
    "short-lists": (3, "eval short.parquet --group qid -m ndcg@10", short_lists),
    "trec": (10, "eval run.txt --qrels qrels.txt --like trec_eval -m ndcg_cut_10,map", trec),
}
MATRIX_TARGET = 3
SLICED = f"{ONE} -m auc,gauc --group uid --by ad"
FIND = "--find country,ad,creative,ts,weight,uid"

# job: (times the cost, assay's arguments, those of its plain twin); OUT is a scratch folder
WITH_TWIN: dict[str, tuple[float, str, str]] = {
    "weights": (1.6, f"{ONE} -m gauc --group user --weight weight", f"{ONE} -m gauc --group user"),
    "save": (1.6, f"eval {TWO} {CLICKS} --save OUT/s.assay", f"eval {TWO} {CLICKS}"),
    "merge": (1, "merge OUT/kept.assay", f"eval {TWO} {CLICKS}"),
    "per-group": (1.6, f"{ONE} -m gauc --group user --per-group OUT/g.parquet", f"{ONE} -m gauc --group user"),
    "steps": (8, f"{ONE} -m auc,logloss --step-rows 50000", f"{ONE} -m auc,logloss"),
    "rolling": (8, f"{ONE} -m auc,logloss {HOURS} --window 24", f"{ONE} -m auc,logloss"),
    "days": (1.6, f"{SLICED} --time ts --step 1d --window 1", f"{SLICED} --by ad,ts:day"),
    "html": (2, f"eval {TWO} -m auc,logloss --out OUT/r.html", f"eval {TWO} -m auc,logloss"),
    "compare": (3, f"compare {TWO} -m auc,logloss", f"eval {TWO} -m auc,logloss"),
    "compare-users": (2, f"compare {TWO} {CLICKS}", f"eval {TWO} {CLICKS}"),
    "compare-slices": (3, f"compare {TWO} {CLICKS} --by country", f"eval {TWO} {CLICKS} --by country"),
    "find": (5, f"compare {TWO} -m auc,logloss {FIND}", f"compare {TWO} -m auc,logloss"),
    "find-users": (5, f"compare {TWO} {CLICKS} {FIND}", f"compare {TWO} {CLICKS}"),
}
JOBS = [*WITH_PEER, "matrix", *WITH_TWIN]


def command_of(binary: str, arguments: str, scratch: str) -> list[str]:
    return [binary, *arguments.replace("OUT", scratch).split(), *([] if "--out" in arguments else ["--format", "json"])]


def time_assay(binary: str, arguments: str, scratch: str, repeat: int) -> tuple[float, str]:
    command = command_of(binary, arguments, scratch)
    return best_of(lambda: subprocess.run(command, capture_output=True, check=True).stdout, repeat, patience=PATIENCE)


def time_peer(job: str, repeat: int) -> tuple[float, float]:
    command = [sys.executable, __file__, "--data=.", f"--only={job}", f"--repeat={repeat}", "--child"]
    modes = NUMPY_MODES[:1] if job == "trec" else NUMPY_MODES
    seconds, value = min(json.loads(subprocess.check_output(command, env=os.environ | mode)) for mode in modes)
    return seconds, value


def matrix() -> tuple[Array, Array]:
    arrays = np.load("matrix.npz")
    return arrays["label"], arrays["pred"]


def measure(job: str, binary: str, scratch: str, repeat: int) -> tuple[bool, str]:
    if job in WITH_TWIN:
        most, arguments, twin = WITH_TWIN[job]
        if job == "merge":
            time_assay(binary, f"{twin} --save OUT/kept.assay", scratch, 1)
        seconds, plain = (time_assay(binary, a, scratch, repeat)[0] for a in (arguments, twin))
        return seconds / plain <= most, f"{seconds:6.3f} s, plain {plain:.3f} s: costs {seconds / plain:.1f}x, at most {most:g}x"
    if job == "matrix":
        least = float(MATRIX_TARGET)
        ndcg = lib("assay").ndcg
        grade, score = matrix()
        seconds, value = best_of(lambda: ndcg(grade, score, k=10), repeat, patience=PATIENCE)
    else:
        least, arguments, _ = WITH_PEER[job]
        seconds, out = time_assay(binary, arguments, scratch, repeat)
        value = sum(result["value"] or 0 for result in json.loads(out)["results"])
    theirs, want = time_peer(job, repeat)
    right = abs(value - want) <= 1e-6 * max(1, abs(want))
    text = f"{seconds:6.3f} s, peer {theirs:.3f} s: {theirs / seconds:.2f}x as fast, at least {least:g}x"
    return right and theirs / seconds >= least, text + ("" if right else f"; WRONG VALUE {value} against {want}")


def main() -> int:
    parser = argparse.ArgumentParser(description="Time assay on everyday jobs.")
    parser.add_argument("--data", type=Path, required=True, help="folder written by make_jobs_data.py")
    parser.add_argument("--binary", default=COMMAND, help="by default, the command that was installed with the package")
    parser.add_argument("--only", choices=JOBS, action="append", help="job to run (repeatable)")
    parser.add_argument("--repeat", type=int, default=5, help="runs per tool; the fastest counts")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    binary = os.path.abspath(args.binary)
    os.chdir(args.data)
    if args.child:
        if args.only == ["matrix"]:
            grade, score = matrix()
            print(json.dumps(best_of(lambda: ndcg_of_rows(grade, score, 10), args.repeat, patience=PATIENCE)))
        else:
            print(json.dumps(best_of(WITH_PEER[args.only[0]][2], args.repeat, patience=PATIENCE)))
        return 0

    with tempfile.TemporaryDirectory() as scratch:
        return run_jobs(args.only or JOBS, lambda job: measure(job, binary, scratch, args.repeat))


if __name__ == "__main__":
    sys.exit(main())
