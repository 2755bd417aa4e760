"""Labels from a table of clicks, and steps by the clock, against pandas and scikit-learn."""

import json
import pickle
from datetime import UTC, datetime, timedelta

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

import assay
from support import ROOT, command

LOGS = ROOT / "examples/logs"


def read(table):
    return pd.concat(
        [pd.read_csv(path, parse_dates=["ts"]) for path in sorted((LOGS / table).glob("*/*.csv"))], ignore_index=True
    )


SHOWN, CLICKS = read("shown"), read("clicks")
LABELLED = SHOWN.assign(label=SHOWN.id.isin(CLICKS.id))


def labelled_within(length):
    pairs = SHOWN.merge(CLICKS, on="id", suffixes=("", "_click"))
    in_time = pairs.id[pairs.ts_click - pairs.ts <= length]
    return SHOWN.assign(label=SHOWN.id.isin(in_time))[SHOWN.ts + length <= CLICKS.ts.max()]


def auc_of(rows):
    return pytest.approx(roc_auc_score(rows.label, rows.pred), abs=1e-12)


FORMS = {
    "path": lambda frame: LOGS / ("shown" if frame is SHOWN else "clicks"),
    "pandas": lambda frame: frame,
    "zoned": lambda frame: frame.assign(ts=frame.ts.dt.tz_localize("UTC").dt.tz_convert("Asia/Kolkata")),
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.Table.from_pandas,
    "stream": lambda frame: pa.Table.from_pandas(frame).to_reader(100),
    "dict": lambda frame: {name: frame[name].to_numpy() for name in frame},
}


@pytest.mark.parametrize("shown", FORMS)
@pytest.mark.parametrize("clicks", FORMS)
def test_positives_in_any_form(shown, clicks):
    length = timedelta(minutes=10)
    report = assay.evaluate(FORMS[shown](SHOWN), "auc", positives=FORMS[clicks](CLICKS), key="id", time="ts", within=length)
    want = labelled_within(length)
    assert (report["auc"], report.rows) == (auc_of(want), len(want))
    assert any(f"left out {len(SHOWN) - len(want)} of {len(SHOWN)} rows as too recent" in notice for notice in report.notices)


def test_positives_with_other_arguments():
    assert assay.evaluate(SHOWN, "auc", positives=CLICKS, key="id")["auc"] == auc_of(LABELLED)
    assert assay.evaluate(SHOWN[["id"]], "auc", pred=SHOWN.pred, positives=CLICKS, key="id")["auc"] == auc_of(LABELLED)
    clicked = LABELLED[LABELLED.label]
    assert assay.evaluate(SHOWN, "auc", positives=clicked, key=["user", "ts"])["auc"] == auc_of(LABELLED)
    closed = assay.evaluate(
        SHOWN, "auc", positives=CLICKS, key="id", time="ts", within="7d", as_of=datetime(2026, 4, 1, tzinfo=UTC)
    )
    assert closed["auc"] == auc_of(LABELLED)
    sliced = assay.evaluate(SHOWN, "auc,gauc", positives=CLICKS, key="id", group="user", by="country", ci=True)
    assert sliced.results == assay.evaluate(LABELLED, "auc,gauc", group="user", by="country", ci=True).results
    with pytest.warns(assay.NoticeWarning, match="count once"):
        roc = assay.curve("roc", SHOWN, positives=CLICKS, key="id")
    assert roc["tpr"].tolist() == assay.curve("roc", LABELLED)["tpr"].tolist()


def test_positives_label_a_baseline_too():
    old, new = (SHOWN.ts.dt.day == day for day in (1, 2))
    want = assay.compare(LABELLED[new], "auc", group="user", baseline=LABELLED[old])
    assert assay.compare(SHOWN[new], "auc", group="user", baseline=SHOWN[old], positives=CLICKS, key="id").results == want.results


def test_a_click_without_its_key():
    with pytest.raises(assay.InputError, match='missing="skip"'):
        assay.evaluate(SHOWN, "auc", positives={"id": ["r1", None]}, key="id")
    with pytest.raises(assay.Error, match=r'no column "id".*request'):
        assay.evaluate(SHOWN, "auc", positives={"request": ["r1"]}, key="id")


