import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import assay
from feed import FEED, TASKS


def alone(task, data=FEED, function=assay.evaluate, **options):
    own = {key: value for key, value in task.items() if key != "name"}
    return function(data, **own, **options)


def figures(results):
    return [
        (r.metric, r.model, r.slice, r.rows, pytest.approx(r.value, abs=1e-12), pytest.approx(r.details, abs=1e-9))
        for r in results
    ]


def assert_each_as_alone(report, *args, **options):
    for task in TASKS:
        own = [result for result in report.results if result.name == task["name"]]
        assert [(r.metric, r.model, r.slice, r.rows, r.value, r.details) for r in own] == figures(
            alone(task, *args, **options).results
        )


def test_each_task_is_as_if_alone():
    report = assay.evaluate(FEED, tasks=TASKS, by="device", group="user")
    assert_each_as_alone(report, by="device", group="user")
    assert report.rows == len(FEED)
    assert (
        report["auc", "purchase", "new"]
        == report.result("auc", "new", task="purchase").value
        == dict(report)["auc", "purchase", "new"]
    )


def test_comparing():
    gates = ["click:verdict(auc)==better", "verdict(watch:xauc)!=worse", "click:auc>0.72"]
    report = assay.compare(FEED, tasks=TASKS, group="user", require=gates, charts=True)
    assert_each_as_alone(report, FEED, assay.compare, group="user", method="blocks")
    assert report.failures == ["verdict(watch:xauc)!=worse: it is worse for new of watch"]
    page = report.format("html")
    assert "better than old on click: auc, click: logloss, and worse than old on watch: xauc" in page and "purchase: ROC" in page


def test_against_a_baseline():
    now, before = FEED[:700], FEED[700:]
    report = assay.compare(now, tasks=TASKS, baseline=before)
    want = alone(TASKS[1], now, assay.compare, baseline=before).result("auc", "new")
    assert report.result("auc", "new", task="purchase").details == want.details


def test_batches_merge_pickle_and_save(tmp_path):
    parts = [
        assay.Evaluator(tasks=TASKS, by="device").add(part)
        for part in (FEED[:400], FEED[400:400], pa.table(FEED[400:]).to_reader(100))
    ]
    parts[0].save(tmp_path / "first")
    total = assay.Evaluator.load(tmp_path / "first").merge(pickle.loads(pickle.dumps(parts[1]))).merge(parts[2])
    assert_each_as_alone(total.report(), by="device")
    total.reset()
    assert_each_as_alone(total.add(FEED[:50]).report(), FEED[:50], by="device")


def test_a_window():
    evaluator = assay.Evaluator(tasks=TASKS, window=2)
    for start in range(0, 900, 300):
        evaluator.add(FEED[start : start + 300])
    assert_each_as_alone(evaluator.report(), FEED[300:900])


def test_a_refused_batch_reaches_no_task():
    evaluator = assay.Evaluator(tasks=TASKS).add(FEED[:100])
    with pytest.raises(assay.InputError, match='index 0: column "watch": in task "watch", label -5'):
        evaluator.add(FEED.assign(watch=-5))
    assert_each_as_alone(evaluator.report(), FEED[:100])


def test_lists_arrays_and_meanings(tmp_path):
    scores = np.array([[2.0, 0, 1], [0, 3, 1], [1, 0, 0], [0, 1, 2]])
    data = {"topic": ["a", "b", "c", "c"], "p": scores, "liked": ["yes", "no", None, "no"], "q": [0.9, 0.2, 0.5, 0.95]}
    tasks = [
        {
            "name": "topic",
            "label": "topic",
            "pred": "p",
            "classes": ["a", "b", "c"],
            "logits": True,
            "metrics": "accuracy,accuracy@2",
        },
        {"name": "like", "label": "liked", "pred": "q", "positive": "yes", "missing": "skip", "metrics": ["auc"]},
    ]
    want = {("accuracy", "topic"): 0.75, ("accuracy@2", "topic"): 0.75, ("auc", "like"): 0.5}
    pq.write_table(pa.table(data | {"p": scores.tolist()}), tmp_path / "rows.parquet")
    for rows in (data, tmp_path / "rows.parquet", pd.DataFrame(data | {"p": list(scores)})):
        assert dict(assay.evaluate(rows, tasks=tasks)) == want
    assert dict(assay.Evaluator(tasks=tasks).merge(assay.Evaluator(tasks=tasks).add(data)).report()) == want
    arrays = [task | {"label": data[task["label"]], "pred": data[task["pred"]]} for task in tasks]
    arrays = [task | {"label": np.array(task["label"], object)} for task in arrays]
    assert dict(assay.evaluate(tasks=arrays)) == want


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"lable": "x"}, {}, 'task "click": there is no key "lable"; did you mean "label"'),
        ({"metrics": ["acu"]}, {}, 'task "click": metric "acu"'),
        ({"pred": "clik_new"}, {}, 'no column "clik_new"; did you mean "click_new"'),
        ({}, {"metrics": "auc"}, "does not go with"),
        ({}, {"label": "click"}, "each task names its own label"),
        ({}, {"find": "device"}, "does not go with"),
    ],
)
def test_refusals(change, options, message):
    with pytest.raises(assay.Error, match=message):
        assay.evaluate(FEED, tasks=[TASKS[0] | change], **options)
