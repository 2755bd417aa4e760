"""Write the seeded data of jobs.py.

    python bench/make_jobs_data.py --rows 10000000 --out DIR

log.parquet: label, old and new (float32 models), weight, user (int64), uid (the same as text), id (unique, rising),
             country (20 values), ad (10,000), creative (90,000), ts (a week, rising).
other.parquet: id and new, shuffled.  log.jsonl: label and old, a third of the rows.  parts/: the log in 2,000 files.
clicks.parquet: id, uid and ts of the rows with label 1, some minutes later, and a twentieth of them twice.
short.parquet: queries of 6 rows.  run.txt, qrels.txt: a TREC run of 1,000 documents a query.  matrix.npz: 2,000 items a user.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

from make_data import ctr_table, sigmoid, zipf_ranks


def click_log(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    log = pl.DataFrame(ctr_table(rng, rows, -3.6))
    logit = np.log(log["pred"] / (1 - log["pred"])).to_numpy()
    return log.drop("pred").with_columns(
        old=sigmoid(logit + rng.normal(0, 0.5, rows)).astype(np.float32),
        new=sigmoid(logit + rng.normal(0, 0.45, rows)).astype(np.float32),
        weight=rng.uniform(0.5, 2, rows).astype(np.float32),
        uid=pl.format("user-{}-a1b2c3", "user"),
        id=np.cumsum(rng.integers(1, 1000, rows)),
        ad=zipf_ranks(rng, rows, 10_000, 0.7).astype(np.int32),
        creative=zipf_ranks(rng, rows, 90_000, 0.5).astype(np.int32),
        ts=pl.Series(1_767_225_600_000 + np.arange(rows) * 604_800_000 // rows).cast(pl.Datetime("ms")),
    )


def clicks_of(rng: np.random.Generator, log: pl.DataFrame) -> pl.DataFrame:
    clicked = log.filter(pl.col("label") == 1).select("id", "uid", "ts")
    clicks = pl.concat([clicked, clicked.gather_every(20)])
    delay = pl.Series(rng.exponential(1_200_000, len(clicks)).astype(np.int64)).cast(pl.Duration("ms"))
    return clicks.with_columns(pl.col("ts") + delay).sort("ts")


def write_trec(rng: np.random.Generator, rows: int, out: Path) -> None:
    queries = max(rows * 7 // 10_000, 1)
    rank = np.tile(np.arange(1, 1001), queries)
    doc = rng.integers(0, 8_000, queries * 1000) * 1000 + rank  # distinct within a query
    score = np.round(30 - np.cumsum(rng.uniform(0.001, 0.02, (queries, 1000)), axis=1).ravel(), 4)
    run = pl.DataFrame({"query": np.arange(queries).repeat(1000), "doc": doc, "rank": rank, "score": score})
    run.select("query", pl.lit("Q0"), "doc", "rank", "score", tag=pl.lit("run")).write_csv(
        out / "run.txt", separator=" ", include_header=False
    )
    judged = run.filter((rng.random(len(run)) < 0.3 / rank) | (rank == 500))
    judged.select("query", pl.lit(0), "doc", grade=rng.integers(1, 4, len(judged))).write_csv(
        out / "qrels.txt", separator=" ", include_header=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the seeded data of jobs.py.")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rows, out, rng = args.rows, args.out, np.random.default_rng(args.seed)
    (out / "parts").mkdir(parents=True, exist_ok=True)

    log = click_log(rng, rows)
    log.write_parquet(out / "log.parquet", compression="snappy", row_group_size=1_000_000)
    log.select("id", "new")[rng.permutation(rows)].write_parquet(out / "other.parquet", compression="snappy")
    log.head(rows // 3).select("label", "old", "uid", "country").write_ndjson(out / "log.jsonl")
    for number, part in enumerate(log.select("label", "old", "user").iter_slices(max(rows // 2000, 1))):
        part.write_parquet(out / f"parts/part-{number:05}.parquet", compression="snappy")

    grade = rng.choice(4, rows // 6 * 6, p=[0.6, 0.25, 0.1, 0.05]).astype(np.int8)
    score = (0.5 * grade + rng.normal(size=len(grade))).astype(np.float32)
    pl.DataFrame({"qid": np.arange(len(grade)) // 6, "label": grade, "pred": score}).write_parquet(out / "short.parquet")
    write_trec(rng, rows, out)
    held_out = rng.random((max(rows // 2000, 1), 2000)) < 0.005
    held_out[:, 0] |= ~held_out.any(axis=1)
    np.savez(out / "matrix.npz", label=held_out, pred=(2 * held_out + rng.normal(size=held_out.shape)).astype(np.float32))
    clicks_of(rng, log).write_parquet(out / "clicks.parquet", compression="snappy")


if __name__ == "__main__":
    main()