@pytest.mark.parametrize("form", sorted(FORMS.keys() - {"path"}))
def test_steps_by_the_clock(form):
    rows = LABELLED[LABELLED.ts.dt.hour < 18].sample(frac=1, random_state=0)
    report = assay.evaluate(FORMS[form](rows), "auc", time="ts", step=timedelta(hours=6), window=2)
    assert [result.empty for result in report.results] == [False, False, False, True] * 2 + [False] * 3
    for result in report.results:
        start, end = (pd.Timestamp(bound).tz_convert(None) for bound in (result.start, result.end))
        assert result.value == auc_of(rows[(rows.ts >= start) & (rows.ts < end)])
    assert report["auc"] == report.flat()["auc"] == report.results[-1].value
    assert report.to_pandas().end.iloc[-1] == "2026-03-03T18:00:00Z"


def test_python_gives_the_report_of_the_command():
    flags = ["--positives", LOGS / "clicks", "--key=id", "--time=ts", "--within=1h", "--step=12h", "--window=2", "-m", "auc"]
    report = assay.evaluate(
        LOGS / "shown", "auc", positives=LOGS / "clicks", key="id", time="ts", within="1h", step="12h", window=2
    )
    assert report.to_dict() == json.loads(command("eval", LOGS / "shown", *flags, "--format=json"))
    for name in ("table", "csv", "markdown"):
        assert report.format(name).strip() == command("eval", LOGS / "shown", *flags, f"--format={name}").strip()


def test_evaluators_merge_by_time(tmp_path):
    days = [assay.Evaluator("auc", time="ts", step="1d", window=1).add(rows) for _, rows in LABELLED.groupby(LABELLED.ts.dt.day)]
    total = pickle.loads(pickle.dumps(days[2])).merge(days[0]).merge(days[1])
    assert total.report().results == assay.evaluate(LABELLED, "auc", time="ts", step="1d", window=1).results
    total.save(tmp_path / "all.assay")
    assert assay.Evaluator.load(tmp_path / "all.assay", window=2).report()["auc"] == auc_of(LABELLED[LABELLED.ts.dt.day > 1])


@pytest.mark.parametrize("form", ["path", "pandas", "stream"])
@pytest.mark.parametrize("reduced", [False, True])
def test_an_evaluator_takes_positives(form, reduced):
    ev = assay.Evaluator("auc", time="ts", step="1d")
    if reduced:
        ev.all_reduce()
    with pytest.warns(assay.NoticeWarning) as notices:
        ev.add(FORMS[form](SHOWN), positives=FORMS[form](CLICKS), key="id", within="1h")
    assert any("too recent" in str(notice.message) for notice in notices)
    with pytest.raises(assay.Error, match="key"):
        ev.add(SHOWN, positives=CLICKS)
    assert ev.report()["auc"] == auc_of(labelled_within(timedelta(hours=1)))


def test_tasks_take_positives():
    ev = assay.Evaluator(tasks=[{"name": "click", "label": "label", "pred": "pred", "metrics": ["auc"]}])
    ev.add(SHOWN, positives=CLICKS.drop_duplicates("id"), key="id")
    assert ev.report()["auc", "click"] == auc_of(LABELLED)


def test_a_page_draws_the_curves_of_all_steps():
    want = assay.evaluate(LABELLED, "auc", charts=True).to_dict()["curves"]
    daily = {"time": "ts", "step": "1d", "window": 1}
    assert assay.evaluate(LABELLED, "auc", charts=True, **daily).to_dict()["curves"] == want
    assert assay.Evaluator("auc", **daily).add(LABELLED).report(charts=True).to_dict()["curves"] == want


def test_a_curve_is_of_one_window(tmp_path):
    assay.Evaluator("auc", time="ts", step="1d", window=1).add(LABELLED).save(tmp_path / "days.assay")
    want = assay.curve("roc", LABELLED[LABELLED.ts.dt.day == 3])
    assert assay.curve("roc", tmp_path / "days.assay")["tpr"].tolist() == want["tpr"].tolist()
    with pytest.raises(assay.Error, match="a curve has no steps"):
        assay.curve("roc", LABELLED, time="ts", step="1d")


def test_no_positives_are_as_none_given():
    ev = assay.Evaluator("auc", window=1).add(pa.Table.from_pandas(LABELLED), positives=None)
    assert ev.report()["auc"] == auc_of(LABELLED)
