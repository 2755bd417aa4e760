"""Hold --like trec_eval to trec_eval's own expected output, overall and per query: trec_eval.py BINARY FOLDER."""

import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MEASURES = "map,map_cut,ndcg,ndcg_cut,P,recall,recip_rank,success,Rprec,bpref"
OURS = re.compile(r"(map|ndcg|recip_rank|Rprec|bpref|(map_cut|ndcg_cut|P|recall|success)_\d+)")
RUNS = [
    ("out.test", "results.test --qrels qrels.test"),
    ("out.test", "results.test --qrels qrels.test.with-comments"),
    ("out.test.a", "results.test --qrels qrels.test"),
    ("out.test.aq", "results.test --qrels qrels.test"),
    ("out.test.aqc", "results.trunc --qrels qrels.test --missing-queries zero"),
    ("out.test.aql", "results.test --qrels qrels.rel_level --relevant-from 2"),
]


def evaluate(binary: str, folder: Path, args: str) -> dict[tuple[str, str], float]:
    """Return each value by measure and query."""
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "queries.csv")
        command = [binary, "eval", *args.split(), "--like=trec_eval", "-m", MEASURES, "--format=json", f"--per-group={table}"]
        report = json.loads(subprocess.check_output(command, cwd=folder))
        rows = list(csv.DictReader(table.read_text(encoding="utf-8").splitlines()))
    values = {(result["metric"], "all"): result["value"] for result in report["results"]}
    return values | {(name, row["query"]): float(cell) for row in rows for name, cell in row.items()}


def main(binary: str, folder: Path) -> int:
    passed = failed = 0
    for expected, args in RUNS:
        values = evaluate(binary, folder, args)
        for name, query, want, *_ in map(str.split, (folder / expected).read_text(encoding="utf-8").splitlines()):
            if not OURS.fullmatch(name):
                continue
            if abs(values[name, query] - float(want)) <= 0.00005001:  # it prints four decimals
                passed += 1
            else:
                failed += 1
                print(f"FAIL {expected}: {name} of {query} is {values[name, query]}, want {want}")
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
