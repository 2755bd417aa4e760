"""Run every everyday job, and some greedy ones, under a small memory cap.

    python bench/within.py --data DIR [--binary PATH] [--only JOB]

A job holds if its peak is at most 64 MiB above the cap, and it either gives the values that it gives
without a cap or is refused with the size that it needs.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from jobs import ONE, WITH_PEER, WITH_TWIN, command_of
from timing import COMMAND, best_of, peak_mib, run_jobs

CAP_MIB = 256
SLACK_MIB = 64
MODELS = 20

JOBS = {name: arguments for name, (_, arguments, _) in (WITH_PEER | WITH_TWIN).items()} | {
    "long-ids": "eval OUT/long.parquet -m gauc --group id",
    "by-500k": f"{ONE} -m auc,logloss --by user",
    "by-10k-ctr": f"{ONE} -m ctr --by ad",
    "by-10k-gauc": f"{ONE} -m auc,gauc --group uid --by ad",
    "curve": "curve roc log.parquet --pred old",
    "models": "eval OUT/models.parquet -m auc,gauc --group user " + " ".join(f"--pred p{i}" for i in range(MODELS)),
    "arrow-batch": "eval OUT/batch.arrow --pred old -m auc",
}


def write_greedy_files(folder: Path) -> None:
    rng = np.random.default_rng(1)
    log = pq.read_table("log.parquet", columns=["label", "old", "new", "user", "id"]).combine_chunks()
    with pa.ipc.new_file(str(folder / "batch.arrow"), log.schema) as batches:
        batches.write_table(log)
    scores = {f"p{i}": rng.random(len(log), np.float32) for i in range(MODELS)}
    pq.write_table(pa.table({"label": log["label"], "user": log["user"], **scores}), folder / "models.parquet")
    few = log.slice(0, 130_000)
    ids = pa.DictionaryArray.from_arrays(rng.integers(3, size=len(few), dtype=np.int32), [letter * 16_000 for letter in "abc"])
    pq.write_table(pa.table({"label": few["label"], "pred": few["old"], "id": ids}), folder / "long.parquet")


def agree(report: str, other: str) -> bool:
    if not report:  # It went to a file.
        return not other
    pairs = zip(json.loads(report)["results"], json.loads(other)["results"], strict=True)
    return all(a["slice"] == b["slice"] and math.isclose(a["value"] or 0, b["value"] or 0, rel_tol=1e-12) for a, b in pairs)


def written(command: list[str]) -> list[bytes]:
    """Return the page and the table of groups, if the command writes them."""
    return [Path(path).read_bytes() for flag, path in pairwise(command) if flag in ("--out", "--per-group")]


def measure(command: list[str]) -> tuple[bool, str]:
    capped = [*command, f"--memory={CAP_MIB}MiB"]
    seconds, run = best_of(lambda: subprocess.run(capped, capture_output=True, text=True, check=False), repeat=1)
    peak = peak_mib(capped, check=False)
    within = peak <= CAP_MIB + SLACK_MIB
    figures = f"{seconds:6.2f} s {peak:5.0f} MiB"
    if run.returncode:
        return within and "--memory" in run.stderr, f"{figures}  refused: {run.stderr.strip()}"
    files = written(command)
    uncapped = subprocess.check_output(command, text=True)
    if not agree(run.stdout, uncapped) or written(command) != files:
        return False, f"{figures}  WRONG VALUES"
    return within, figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder written by make_jobs_data.py")
    parser.add_argument("--binary", default=COMMAND, help="by default, the command that was installed with the package")
    parser.add_argument("--only", choices=JOBS, action="append", help="job to run (repeatable)")
    args = parser.parse_args()
    binary = os.path.abspath(args.binary)
    os.chdir(args.data)

    with tempfile.TemporaryDirectory() as scratch:
        write_greedy_files(Path(scratch))
        subprocess.run(
            [binary, *WITH_TWIN["merge"][2].split(), f"--save={scratch}/kept.assay"], check=True, stdout=subprocess.DEVNULL
        )
        return run_jobs(args.only or list(JOBS), lambda job: measure(command_of(binary, JOBS[job], scratch)))


if __name__ == "__main__":
    sys.exit(main())
