#!/usr/bin/env python3
"""Check an assay binary against the cases. README.md describes a case."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

AREAS = ["sums", "histogram", "exact", "group", "classification", "window", "monitor", "errors"]
HERE = Path(__file__).resolve().parent
DEFAULT_FILES = [
    HERE / "conformance/cases.jsonl",
    HERE / "conformance/trainers.jsonl",
    HERE / "conformance/retrieval.jsonl",
    HERE / "reported/cases.jsonl",
    HERE / "reported/downsampling.jsonl",
    HERE / "reported/meanings.jsonl",
]
TIMEOUT_S = 120
Json = dict[str, Any]


def close(got: Any, want: float | None, tol: float) -> bool:
    if want is None:
        return got is None
    return type(got) in (int, float) and abs(got - want) <= tol * max(1.0, abs(want))


def matches(got: Json, want: Json) -> bool:
    # Nobody types a monitor's specs, so there only the part before the options counts.
    metric = got["metric"].split(":")[0] if "name" in want else got["metric"]
    keys = [key for key in ("name", "step", "model", "slice") if key in want]
    return metric == want["metric"] and all(got.get(key) == want[key] for key in keys)


def check_json(case: Json, out: Json) -> Iterator[str]:
    results = out["results"]
    if len(results) != len(case["want"]):
        yield f"{len(results)} results, want {len(case['want'])}"
    if "want_rows" in case and out["rows"] != case["want_rows"]:
        yield f"rows is {out['rows']}, want {case['want_rows']}"
    if case.get("want_notice") and not out["notices"]:
        yield "no notice"
    latest: dict[str, int] = {}
    for want in case["want"]:
        series = "".join(f" {key}={want[key]}" for key in ("name", "step", "model", "slice") if key in want)
        what = want["metric"] + series
        found = [i for i, got in enumerate(results) if matches(got, want)]
        if len(found) != 1:
            yield f"{what}: found {len(found)} times"
            continue
        if found[0] < latest.get(series, 0):
            yield f"{what}: not in the order asked"
        latest[series] = found[0]
        got = results[found[0]]
        if not close(got["value"], want["value"], want["tol"]):
            yield f"{what}: got {got['value']}, want {want['value']} (tol {want['tol']})"
        elif want["value"] is None and not got.get("reason"):
            yield f"{what}: null without a reason"
        for key, value in want.get("details", {}).items():
            detail = (got.get("details") or {}).get(key, "nothing")
            if not close(detail, value, want["tol"]):
                yield f"{what}: details.{key}: got {detail}, want {value}"


def check(case: Json, command: list[str], folder: Path) -> Iterator[str]:
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace", timeout=TIMEOUT_S
    )
    stderr = done.stderr.strip()
    if done.returncode < 0 or "[running]:" in stderr or "Traceback (most" in stderr:
        yield f"crashed: {stderr[:400]}"
    elif "want_error" in case:
        if done.returncode == 0 or not stderr:
            yield f"exit status {done.returncode}, want a failure with a message"
            return
        for fact in case["want_error"]:
            if not any(text in stderr for text in ([fact] if isinstance(fact, str) else fact)):
                yield f"stderr lacks {fact!r}: {stderr[:400]}"
    elif done.returncode != 0:
        yield f"exit status {done.returncode}: {stderr[:400]}"
    elif "want_lines" in case:
        lines = [line.rstrip() for line in done.stdout.splitlines()]
        if lines != case["want_lines"]:
            yield f"got {lines}, want {case['want_lines']}"
    else:
        yield from check_json(case, json.loads(done.stdout))


def passes(case: Json, binary: str, folder: Path) -> bool:
    """Run one case, and print what is wrong with its result."""
    command = [binary, "eval", *case["args"], "--format", "paddle" if "want_lines" in case else "json"]
    try:
        problems = list(check(case, command, folder))
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError, TypeError, AttributeError) as error:
        problems = [f"no usable output: {error!r}"]
    if problems:
        repeat = f"(cd {shlex.quote(str(folder))} && {shlex.join(command)})"
        print(f"FAIL {case['id']} [{case['oracle']}]", *problems[:8], repeat, sep="\n  ", flush=True)
    return not problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--area", action="append", choices=AREAS, help="run only this area (repeatable)")
    parser.add_argument("--cases", type=Path, action="append", help="a file of cases to run in place of the default (repeatable)")
    args = parser.parse_args()
    binary = os.path.abspath(shutil.which(args.binary) or args.binary)
    passed = failed = 0
    for file in args.cases or DEFAULT_FILES:
        for case in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            if args.area and case["area"] not in args.area:
                continue
            if passes(case, binary, file.resolve().parent):
                passed += 1
            else:
                failed += 1
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
