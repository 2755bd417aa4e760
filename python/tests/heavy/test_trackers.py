"""Flat names in MLflow, and gauges in Prometheus's parser."""

import json
import math

import numpy as np
import pytest
from mlflow import MlflowClient
from mlflow.entities import Metric
from prometheus_client.parser import text_string_to_metric_families

import assay
from support import ROOT, clicks, command

SITES = ["a/b", "a_b", "a b", "../x", 'q"\\\n}', "São", "x" * 300, "x" * 301, "a,site=b", "ci_low", ""]
ROWS = clicks() | {"site": np.resize(SITES, 3000), "other": clicks(seed=1)["pred"]}
REPORT = assay.compare(ROWS, ["auc", "auc:bins=10", "ndcg@3"], pred={"..": "pred", "n/w": "other"}, group="user", by="site")


def test_mlflow_keeps_every_number(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    pairs = json.loads(REPORT.format("flat"), object_pairs_hook=list)
    assert len(pairs) == len(REPORT.flat())
    assert {result.value for result in REPORT.results} <= set(REPORT.flat().values())
    client = MlflowClient((tmp_path / "store").as_uri())
    run = client.create_run(client.create_experiment("daily")).info.run_id
    client.log_batch(run, [Metric(name, value, 0, 0) for name, value in REPORT.flat().items()])
    assert client.get_run(run).data.metrics == REPORT.flat()


def test_flat_names():
    report = assay.evaluate(metrics=["mae", "recall@1", "auc"], label=[1, 1], pred=[0.5, 1], group=[1, 1])
    assert report.flat() == {"mae": 0.25, "recall_1": 0.5}
    assert REPORT.flat()["auc.n_w.delta"] == REPORT.result("auc", "n/w").details["delta"]
    assert "ndcg_3.n_w.site_São.ci_low" in REPORT.flat()
    steps = assay.evaluate(metrics="mae", label=[1, 1], pred=[0.5, 0.75], step_rows=1, window=1)
    assert steps.flat() == {"mae": 0.25}


def samples_of(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def test_prometheus_parses_each_series_once():
    samples = samples_of(REPORT.format("prometheus"))
    assert len({(s.name, *sorted(s.labels.items())) for s in samples}) == len(samples)
    assert [s.value for s in samples if s.name == "assay_value"] == [result.value for result in REPORT.results]
    assert {"site=São", r'site="q\"\\\n}"', 'site="a,site=b"'} <= {s.labels.get("slice") for s in samples}
    (value, rows) = samples_of(assay.evaluate(metrics="auc", label=[1], pred=[1]).format("prometheus"))
    assert math.isnan(value.value) and value.labels == {"metric": "auc", "model": "pred"} and rows.value == 1


def test_one_pass_writes_several_files(tmp_path):
    outs = [f"--out={name}" for name in ("flat.json", "all.json", "page.html", "summary.md", "gauges.prom")]
    command("eval", ROOT / "examples/clicks.csv", "-m", "auc", "--format=flat", *outs, cwd=tmp_path)
    auc = json.loads((tmp_path / "flat.json").read_text())["auc"]
    assert json.loads((tmp_path / "all.json").read_text())["results"][0]["value"] == auc
    assert samples_of((tmp_path / "gauges.prom").read_text())[0].value == auc
    assert f"{auc:.6f}" in (tmp_path / "summary.md").read_text()
    assert "ROC" in (tmp_path / "page.html").read_text()
    with pytest.raises(AssertionError, match="written twice"):
        command("eval", ROOT / "examples/clicks.csv", "--out=a.json", "--out=./a.json", cwd=tmp_path)
