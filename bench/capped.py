"""Time the command under a memory cap, beside the same run without one, and check the targets.

    python bench/capped.py [--binary ASSAY] --small DATA10/ctr.parquet --large DATA100/ctr.parquet

The large file has ten times the rows of the small one. --copies 100 adds a run on that many copies of the small one.
Prints the Markdown table of docs/performance.md, and fails if a value differs or a target is missed.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import COMMAND, best_of, peak_mib

CAP_MIB = 512
UNCAPPED = "1TiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default=COMMAND, help="by default, the command that was installed with the package")
    parser.add_argument("--small", required=True)
    parser.add_argument("--large", required=True)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--copies", type=int, default=0, help="100 take 30 GB of disk, with what spills")
    args = parser.parse_args()

    def run(*words: str, memory: str = f"{CAP_MIB}MiB") -> tuple[float, float, list[float]]:
        command = [args.binary, *words, "--format=json", f"--memory={memory}"]
        seconds, output = best_of(lambda: subprocess.check_output(command), args.repeat, patience=8)
        peak, values = peak_mib(command), [result["value"] for result in json.loads(output)["results"]]
        name = " ".join(Path(word).name for word in words if word not in metrics)
        print(f"| {name} | {memory} | {seconds:.2f} s | {peak:.0f} MiB |", flush=True)
        return seconds, peak, values

    metrics = ["--metric=auc,ap,gauc", "--group=user"]
    print("| command | cap | time | peak memory |\n|---|---|---|---|")
    small_seconds, _, _ = run("eval", args.small, *metrics)
    free_seconds, _, want = run("eval", args.large, *metrics, memory=UNCAPPED)
    seconds, peak, values = run("eval", args.large, *metrics)
    args.repeat = 1
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder) / "state.assay"
        _, save_peak, _ = run("eval", args.large, *metrics, "--save", str(state))
        _, merge_peak, merged = run("merge", str(state))
        run("eval", args.small, "-m", "auc", "--save", str(state))
        print(f"\nThe last state has {state.stat().st_size} bytes.")

    print(f"Capped, the time is {seconds / free_seconds:.2f}x the uncapped and {seconds / small_seconds:.1f}x the small file's.")
    targets = {
        "the uncapped values": values == want and merged == want,
        "memory": max(peak, save_peak, merge_peak) < 1.25 * CAP_MIB,
        "time against no cap": seconds <= 2 * free_seconds,
        "time against the small file": seconds <= 25 * small_seconds,
    }
    if args.copies:
        with tempfile.TemporaryDirectory() as folder:
            for i in range(args.copies):
                shutil.copy(args.small, Path(folder) / f"{i}.parquet")
            copies_seconds, copies_peak, _ = run("eval", folder, *metrics)
        cost = copies_seconds / args.copies / small_seconds
        print(f"A row of {args.copies} copies costs {cost:.1f}x a row of one.")
        targets["many copies"] = cost <= 3 and copies_peak <= CAP_MIB + 64
    missed = [name for name, met in targets.items() if not met]
    if missed:
        sys.exit(f"missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
