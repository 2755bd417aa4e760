import os
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pyspark
import pytest
from pyspark.sql import SparkSession

import assay
from feed import FEED, TASKS
from support import clicks, run_page

FRAME = pd.DataFrame(clicks(20_000)).assign(
    wide=np.random.default_rng(1).random(20_000), name=lambda f: "u" + f.user.astype(str), site=lambda f: f.user % 3
)
SPECS = ["auc", "aucpr", "ap", "ks", "logloss", "auc:bins=64", "f1", "gauc", "ndcg@3", "pnpair"]


@pytest.fixture(scope="module")
def spark():
    os.environ.update(SPARK_HOME=pyspark.__path__[0], PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    session = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", "false").getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="module")
def df(spark):
    return spark.createDataFrame(FRAME).cache()


def assert_same(got, want):
    got, want = got.to_dict(), want.to_dict()
    for result in want["results"]:
        if result["metric"] not in ("auc", "gauc", "ndcg@3"):
            result["value"] = pytest.approx(result["value"], abs=1e-12)
        result["details"] = pytest.approx(result["details"], abs=1e-12)
    assert got == want


@pytest.mark.parametrize("partitions", [1, 7, 200])
def test_the_report_is_that_of_one_process(df, partitions):
    keywords = {"pred": ["pred", "wide"], "group": "name", "by": "site", "where": "user > 2"}
    got = assay.spark.evaluate(df.repartition(partitions), SPECS, parts=partitions, **keywords)
    assert_same(got, assay.evaluate(FRAME, SPECS, ties="average", **keywords))


def test_comparisons_are_those_of_one_process(df):
    keywords = {"pred": ["pred", "wide"], "group": "name", "by": "site", "require": "verdict(auc)!=worse", "level": 0.9}
    got = assay.spark.compare(df.repartition(5), SPECS, parts=18, **keywords)
    want = assay.compare(FRAME, SPECS, ties="average", method="blocks", **keywords)
    assert str(got) == str(want) and got.failures == want.failures != []

    got = assay.spark.compare(df.where("user % 4 > 0"), "auc,gauc", group="user", baseline=df.where("user % 4 < 2"), parts=3)
    want = assay.compare(FRAME[FRAME.user % 4 > 0], "auc,gauc", group="user", baseline=FRAME[FRAME.user % 4 < 2])
    assert [result.details for result in got.results] == [pytest.approx(result.details) for result in want.results[:2]]

    rows = assay.spark.evaluate(df, "auc", ci=True, parts=2).results[0].details
    assert rows["ci_low"] == pytest.approx(assay.evaluate(FRAME, "auc", ci=True).results[0].details["ci_low"], abs=0.002)


def test_weights_whole_states_and_chosen_metrics(df):
    specs = ["ap", "ams@0.1", "cindex", "ctr"]
    assert_same(assay.spark.evaluate(df, specs, weight="weight"), assay.evaluate(FRAME, specs, weight="weight"))
    assert_same(assay.spark.evaluate(df), assay.evaluate(FRAME))


def test_lists_vectors_and_empty_partitions(spark):
    from pyspark.ml.linalg import Vectors

    rows = [(y, [1 - p, p], Vectors.dense(1 - p, p)) for y, p in [(0, 0.2), (1, 0.4), (0, 0.5)]]
    small = spark.createDataFrame(rows, ["label", "list", "probability"]).repartition(7)
    assert list(assay.spark.evaluate(small, "auc", pred=["list", "probability"], parts=3).values()) == [0.5, 0.5]
    assert assay.spark.evaluate(small.limit(0), "auc", pred="list")["auc"] is None


def test_refusals_reach_the_driver(df):
    with pytest.raises(assay.Error, match='did you mean "pred"'):
        assay.spark.evaluate(df, "auc", pred="prd")
    with pytest.raises(assay.InputError, match=r'^partition \d+, index \d+: column "site": label 2 is not'):
        assay.spark.evaluate(df, "auc", label="site", parts=1)


def test_a_killed_task_counts_once(df, tmp_path, monkeypatch):
    def dying(name):
        task, kill = getattr(assay.spark._Job, name), signal.SIGKILL

        def run(job, *args):
            for output in task(job, *args):
                yield output
                if pyspark.TaskContext.get().attemptNumber() == 0 and not (tmp_path / name).exists():
                    (tmp_path / name).touch()
                    os.kill(os.getpid(), kill)

        return run

    class Job(assay.spark._Job):
        scatter, gather = dying("scatter"), dying("gather")

    monkeypatch.setattr(assay.spark, "_Job", Job)
    got = assay.spark.evaluate(df.repartition(3), SPECS, group="user", parts=4)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["gather", "scatter"]
    assert_same(got, assay.evaluate(FRAME, SPECS, group="user", ties="average"))


def test_page(spark, tmp_path):
    run_page("docs/large-data.md", tmp_path)


def test_what_the_columns_mean(spark):
    frame = FRAME.assign(
        word=np.array(["no", "yes"])[FRAME.label],
        guess=np.array(["cat", "dog", "owl"])[FRAME.user % 3],
        p_yes=FRAME.pred,
        p_no=1 - FRAME.pred,
        gaps=FRAME.label.where(FRAME.user % 4 > 0),
    )
    df = spark.createDataFrame(frame).repartition(3).cache()
    for specs, keywords in [
        (["auc", "f1"], {"label": "word", "positive": "yes", "pred": "p_yes,p_no"}),
        (["auc"], {"pred": "wide,pred", "logits": True}),
        (["accuracy", "f1"], {"label": "word", "pred": "guess", "pred_is": "class", "by": "site"}),
        (["auc", "gauc"], {"pred": "p_no", "pred_is": "rank", "group": "name"}),
        (["cindex"], {"label": "user", "event": "label"}),
        (["auc"], {"label": "site", "ignore_label": 2}),
        (["ap:multi=ovr", "rmse"], {"label": "label,gaps", "pred": "pred,wide", "missing": "skip"}),
    ]:
        assert_same(
            assay.spark.evaluate(df, specs, parts=3, **keywords), assay.evaluate(frame, specs, ties="average", **keywords)
        )


def test_sparse_vectors_and_those_that_lost_their_type(spark):
    from pyspark.ml.linalg import Vectors

    rows = [(0, Vectors.sparse(2, [0], [1.0])), (1, Vectors.dense(0.6, 0.4)), (0, Vectors.dense(0.5, 0.5))]
    assert assay.spark.evaluate(spark.createDataFrame(rows, ["label", "p"]), "auc", pred="p", parts=2)["auc"] == 0.5
    structs = [(0, (0, 2, [0], [1.0])), (1, (1, None, None, [0.6, 0.4])), (0, (1, None, None, [0.5, 0.5]))]
    schema = "label int, p struct<type: tinyint, size: int, indices: array<int>, values: array<double>>"
    assert assay.spark.evaluate(spark.createDataFrame(structs, schema), "auc", pred="p", parts=2)["auc"] == 0.5


def test_tasks_are_those_of_one_process(spark):
    medians = {"name": "median", "label": "watch", "pred": TASKS[2]["pred"], "metrics": "median_ae,max_error,xauc:per=group"}
    keywords = {"tasks": [*TASKS, medians], "group": "user", "by": "device", "require": "watch:verdict(xauc)!=worse"}
    got = assay.spark.compare(spark.createDataFrame(FEED).repartition(5), parts=18, **keywords)
    want = assay.compare(FEED, **keywords)
    assert str(got) == str(want) and got.failures == want.failures != []


def test_items_are_counted_over_all_parts(df):
    specs = ["coverage@2:ties=input", "gini@2:ties=input", "popularity@2", "gm_map:ties=worst", "num_rel"]
    keywords = {"pred": "wide", "group": "name", "doc": "pred", "popularity": "weight"}
    got = assay.spark.evaluate(df.repartition(5), specs, parts=3, **keywords)
    want = assay.Evaluator(specs, doc="pred", popularity="weight").add(FRAME, pred="wide", group="name").report()
    assert dict(got) == pytest.approx(dict(want))


def test_shipped_as_a_zip(tmp_path):
    """Only --py-files brings a package of this name."""
    shutil.copytree(assay.__path__[0], tmp_path / "site/shipped", ignore=shutil.ignore_patterns("__pycache__"))
    archive = shutil.make_archive(str(tmp_path / "shipped"), "zip", tmp_path / "site")
    (tmp_path / "job.py").write_text(
        "import shipped, pyspark.sql as sql\n"
        "df = sql.SparkSession.builder.getOrCreate().createDataFrame([(0, 0.2), (1, 0.6), (0, 0.7)], 'label int, pred double')\n"
        "print('auc', shipped.spark.evaluate(df, 'auc', parts=2)['auc'])"
    )
    env = os.environ | {"SPARK_HOME": pyspark.__path__[0], "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    submit = [
        f"{pyspark.__path__[0]}/bin/spark-submit",
        "--master=local[2]",
        "--conf=spark.ui.enabled=false",
        "--py-files",
        archive,
    ]
    assert "auc 0.5" in subprocess.check_output([*submit, "job.py"], cwd=tmp_path, env=env, text=True)


@pytest.mark.parametrize("within", [None, "20m"])
def test_positives_and_the_clock(spark, within):
    rng = np.random.default_rng(2)
    shown = FRAME.drop(columns="label").assign(ts=pd.to_datetime(1_772_000_000 + 60 * rng.integers(0, 600, 20_000), unit="s"))
    clicked = shown.sample(3000, random_state=0).assign(ts=lambda f: f.ts + pd.to_timedelta(rng.integers(-5, 30, 3000), unit="m"))
    clicked = clicked[["name", "site", "ts"]].assign(site=lambda f: np.where(rng.random(3000) < 0.1, "x", f.site.astype(str)))
    keywords = {"key": ["name", "site"], "time": "ts", "within": within, "step": "3h", "window": 2, "group": "user", "by": "site"}
    keywords["as_of"] = within and shown.ts.max()
    got = assay.spark.evaluate(
        spark.createDataFrame(shown), "auc,gauc", positives=spark.createDataFrame(clicked), parts=3, **keywords
    )
    want = assay.evaluate(shown, "auc,gauc", positives=clicked, ties="average", **keywords)
    assert got.results == want.results and got.rows == want.rows
    counts = [re.findall(r"\d+ of \d+ \w+ \w+", "\n".join(report.notices)) for report in (got, want)]
    assert counts[0] == counts[1] and len(counts[0]) == (4 if within else 2)


def test_positives_by_one_column(spark):
    shown = FRAME.assign(id=np.arange(20_000))
    clicked = shown[shown.label == 1][["id"]]
    frames = [spark.createDataFrame(frame) for frame in (shown.drop(columns="label"), clicked)]
    keywords = {"key": "id", "pred": ["pred", "wide"]}
    got = assay.spark.evaluate(frames[0], "auc", positives=frames[1], parts=2, **keywords)
    assert_same(got, assay.evaluate(shown, "auc", pred=["pred", "wide"]))
    got = assay.spark.compare(frames[0], "auc", positives=frames[1], parts=2, **keywords)
    assert str(got) == str(assay.compare(shown, "auc", positives=clicked, method="blocks", **keywords))
