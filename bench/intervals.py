"""The cost of a bootstrap interval, beside scikit-learn's. DATA is what make_data.py wrote."""

import argparse
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score

import assay
from timing import best_of, row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    table = pq.read_table(parser.parse_args().data / "ctr.parquet")
    label, pred, user = (table[name][:1_000_000].to_numpy() for name in ("label", "pred", "user"))
    rng = np.random.default_rng(0)
    ours, _ = best_of(lambda: assay.evaluate(None, "auc", label=label, pred=pred, group=user, ci=True, replicates=200))
    one, _ = best_of(lambda: roc_auc_score(label, pred, sample_weight=rng.poisson(1, len(label))), repeat=1, calls=10)
    workload = f"200 replicates of auc, {len(label):,} rows"
    row(workload, ours, "scikit-learn", 200 * one, "20x", more="the peer's time is 20 times that of 10")


if __name__ == "__main__":
    main()
