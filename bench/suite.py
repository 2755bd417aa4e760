"""The peer suite's nine workloads, with peak memory for files.

SUITE is the folder of make_data.py, peers.py and versus.py, and DATA what the first wrote.
"""

import argparse
import importlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from timing import COMMAND, best_of, peak_mib, read_arrays, read_file, row


def time_peers(suite: Path, data: Path, workload: str, only: list[str]) -> list[dict[str, Any]]:
    command = [sys.executable, "-B", str(suite / "peers.py"), f"--data={data}", f"--only={workload}", "--json"]
    lines = subprocess.run([*command, *(f"--peer={name}" for name in only)], stdout=subprocess.PIPE, check=False).stdout
    return [result for result in map(json.loads, lines.splitlines()) if "seconds" in result]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peer", action="append", default=[], help="run only this peer; repeatable")
    args = parser.parse_args()
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(args.suite))
    versus = importlib.import_module("versus")

    for workload, (target, group, specs) in versus.CASES.items():
        peers = time_peers(args.suite, args.data, workload, args.peer)
        fast, lean = (min(peers, key=lambda peer: peer[key]) for key in ("seconds", "peak_mib"))
        file, columns, _ = versus.peers.WORKLOADS[workload]
        seconds, values = best_of(versus.assay_job(workload, args.data, COMMAND))
        if any(abs(fast["values"][name] - value) > versus.TOLERANCE for name, value in zip(specs, values, strict=True)):
            sys.exit(f"{workload}: assay gives {values} and {fast['peer']} {fast['values']}")
        if workload.startswith("file-"):
            command = [
                COMMAND,
                "eval",
                str(args.data / file),
                "-m",
                ",".join(specs.values()),
                *(["--group", group] if group else []),
            ]
            read, more = read_file(args.data / file), f"{peak_mib(command):.0f} MiB; the leanest peer {lean['peak_mib']}"
        else:
            read, more = read_arrays(versus.peers.read_columns(args.data / file, columns).values()), ""
        row(workload, seconds, fast["peer"], fast["seconds"], f"{target:g}x", read, more)


if __name__ == "__main__":
    main()
