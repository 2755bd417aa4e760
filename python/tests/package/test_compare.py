import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import calibration, metrics

import assay
from support import ROOT, clicks, command

CLICKS = ROOT / "examples/clicks.csv"
FRAME = pd.read_csv(CLICKS)


@pytest.mark.parametrize("group", [None, "user"])
def test_it_is_the_commands_comparison(group):
    flags = ["-m", "auc,ne", "--pred", "pred", "--pred", "pred_b", "--by", "country", "--seed", "7", "--format", "json"]
    want = json.loads(command("compare", CLICKS, *flags, *(["--group", group] if group else [])))
    report = assay.compare(FRAME, "auc,ne", pred=["pred", "pred_b"], group=group, by=["country"], seed=7, threads=1)
    assert report.to_dict() == want
    assert report.to_pandas().delta[1] == report["auc", "pred_b"] - report["auc", "pred"]


def test_gates_and_intervals():
    report = assay.evaluate(FRAME, "auc", ci=True, by="country", require=["ci_low(auc)>=0.69", "mae<1"])
    assert len(report.failures) == 1 and "country=DE" in report.failures[0] and report["mae"] < 1
    assert assay.evaluate(FRAME, require="auc>=0.7").failures == []


def test_groups_get_the_paired_t_test():
    models = ["pred", "pred_b"]
    values = assay.Evaluator("ndcg@5").add(FRAME, pred=models, group="user").per_group()
    want = stats.ttest_rel(values["ndcg@5", "pred_b"], values["ndcg@5", "pred"])
    got = assay.compare(FRAME, "ndcg@5", pred=models, group="user").results[1].details
    assert (got["p_value"], got["delta_ci_low"], got["delta_ci_high"]) == pytest.approx(
        (want.pvalue, *want.confidence_interval())
    )


def test_curves_match_sklearns():
    rows = clicks()
    fpr, tpr, threshold = metrics.roc_curve(rows["label"], rows["pred"], sample_weight=rows["weight"], drop_intermediate=False)
    got = assay.curve("roc", rows, weight="weight", error=0)
    np.testing.assert_allclose([got["fpr"], got["tpr"], got["threshold"]], [fpr, tpr, threshold], atol=1e-12)
    pred = np.random.default_rng(0).random(3000) ** 8
    actual, predicted = calibration.calibration_curve(rows["label"], pred, n_bins=15, strategy="quantile")
    got = assay.curve("calibration", label=rows["label"], pred=pred, bins=15)
    np.testing.assert_allclose([got["actual"][::-1], got["predicted"][::-1]], [actual, predicted], atol=1e-12)
    assert list(pd.DataFrame(assay.curve("lift", FRAME, by="country")).slice.unique()[:2]) == ["", "country=BR"]
    with pytest.raises(assay.Error, match="both classes"):
        assay.curve("pr", label=[1], pred=[1])


def test_the_page_is_the_commands():
    report = assay.compare(FRAME, "auc", pred=["pred", "pred_b"], by="country", charts=True)
    assert report.format("html") == command(
        "compare", CLICKS, "-m", "auc", "--pred", "pred", "--pred", "pred_b", "--by", "country", "--format", "html"
    )


def test_the_page_stays_small():
    rng, n = np.random.default_rng(0), 60_000
    data = {"label": rng.integers(0, 2, n), "site": [f"<{i % 3000}>" + "&" * 300 for i in range(n)]}
    models = {f"model {i}": rng.random(n) for i in range(8)}
    for options in ({"by": "site"}, {"step_rows": 20, "window": 3}):
        page = assay.evaluate(data, "auc,mae,ks,f1", pred=models, charts=True, **options).format("html")
        assert 300_000 < len(page.encode()) < 2_000_000
