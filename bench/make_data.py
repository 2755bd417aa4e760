"""Write the seeded benchmark data: ctr.parquet, ctr.csv and rank.parquet.

    python bench/make_data.py --rows 10000000 --out DIR

ctr:  label (int8, about 4% positive), pred (float32, roughly calibrated),
      user (int64, heavy-tailed, unsorted, about 20 rows each), country (20 strings).
rank: qid (int64, contiguous, about 100 rows each), label (int8, 0-4), pred (float32).

The same --rows and --seed give the same rows. Needs numpy and pyarrow.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as pacsv
import pyarrow.parquet as pq
from numpy.typing import NDArray

Array = NDArray[Any]

ROW_GROUP = 1_000_000
COUNTRIES = [
    "US",
    "IN",
    "BR",
    "ID",
    "JP",
    "DE",
    "GB",
    "FR",
    "MX",
    "KR",
    "IT",
    "ES",
    "CA",
    "TR",
    "AU",
    "PL",
    "NL",
    "SE",
    "AR",
    "ZA",
]


def sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def zipf_ranks(rng: np.random.Generator, rows: int, count: int, exponent: float) -> Array:
    """Draw ranks in [0, count); rank r has weight of about (r + 1) ** -exponent (exponent < 1)."""
    power = 1 - exponent
    x = (1 + rng.random(rows) * ((count + 1) ** power - 1)) ** (1 / power)
    return np.asarray(np.minimum(x.astype(np.int64) - 1, count - 1))


def ctr_table(rng: np.random.Generator, rows: int, mean_logit: float) -> pa.Table:
    users = max(1, rows // 20)
    ids = rng.integers(1, 10**12, users)  # sparse, so that an id cannot serve as an array index
    home = zipf_ranks(rng, users, len(COUNTRIES), 0.9)
    user = zipf_ranks(rng, rows, users, 0.7)
    logit = rng.normal(mean_logit, 1.0, rows)
    return pa.table(
        {
            "label": (rng.random(rows) < sigmoid(logit - 0.02)).astype(np.int8),
            "pred": sigmoid(logit).astype(np.float32),
            "user": ids[user],
            "country": pa.array(COUNTRIES).take(home[user]),
        }
    )


def rank_table(rng: np.random.Generator, rows: int) -> pa.Table:
    sizes = rng.integers(20, 181, rows // 20 + 1)
    sizes = sizes[: np.searchsorted(np.cumsum(sizes), rows) + 1]
    label = rng.choice(5, rows, p=[0.52, 0.32, 0.13, 0.02, 0.01]).astype(np.int8)
    return pa.table(
        {
            "qid": np.repeat(np.arange(len(sizes), dtype=np.int64), sizes)[:rows],
            "label": label,
            "pred": (0.5 * label + rng.normal(size=rows)).astype(np.float32),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the seeded benchmark data.")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mean-logit", type=float, default=-3.6, help="0 gives balanced classes")
    args = parser.parse_args()
    if args.rows < 1:
        parser.error("--rows must be positive")

    args.out.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(args.seed)
    for name, make in (("ctr", partial(ctr_table, mean_logit=args.mean_logit)), ("rank", rank_table)):
        table = make(rng, args.rows)
        pq.write_table(table, args.out / f"{name}.parquet", compression="snappy", row_group_size=ROW_GROUP)
        if name == "ctr":
            with open(args.out / "ctr.csv", "wb") as out:
                out.write(",".join(table.column_names).encode() + b"\n")
                pacsv.write_csv(table, out, pacsv.WriteOptions(include_header=False, quoting_style="none"))


if __name__ == "__main__":
    main()
