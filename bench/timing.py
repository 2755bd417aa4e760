"""What the benchmarks share: timing, and the rows of their table."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

COMMAND = str(Path(sys.executable).with_name("assay"))

# A child's peak memory starts at its parent's, so a small parent measures it.
MEASURE = """
import resource, subprocess, sys
run = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(run.returncode)
"""


def peak_mib(command: list[str], check: bool = True) -> float:
    return float(subprocess.run([sys.executable, "-S", "-c", MEASURE, *command], check=check, capture_output=True).stdout)


def best_of(job: Callable[[], Any], repeat: int = 3, calls: int = 1, patience: float = 1.5) -> tuple[float, Any]:
    """Return the least seconds a call, and the value. A job slower than patience runs once."""
    best = float("inf")
    for _ in range(repeat):
        start = time.perf_counter()
        for _ in range(calls):
            value = job()
        best = min(best, (time.perf_counter() - start) / calls)
        if best > patience:
            break
    return best, value


def read_arrays(arrays: Iterable[Any]) -> float:
    """Return the seconds that one core takes to read some arrays once."""
    words = [np.frombuffer(a, np.uint8).view(np.uint8) for a in arrays]
    return best_of(lambda: [w.max() for w in words])[0]


def read_file(path: Path) -> float:
    """Return the same for a file in the page cache."""

    def read() -> None:
        with path.open("rb", buffering=0) as file:
            while file.readinto(block):
                pass

    block = bytearray(1 << 18)
    return best_of(read)[0]


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    if seconds >= 1e-3:
        return f"{seconds * 1e3:.3g} ms"
    return f"{seconds * 1e6:.3g} µs"


def row(workload: str, ours: float, peer: str, theirs: float, target: str, read: float | None = None, more: str = "") -> None:
    cells = [workload, duration(ours), f"{peer} {duration(theirs)}", f"**{theirs / ours:.1f}x**", target]
    print("|", " | ".join([*cells, "" if read is None else duration(read), more]), "|", flush=True)


def run_jobs(jobs: Sequence[str], measure: Callable[[str], tuple[bool, str]]) -> int:
    """Print a line for each job and whether all hold, and return the exit status."""
    short = []
    for job in jobs:
        held, text = measure(job)
        print(f"{job:<15}{text}", flush=True)
        if not held:
            short.append(job)
    print(f"{len(jobs) - len(short)} of {len(jobs)} hold" + (": not " + ", ".join(short) if short else ""))
    return int(bool(short))
