"""The cost of intervals and of slices. DATA is what the peer suite's make_data.py wrote."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score

import assay
from timing import COMMAND, best_of, duration, peak_mib, row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    table, rng = pq.read_table(data / "ctr.parquet"), np.random.default_rng(0)
    label, pred, user = (table[name][:1_000_000].to_numpy() for name in ("label", "pred", "user"))
    ours = best_of(lambda: assay.evaluate(None, "auc", label=label, pred=pred, group=user, ci=True, replicates=200))[0]
    one = best_of(lambda: roc_auc_score(label, pred, sample_weight=rng.poisson(1, len(label))), 1, 10)[0]
    row("200 replicates of auc, 1M rows", ours, "scikit-learn", 200 * one, "20x", more="the peer's time is 20 times that of 10")

    for file, metrics in (("ctr.parquet", "auc"), ("ctr.csv", "auc"), ("ctr.parquet", "logloss,copc"), ("ctr.parquet", "ctr")):
        command = [COMMAND, "eval", str(data / file), "-m", metrics]
        turns = [
            [best_of(lambda: subprocess.check_output(command + by), 1)[0] for by in ([], ["--by=country"])] for _ in range(5)
        ]
        plain, sliced = map(min, zip(*turns, strict=True))
        print(f"{metrics} of {file} in 20 slices: {duration(sliced)}, {sliced / plain:.2f}x the plain run", flush=True)
    with tempfile.NamedTemporaryFile(suffix=".parquet") as many:
        pq.write_table(
            table.select(["label", "pred"]).append_column("ad", pa.array(rng.integers(0, 10_000, len(table)))), many.name
        )
        seconds, peak = best_of(lambda: peak_mib([COMMAND, "eval", many.name, "-m", "ctr", "--by=ad"]), 1)
        print(f"ctr in 10,000 slices: {duration(seconds)}, {peak:.0f} MiB")


if __name__ == "__main__":
    main()
