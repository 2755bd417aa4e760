"""Hold --format trec_eval to trec_eval's own expected output, overall and per query: trec_eval.py BINARY FOLDER."""

import subprocess
import sys
from pathlib import Path

OTHERS = "map_cut,ndcg,ndcg_cut,recall,success,infAP,11pt_avg,set_P,set_recall,set_F"
ALL = f"-m official,{OTHERS}"
RUNS = [
    ("out.test", "results.test --qrels qrels.test"),
    ("out.test", "results.test --qrels qrels.test.with-comments"),
    ("out.test.a", f"results.test --qrels qrels.test {ALL}"),
    ("out.test.aq", f"results.test --qrels qrels.test -q {ALL}"),
    ("out.test.aqc", f"results.trunc --qrels qrels.test -q --missing-queries zero {ALL}"),
    ("out.test.aql", f"results.test --qrels qrels.rel_level -q --relevant-from 2 {ALL}"),
]
# The files are of trec_eval 10, which rounds a level of recall otherwise than the version 9 that --like follows.
ROUNDED = ("iprec_at_recall", "11pt_avg")
LEVELS = [f"iprec_at_recall_{tenth / 10:.2f}" for tenth in range(11)]
NEAREST = ",".join(f"{name}:rounding=nearest" for name in [*LEVELS, "11pt_avg"])


def printed(binary: str, folder: Path, args: list[str]) -> list[str]:
    command = [binary, "eval", *args, "--format=trec_eval"]
    return subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL, text=True).splitlines()


def key_of(line: str) -> list[str]:
    return line.split()[:2]


def faults_of(binary: str, folder: Path, expected: str, args: str) -> tuple[int, list[str]]:
    """Return how many lines were checked, and those that are wrong. Of measures that assay has, none may be missing."""
    theirs = (folder / expected).read_text(encoding="utf-8").splitlines()
    ours = printed(binary, folder, args.split())
    if "-m" not in args and list(map(key_of, ours)) != list(map(key_of, theirs)):
        return 1, ["the default lines differ, or their order"]
    ours = [line for line in ours if not line.startswith(ROUNDED)]
    for line in printed(binary, folder, [*args.partition("-m ")[0].split(), "-m", NEAREST]):
        name, rest = line.split("\t", 1)
        ours.append(f"{name.partition(':')[0]:22}\t{rest}")
    measures = {key_of(line)[0] for line in ours}
    wanted = [line for line in theirs if key_of(line)[0] in measures]
    return len(wanted), [line for line in wanted if line not in ours]


def main(binary: str, folder: Path) -> int:
    passed = failed = 0
    for expected, args in RUNS:
        checked, faults = faults_of(binary, folder, expected, args)
        passed += checked - len(faults)
        failed += len(faults)
        for fault in faults:
            print(f"FAIL {expected}: {fault}")
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
