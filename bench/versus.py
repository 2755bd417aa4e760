"""Time assay beside the other tools in one run, and hold each ratio against its target.

    python bench/versus.py --data DIR [--binary PATH] [--only WORKLOAD] [--peer NAME] [--repeat N]

file-* workloads time the whole assay process. mem-* workloads time assay.evaluate from the Python
package, which must be installed. A workload falls short if assay's values differ from the fastest
peer's, or if that peer's time divided by assay's is under the target. The rows that follow are those
of docs/performance.md.
"""

from __future__ import annotations

import argparse
import json
import math
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peers
from timing import COMMAND, best_of, peak_mib, read_arrays, read_file, row

CTR = ["auc", "logloss", "mae", "rmse", "copc", "gauc"]

# workload: (target ratio, group column, {name in peers.py: assay spec})
CASES: dict[str, tuple[float, str | None, dict[str, str]]] = {
    "file-auc-parquet": (3.0, None, {"auc": "auc"}),
    "file-auc-csv": (4.0, None, {"auc": "auc"}),
    "file-ctr": (4.0, "user", {name: name for name in CTR}),
    "file-rank": (3.0, "qid", {"ndcg": "ndcg@10", "map": "map@10:denominator=min"}),
    "mem-auc": (4.5, None, {"auc": "auc"}),
    "mem-aucpr": (4.5, None, {"aucpr": "ap"}),
    "mem-gauc": (5.0, "user", {"gauc": "gauc"}),
    "mem-ndcg": (5.0, "qid", {"ndcg": "ndcg@10"}),
    "mem-binned-auc": (3.5, None, {"auc": f"auc:bins={peers.BINS}"}),
}
TOLERANCE = 1e-5  # some peers narrow scores to float32 or interpolate


@dataclass
class Run:
    """assay's best run of a workload."""

    seconds: float
    values: list[float]
    read_seconds: float  # one core's pass over the same input
    peak_mib: float | None = None


def time_in_memory(workload: str, data: Path, repeat: int) -> Run:
    file, columns, _ = peers.WORKLOADS[workload]
    _, group, named = CASES[workload]
    specs = list(named.values())
    assay = peers.lib("assay")
    arrays = peers.read_columns(data / file, columns)

    def job() -> list[float]:
        report = assay.evaluate(arrays, specs, label="label", pred="pred", group=group)
        return [report[spec] for spec in specs]

    seconds, values = best_of(job, repeat, patience=math.inf)
    return Run(seconds, values, read_arrays(arrays.values()))


def time_command(workload: str, data: Path, binary: str, repeat: int) -> Run:
    file = data / peers.WORKLOADS[workload][0]
    _, group, named = CASES[workload]
    command = [
        binary,
        "eval",
        str(file),
        "-m",
        ",".join(named.values()),
        "--label",
        "label",
        "--pred",
        "pred",
        "--format",
        "json",
    ]
    if group:
        command += ["--group", group]
    seconds, output = best_of(lambda: subprocess.check_output(command), repeat, patience=math.inf)
    values = [result["value"] for result in json.loads(output)["results"]]
    return Run(seconds, values, read_file(file), peak_mib(command))


def time_peers(workload: str, data: Path, only: list[str], repeat: int) -> list[dict[str, Any]]:
    """Return each peer's result. One that did not run has only a note."""
    command = [sys.executable, peers.__file__, f"--data={data}", f"--only={workload}", "--json", f"--repeat={repeat}"]
    command += [f"--peer={name}" for name in only]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return [json.loads(line) for line in lines]


def print_times(workload: str, ours: Run, results: list[dict[str, Any]]) -> None:
    print(f"{workload}: assay {ours.seconds:.3f} s")
    for result in results:
        figure = f"{result['seconds']:.3f} s  {result['seconds'] / ours.seconds:.1f}x" if "seconds" in result else result["note"]
        print(f"  {result['peer']:<11}{figure}", flush=True)


def print_row(workload: str, ours: Run, timed: list[dict[str, Any]]) -> None:
    memory = ""
    if ours.peak_mib is not None:
        memory = f"{ours.peak_mib:.0f} MiB; the leanest peer {min(result['peak_mib'] for result in timed)}"
    fastest = timed[0]
    row(workload, ours.seconds, fastest["peer"], fastest["seconds"], f"{CASES[workload][0]:g}x", ours.read_seconds, memory)


def main() -> int:
    parser = argparse.ArgumentParser(description="Time assay beside the other tools.")
    parser.add_argument("--data", type=Path, required=True, help="folder written by make_data.py")
    parser.add_argument("--binary", default=COMMAND, help="by default, the command that was installed with the package")
    parser.add_argument("--only", choices=CASES, action="append", help="workload to run (repeatable)")
    parser.add_argument("--peer", choices=peers.PEERS, action="append", default=[], help="peer to run (repeatable)")
    parser.add_argument("--repeat", type=int, default=3, help="runs per tool; the fastest counts")
    args = parser.parse_args()

    measured = []
    for workload in args.only or CASES:
        results = time_peers(workload, args.data, args.peer, args.repeat)
        timed = sorted((r for r in results if "seconds" in r), key=lambda r: r["seconds"])
        if not timed:
            sys.exit(f"{workload}: no peer ran")
        if workload.startswith("mem-"):
            ours = time_in_memory(workload, args.data, args.repeat)
        else:
            ours = time_command(workload, args.data, args.binary, args.repeat)
        print_times(workload, ours, results)
        measured.append((workload, ours, timed))

    print()
    summary, short = [], False
    for workload, ours, timed in measured:
        print_row(workload, ours, timed)
        target, _, named = CASES[workload]
        fastest = timed[0]
        right = all(abs(fastest["values"][name] - value) <= TOLERANCE for name, value in zip(named, ours.values, strict=True))
        ratio = fastest["seconds"] / ours.seconds
        short |= not right or ratio < target
        summary.append(f"{workload} {ratio:.1f}x/{target:g}" + ("" if right else " WRONG VALUE"))
    print("\n" + "; ".join(summary))
    return int(short)


if __name__ == "__main__":
    sys.exit(main())
