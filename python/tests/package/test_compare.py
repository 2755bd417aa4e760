import json
import pickle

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
    report = assay.compare(CLICKS, "auc", pred=["pred", "pred_b"], by="country", charts=True)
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


MODELS = {"pred": ["pred", "pred_b"], "group": "user"}
MONDAY, TUESDAY = FRAME[:900], FRAME[900:]


def test_an_evaluator_compares_as_one_pass_does(tmp_path):
    want = assay.compare(
        FRAME, "auc,logloss,gauc", **MODELS, by="country", method="blocks", level=0.9, require="verdict(auc)!=worse"
    )
    ev = assay.Evaluator("auc,logloss,gauc", ci=True, by="country").add(MONDAY, **MODELS)
    ev = pickle.loads(pickle.dumps(ev)).merge(assay.Evaluator("auc,logloss,gauc", ci=True, by="country").add(TUESDAY, **MODELS))
    got = ev.compare(level=0.9, require="verdict(auc)!=worse")
    assert str(got) == str(want) and got.failures == want.failures != [] and got.passed == []
    assert got.to_pandas().verdict[1] == "worse"
    assert "ci_low" in ev.report().results[0].details and "ci_low" not in ev.report(ci=False).results[0].details
    assert "Chart: ROC" in ev.report(charts=True).format("html")
    ev.save(tmp_path / "all.assay")
    assert str(assay.compare(tmp_path / "all.assay", level=0.9, require="verdict(auc)!=worse")) == str(want)
    np.testing.assert_array_equal(assay.curve("roc", tmp_path / "all.assay")["tpr"][:99], assay.curve("roc", FRAME)["tpr"][:99])
    with pytest.raises(assay.Error, match="ci=True"):
        assay.Evaluator("auc").add(FRAME, **MODELS).compare()


@pytest.mark.parametrize("specs", ["auc,gauc", "logloss", None])
def test_a_baseline_in_any_form(specs, tmp_path):
    MONDAY.to_parquet(tmp_path / "monday.parquet")
    want = assay.compare(TUESDAY, specs, group="user", baseline=tmp_path / "monday.parquet")
    assert want["ks_distance"] == pytest.approx(stats.ks_2samp(TUESDAY.pred, MONDAY.pred).statistic, abs=1e-12)
    assert want.results[0].details["baseline_value"] == assay.evaluate(MONDAY, specs, group="user").results[0].value
    live = assay.Evaluator(list(want), ci=True).add(MONDAY, group="user")
    arrays = {"label": TUESDAY.label, "pred": TUESDAY.pred, "group": TUESDAY.user}
    for got in (
        assay.compare(TUESDAY, specs, group="user", baseline=MONDAY),
        assay.compare(TUESDAY, specs, group="user", baseline=live),
        assay.compare(None, specs, **arrays, baseline=MONDAY.rename(columns={"user": "group"})),
        assay.Evaluator(list(want), ci=True).add(TUESDAY, group="user").compare(baseline=live),
    ):
        assert str(got).split("notice")[0] == str(want).split("notice")[0]


def test_two_arms_of_one_table():
    report = assay.compare(FRAME, "count", where="country == 'DE'", baseline=FRAME, baseline_where="country == 'BR'")
    assert report.results[0].details["delta"] == sum(FRAME.country == "DE") - sum(FRAME.country == "BR")


def test_a_key_gives_each_row_its_block():
    rows = FRAME.assign(id=np.arange(2000))
    in_order = assay.evaluate(rows, "auc", ci=True, method="blocks", key="id")
    assert str(assay.Evaluator("auc", ci=True, key="id").add(rows[::-1]).report()) == str(in_order)
    assert str(assay.evaluate(rows[::-1], "auc", ci=True, method="blocks")) != str(in_order)


def test_windows_and_monitors():
    ev = assay.Evaluator("auc", ci=True, window=1).add(MONDAY, **MODELS).add(TUESDAY, **MODELS)
    assert ev.compare().results[1].details == assay.compare(TUESDAY, "auc", **MODELS, method="blocks").results[1].details
    spec = {"name": "m", "method": "WuAucCalculator", "label": "label", "target": "pred", "uid": "user", "phase": "JOINING"}
    before, now = assay.Monitors([spec], ci=True).add(MONDAY), assay.Monitors([spec], ci=True).add(TUESDAY)
    want = assay.compare(TUESDAY, "uauc,wuauc", group="user", baseline=MONDAY)
    assert now.compare("m", before).results[1].details == want.results[1].details
    with pytest.raises(assay.Error, match=r"0\.95"):
        now.read_and_reset("m", level=95)
    assert now.read_and_reset("m").results[1].details["ci_low"] == want.results[1].details["ci_low"]
    assert now.read("m").rows == 0
