import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import assay
import reports
from support import ROOT, command

LAUNCH = ROOT / "examples/launch.csv"
FRAME = pd.read_csv(LAUNCH)
COLUMNS = ["country", "device", "price"]
HARMED = "country == 'DE' and device == 'phone'"


def test_a_frame_and_each_kind_of_file_find_the_same(tmp_path):
    options = {"pred": ["old", "new"], "find": COLUMNS, "where": "price > 5", "weight": "price"}
    want = assay.compare(FRAME, "logloss", **options).findings
    assert [(f.segment, f.where) for f in want] == [(HARMED, f"(price > 5) and {HARMED}")]
    FRAME.to_parquet(tmp_path / "a.parquet")
    for rows in (LAUNCH, tmp_path / "a.parquet", pl.read_csv(LAUNCH)):
        (got,) = assay.compare(rows, "logloss", memory="64MiB", **options).findings
        assert (got.where, got.rows) == (want[0].where, want[0].rows)
        assert (got.delta, got.p_value) == pytest.approx((want[0].delta, want[0].p_value))


def test_where_is_a_filter_for_the_findings_rows():
    flags = ["--pred", "old", "--pred", "new", "-m", "logloss", "--format", "json"]
    (found,) = json.loads(command("compare", LAUNCH, *flags, "--find", ",".join(COLUMNS)))["findings"]
    old, new = json.loads(command("eval", LAUNCH, *flags, "--where", found["where"]))["results"]
    assert (found["rows"], found["baseline_value"], found["value"]) == pytest.approx((new["rows"], old["value"], new["value"]))
    rest = FRAME.query(f"not ({HARMED})")
    assert found["delta_outside"] == pytest.approx(assay.logloss(rest.label, rest.new) - assay.logloss(rest.label, rest.old))


def test_against_the_rest():
    report = assay.evaluate(FRAME, "auc", pred="new", find=COLUMNS)
    assert [(f.where, f.against, f.delta_outside) for f in report.findings] == [(HARMED, "rest", None)]
    assert assay.evaluate(FRAME, "auc", pred="old", find=COLUMNS).findings == []


@pytest.mark.parametrize("as_files", [False, True])
def test_against_a_baseline(tmp_path, as_files):
    now, before = pd.DataFrame(reports.log(seed=1)), pd.DataFrame(reports.log(seed=2))
    before["new"] = np.where(before.site == 7, before.truth, before.new)
    if as_files:
        now.to_parquet(tmp_path / "now.parquet")
        before.to_parquet(tmp_path / "before.parquet")
        now, before = tmp_path / "now.parquet", tmp_path / "before.parquet"
    report = assay.compare(now, "auc", pred="new", baseline=before, find=["site", "device"])
    assert [(f.where, f.against, f.verdict) for f in report.findings] == [("site == 7", "baseline", "worse")]


def test_a_column_that_is_not_there(tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    for rows in (FRAME, tmp_path / "a.parquet"):
        with pytest.raises(assay.Error, match='did you mean "country"'):
            assay.evaluate(rows, "auc", pred="new", find="contry")
