"""Time some jobs from a bucket beside the same from disk.

    python bench/bucket.py --data DIR --bucket s3://NAME/PREFIX [--binary PATH]

The bucket must have copies of log.parquet and log.jsonl, which make_jobs_data.py wrote into DIR.
The AWS variables say how to reach it.
"""

import argparse
import subprocess
import sys

from timing import COMMAND, best_of, run_jobs

JOBS = {
    "auc": "log.parquet --pred old -m auc",
    "slices": "log.parquet --pred old -m auc,gauc --group uid --by ad",
    "jsonl": "log.jsonl --pred old -m auc",
}


def time_from(folder: str, binary: str, job: str) -> tuple[float, str]:
    file, *flags = JOBS[job].split()
    command = [binary, "eval", f"{folder}/{file}", *flags, "--format=jsonl"]
    return best_of(lambda: subprocess.run(command, capture_output=True, check=True).stdout, 3)


def main() -> int:
    parser = argparse.ArgumentParser(description="Time some jobs from a bucket beside the same from disk.")
    parser.add_argument("--data", required=True, help="folder written by make_jobs_data.py")
    parser.add_argument("--bucket", required=True, help="prefix with copies of its log.parquet and log.jsonl")
    parser.add_argument("--binary", default=COMMAND, help="by default, the command that was installed with the package")
    args = parser.parse_args()

    def measure(job: str) -> tuple[bool, str]:
        local, want = time_from(args.data, args.binary, job)
        remote, got = time_from(args.bucket, args.binary, job)
        text = f"{remote:6.3f} s, from disk {local:.3f} s: costs {remote / local:.1f}x"
        return got == want, text + ("" if got == want else "; OTHER VALUES")

    return run_jobs(list(JOBS), measure)


if __name__ == "__main__":
    sys.exit(main())
