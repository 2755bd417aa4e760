"""Set the command's time and peak memory beside its peers' on the file workloads, in one run.

    python bench/files.py --suite SUITE --data DATA --binary ASSAY

SUITE is the folder of the peer suite (make_data.py, peers.py, versus.py), and DATA what its
make_data.py wrote. Prints the Markdown table of docs/performance.md.
"""

import argparse
import importlib
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

# A child's peak memory starts at its parent's, so a small parent measures it.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def time_assay(command: list[str], repeat: int) -> tuple[float, float, list[float]]:
    """Return the best seconds, the peak MiB and the values."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        output = subprocess.check_output(command)
        times.append(time.perf_counter() - start)
    peak = float(subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *command]))
    return min(times), peak, [result["value"] for result in json.loads(output)["results"]]


def time_peers(suite: Path, data: Path, workload: str, repeat: int) -> list[dict[str, Any]]:
    command = [sys.executable, "-B", str(suite / "peers.py"), f"--data={data}", f"--only={workload}"]
    lines = subprocess.run([*command, f"--repeat={repeat}", "--json"], stdout=subprocess.PIPE, check=False).stdout
    return [result for result in map(json.loads, lines.splitlines()) if "seconds" in result]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--binary", required=True)
    parser.add_argument("--repeat", type=int, default=3)
    args = parser.parse_args()
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(args.suite))
    versus = importlib.import_module("versus")

    print("| workload | assay | fastest peer | ratio | assay's peak memory | leanest peer |\n|---|---|---|---|---|---|")
    for workload, (_, group, specs) in versus.CASES.items():
        if not workload.startswith("file-"):
            continue
        peers = time_peers(args.suite, args.data, workload, args.repeat)
        fast, lean = (min(peers, key=lambda peer: peer[key]) for key in ("seconds", "peak_mib"))
        command = [args.binary, "eval", str(args.data / versus.peers.WORKLOADS[workload][0]), "--format", "json"]
        command += ["-m", ",".join(specs.values()), *(["--group", group] if group else [])]
        seconds, peak, values = time_assay(command, args.repeat)
        if any(abs(fast["values"][name] - value) > versus.TOLERANCE for name, value in zip(specs, values, strict=True)):
            sys.exit(f"{workload}: assay gives {values} and {fast['peer']} {fast['values']}")
        print(
            f"| {workload} | {seconds:.3f} s | {fast['peer']} {fast['seconds']:.3f} s | {fast['seconds'] / seconds:.1f}x"
            f" | {peak:.0f} MiB | {lean['peer']} {lean['peak_mib']} MiB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
