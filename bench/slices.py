"""The cost of slices, beside the same command without them. DATA is what make_data.py wrote."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from timing import COMMAND, best_of, duration, peak_mib

WORKLOADS = [("ctr.parquet", "auc"), ("ctr.csv", "auc"), ("ctr.parquet", "logloss,copc"), ("ctr.parquet", "ctr")]


def seconds_of(command: list[str]) -> float:
    return best_of(lambda: subprocess.check_output(command), repeat=1)[0]


def few_slices(file: Path, metrics: str) -> None:
    command = [COMMAND, "eval", str(file), "-m", metrics]
    plain = sliced = float("inf")
    for _ in range(5):  # In turns, so that a change in the machine's speed falls on both.
        plain = min(plain, seconds_of(command))
        sliced = min(sliced, seconds_of([*command, "--by=country"]))
    print(f"{metrics} of {file.name} in 20 slices: {duration(sliced)}, {sliced / plain:.2f}x the plain run", flush=True)


def many_slices(file: Path) -> None:
    table = pq.read_table(file, columns=["label", "pred"])
    ads = np.random.default_rng(0).integers(0, 10_000, len(table))
    with tempfile.NamedTemporaryFile(suffix=".parquet") as many:
        pq.write_table(table.append_column("ad", pa.array(ads)), many.name)
        seconds, peak = best_of(lambda: peak_mib([COMMAND, "eval", many.name, "-m", "ctr", "--by=ad"]), repeat=1)
    print(f"ctr in 10,000 slices: {duration(seconds)}, {peak:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    for file, metrics in WORKLOADS:
        few_slices(data / file, metrics)
    many_slices(data / "ctr.parquet")


if __name__ == "__main__":
    main()
