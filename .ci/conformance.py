"""Run the shared cases that use only what assay has: conformance.py BINARY SHARED."""

import json
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

ABSENT_FLAGS = {"--where", "--by", "--step-rows", "--config", "--shows"}
ABSENT_METRICS = {
    *("ams", "cox-nloglik", "cindex", "rankauc", "pnpair", "aucpr:per=group", "classification_error", "accuracy", "error"),
    *("seq_classification_error", "precision", "recall", "f1", "precision_recall"),
}


def in_scope(args: list[str]) -> bool:
    specs = [spec for flag, value in pairwise(args) if flag == "-m" for spec in value.split(",")]
    names = {spec if spec.startswith(("precision@", "recall@", "aucpr")) else spec.split(":")[0].split("@")[0] for spec in specs}
    return not ABSENT_FLAGS.intersection(args) and not ABSENT_METRICS & names


def run(binary: str, shared: Path, folder: str) -> int:
    lines = (shared / folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as scratch:
        # The runner looks for a case's files beside the list of cases.
        for entry in (shared / folder).iterdir():
            Path(scratch, entry.name).symlink_to(entry)
        cases = Path(scratch, "chosen.jsonl")
        cases.write_text("\n".join(line for line in lines if in_scope(json.loads(line)["args"])), encoding="utf-8")
        return subprocess.call([str(shared / "conformance/run"), binary, "--cases", str(cases)])


if __name__ == "__main__":
    sys.exit(max(run(sys.argv[1], Path(sys.argv[2]).resolve(), folder) for folder in ("conformance", "reported", "public")))
