"""The cases of cases/, with each file read into arrays first."""

import argparse
import csv
import json
import runpy

import numpy as np
import pytest

import assay
from support import ROOT

check_json = runpy.run_path(str(ROOT / "cases/run.py"))["check_json"]


def cases_in(*names):
    files = [ROOT / "cases" / name for name in names]
    return [(file.parent, json.loads(line)) for file in files for line in file.read_text().splitlines()]


CASES = cases_in("conformance/cases.jsonl", "reported/cases.jsonl", "reported/downsampling.jsonl")
MEANINGS = cases_in("reported/meanings.jsonl")


def parse(args):
    parser = argparse.ArgumentParser(argument_default=argparse.SUPPRESS, allow_abbrev=False)
    parser.add_argument("files", nargs="+")
    parser.add_argument("-m", dest="metrics", action="append")
    parser.add_argument("--pred", action="append")
    for name in ("label", "group", "weight", "shows", "where", "by", "positive", "missing", "like", "config", "phase", "memory"):
        parser.add_argument(f"--{name}")
    for name in ("classes", "pred-is", "event", "ignore-label", "qrels", "doc", "key", "pred-file"):
        parser.add_argument(f"--{name}")
    for name in ("logits", "ci", "drop-self", "no-header"):
        parser.add_argument(f"--{name}", action="store_true")
    parser.add_argument("--require", action="append")
    for name, kind in (("step-rows", int), ("window", int), ("threads", int), ("negative-rate", float)):
        parser.add_argument(f"--{name}", type=kind)
    return vars(parser.parse_intermixed_args(args))


def array(cells):
    """Numbers where all cells spell them plainly, and else text."""
    for kind in (int, float):
        try:
            values = [kind(cell) for cell in cells]
        except ValueError:
            continue
        plain = kind is float or all(str(v) == cell and abs(v) < 2**63 for v, cell in zip(values, cells, strict=True))
        return np.array(values) if plain else cells
    return [cell or None for cell in cells]


def read(paths):
    tables = [list(csv.reader(path.read_text().splitlines())) if path.exists() else [] for path in paths]
    if not all(tables) or any(sorted(t[0]) != sorted(tables[0][0]) or len({len(row) for row in t}) > 1 for t in tables):
        pytest.skip("the files are not one table")
    return {name: array([row[t[0].index(name)] for t in tables for row in t[1:]]) for name in tables[0][0]}


@pytest.mark.parametrize(("folder", "case"), CASES, ids=[case["id"] for _, case in CASES])
def test_case(folder, case, monkeypatch):
    monkeypatch.chdir(folder)
    keywords = parse(case["args"])
    check_case(case, read([folder / name for name in keywords.pop("files")]), keywords)


@pytest.mark.parametrize("as_arrays", [False, True])
@pytest.mark.parametrize(("folder", "case"), MEANINGS, ids=[case["id"] for _, case in MEANINGS])
def test_meaning(folder, case, as_arrays, monkeypatch):
    monkeypatch.chdir(folder)
    keywords = parse(case["args"])
    files = keywords.pop("files")
    one_table = len(files) == 1 and files[0].endswith(".csv") and "pred_file" not in keywords
    check_case(case, read([folder / files[0]]) if as_arrays and one_table and "*" not in files[0] else files, keywords)


def check_case(case, data, keywords):
    if "want_error" in case:  # Its words are about files and lines.
        with pytest.raises(assay.Error):
            assay.evaluate(data, **keywords)
    elif "want_lines" in case:
        assert [line.rstrip() for line in assay.evaluate(data, **keywords).format("paddle").splitlines()] == case["want_lines"]
    else:
        assert not list(check_json(case, assay.evaluate(data, **keywords).to_dict()))
