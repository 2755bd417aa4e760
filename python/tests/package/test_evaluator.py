import copy
import itertools
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn import metrics

import assay
from support import ROOT, SPECS, assert_close, clicks, command

ROWS = clicks()
CLICKS, MONITORS = ROOT / "examples/clicks.csv", ROOT / "examples/monitors.yaml"


def part(start, stop):
    return {name: column[start:stop] for name, column in ROWS.items()}


@pytest.mark.parametrize("seed", range(10))
def test_any_split_gives_the_value_of_one_pass(seed):
    rng = np.random.default_rng(seed)
    cuts, total = [0, *sorted(rng.integers(0, 3001, 5)), 3000], assay.Evaluator(SPECS)
    for start, stop in itertools.pairwise(cuts):
        own = assay.Evaluator(SPECS, memory="1KiB").add(part(start, stop), group="user", weight="weight")
        total.merge([own, pickle.loads(pickle.dumps(own)), copy.deepcopy(own)][rng.integers(3)]).merge(assay.Evaluator(SPECS))
    assert_close(total.report(), assay.evaluate(ROWS, SPECS, group="user", weight="weight"))


def test_threads_add_at_once():
    ev = assay.Evaluator(["auc", "gauc"])
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda i: ev.add(label=ROWS["label"][i::50], pred={"m": ROWS["pred"][i::50]}, group=ROWS["user"][i::50]),
                range(50),
            )
        )
    assert_close(ev.report(), assay.evaluate(ROWS, ["auc", "gauc"], group="user"))


def test_a_refused_batch_changes_nothing(tmp_path):
    ev = assay.Evaluator("auc")
    bad = pd.DataFrame({"label": [1] * 99_999 + [7], "pred": 0.5})
    bad.to_csv(tmp_path / "bad.csv", index=False)
    with pytest.raises(assay.InputError):
        ev.add(label=[7], pred=[[0.5, 0.5]])
    want = ev.add(ROWS).report().to_dict()
    for data in (bad, tmp_path / "bad.csv", pa.Table.from_pandas(bad).to_reader(1000), {"label": [1], "pred": [[0.5, 0.5]]}):
        with pytest.raises(assay.Error):
            ev.add(data)
    for other in (assay.Evaluator("ap"), assay.Monitors(MONITORS), ev):
        with pytest.raises(assay.Error, match="cannot merge"):
            ev.merge(other)
    assert ev.report().to_dict() == want


def test_states_pass_between_python_and_the_command(tmp_path):
    flags = ["-m", "auc,ndcg@10", "--group", "user", "--pred", "pred_b", "--where", "country != 'BR'"]
    command("eval", CLICKS, *flags, "--save", tmp_path / "a.assay")
    ev = assay.Evaluator("auc,ndcg@10", where="country != 'BR'").add(pd.read_csv(CLICKS), pred="pred_b", group="user")
    ev.save(tmp_path / "b.assay")
    want = json.loads(command("merge", tmp_path / "a.assay", tmp_path / "b.assay", "--format", "json"))
    loaded = assay.Evaluator.load(tmp_path / "a.assay")
    assert loaded.report("ks").rows == want["rows"] / 2
    assert loaded.add(CLICKS, pred="pred_b", group="user").report().to_dict() == want
    with pytest.raises(assay.Error, match=r"assay\.Evaluator\.load"):
        assay.Monitors.load(tmp_path / "a.assay")
    with pytest.raises(assay.Error, match=r"clicks\.csv"):
        assay.Evaluator.load(CLICKS)


def test_windows():
    ev, idle = assay.Evaluator("auc", window=2), assay.Evaluator("auc", window=2)
    ev.end_step()
    idle.end_step()
    for step in range(4):
        rows = part(100 * step, 100 * step + 100)
        ev.add(label=rows["label"], pred=np.c_[1 - rows["pred"], rows["pred"]])
        idle.end_step()
        assert ev.report()["auc"] == assay.evaluate(part(max(100 * step - 100, 0), 100 * step + 100), "auc")["auc"]
    assert idle.merge(ev).report().result("auc").step == 4
    assert idle.report()["auc"] == ev.report()["auc"] == assay.evaluate(part(0, 400), "auc", step_rows=100, window=2)["auc"]
    with pytest.raises(assay.Error, match="arrays or a table"):
        ev.add(CLICKS)


def test_reducing_again_counts_no_row_twice():
    theirs = pickle.loads(pickle.dumps(assay.Evaluator(SPECS).add(part(2000, 3000), group="user"))).__getstate__()["states"][0]
    ev = assay.Evaluator(SPECS).add(part(0, 500), group="user").all_reduce(lambda own: [own, theirs])
    ev.add(part(500, 1000), group="user").add(pa.table(part(1000, 1500)).to_reader(), group="user")
    ev = pickle.loads(pickle.dumps(ev)).merge(assay.Evaluator(SPECS).add(part(1500, 2000), group="user"))
    assert ev.report().rows == 3000
    assert_close(ev.all_reduce(lambda own: [own, theirs]).report(), assay.evaluate(ROWS, SPECS, group="user"))
    with pytest.raises(assay.Error, match=r"rank 1: .*Metrics is"):
        assay.Evaluator("auc").all_reduce(lambda own: [own, theirs])
    ev.reset()
    assert ev.all_reduce().report().rows == 0


def test_monitors(tmp_path):
    frame, monitors = pd.read_csv(CLICKS), assay.Monitors(MONITORS)
    assert (monitors.phase, monitors.names(), monitors.names("update")) == (
        "join",
        ["join_auc", "update_users"],
        ["update_users"],
    )
    monitors.add(frame[["label", "pred"]]).flip_phase()
    pickle.loads(pickle.dumps(monitors)).add(frame).save(tmp_path / "m.assay")
    monitors = assay.Monitors.load(tmp_path / "m.assay")
    want = command("eval", CLICKS, "--config", MONITORS, "--format", "paddle")
    assert "".join(monitors.read_and_reset(name).format("paddle") for name in monitors.names()) == want
    assert (
        assay.evaluate(frame, config=MONITORS).format("paddle")
        == command("merge", tmp_path / "m.assay", "--format", "paddle")
        == want
    )
    assert (monitors.phase, monitors.read("join_auc")["auc"]) == ("update", None)
    monitors.register(
        [
            {
                "name": "m",
                "method": "CmatchRankAucCalculator",
                "label": "y",
                "target": "p",
                "cmatch_var": "c",
                "cmatch_group": "222_0",
            }
        ]
    )
    assert monitors.add(frame.assign(y=1, p=0.5, c=[222, 2220] * 1000)).read("m")["count"] == 1000
    with pytest.raises(assay.Error, match="did you mean"):
        monitors.read("join_au")


def test_a_report_is_the_commands():
    report = assay.evaluate(pd.read_csv(CLICKS), group="user", by="country")
    for name in ("table", "csv", "markdown"):
        assert report.format(name) == command("eval", CLICKS, "--group", "user", "--by", "country", "--format", name)
    frame = report.to_pandas()
    assert frame.value.tolist() == [result.value for result in report.results]
    assert frame[frame.slice == ""].set_index("metric").value.to_dict() == dict(pickle.loads(pickle.dumps(report)))


def test_the_notebook_table_keeps_text_as_text():
    page = assay.evaluate({"label": [1], "pred": [1], "site": ["<b>$x$"]}, ["auc", "count"], by="site")._repr_html_()
    assert "&lt;b&gt;" in page and "<b>" not in page and "$x$" not in page and "undefined" in page


def test_per_group():
    ev = assay.Evaluator(["gauc", "mrr"]).add(label=[1, 0, 0], pred=[1, 2, 3], group=["b", "b", "a"])
    assert ev.per_group() == {"group": ["a", "b"], "gauc": [None, 0], "mrr": [0, 0.5]}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (assay.auc, metrics.roc_auc_score),
        (assay.ap, metrics.average_precision_score),
        (assay.logloss, metrics.log_loss),
        (assay.brier, metrics.brier_score_loss),
        (assay.mae, metrics.mean_absolute_error),
        (assay.rmse, metrics.root_mean_squared_error),
        (assay.r2, metrics.r2_score),
        (assay.accuracy, metrics.accuracy_score),
        (assay.precision, metrics.precision_score),
        (assay.recall, metrics.recall_score),
        (assay.f1, metrics.f1_score),
    ],
)
def test_functions_match_sklearn(ours, theirs):
    label, pred, weight = ROWS["label"], ROWS["pred"].astype(float), ROWS["weight"]
    given = pred >= 0.5 if ours in (assay.accuracy, assay.precision, assay.recall, assay.f1) else pred
    want = pytest.approx(theirs(label, given, sample_weight=weight), abs=1e-12)
    assert pickle.loads(pickle.dumps(ours))(label, pred, sample_weight=weight) == want


def test_functions_of_groups_and_options():
    label, pred, weight = ROWS["label"].reshape(100, 30) * 2, ROWS["pred"].reshape(100, 30), np.arange(100)
    want = metrics.ndcg_score(label, pred, k=5, sample_weight=weight)
    assert assay.ndcg(label, pred, k=5, sample_weight=weight, like="sklearn") == pytest.approx(want, abs=1e-12)
    assert assay.gauc([0, 1, 1, 0, 0], [1, 2, 1, 2, 3], ["a", "a", "b", "b", "b"]) == 0.4
    assert assay.mrr([0, 1, 1], [2, 1, 1], [1, 1, 2]) == 0.75
    assert assay.auc(["n", "y"], [0.1, 0.2], positive="y", bins=2) == 0.5
    assert assay.ks([0, 1], [1, 2]) == assay.aucpr([0, 1], [1, 2]) == assay.recall([0, 0], [0, 0], class_=0) == 1
    assert assay.auc([1, 1], [0.1, 0.2]) is None


def test_printers(tmp_path):
    frame = pd.DataFrame({"label": [0, 2, 1], "a": [0.5, 0.25, 0.0], "b": [0.25, 0.5, 1.0], "c": [1, 0, 2], "q": ["x", "x", "y"]})
    path = tmp_path / "f.parquet"
    frame.to_parquet(path)
    (tmp_path / "words").write_text("u\nv\nw\n")
    for got, args in [
        (assay.show.values(frame, "a,c", group="q"), "values --columns a,c --group q"),
        (assay.show.gradients(None, frame[["a", "b"]].to_numpy(), group=frame.q), "gradients --columns a,b --group q"),
        (assay.show.top(pred=frame[["a", "b", "c"]], k=2), "top --pred a,b,c -k 2"),
        (assay.show.frames(path, pred="b", group="q"), "frames --pred b --group q"),
        (assay.show.errors(frame, pred="a,b,c", wrong_only=True), "errors --pred a,b,c --wrong-only"),
        (
            assay.show.text(frame, "c", group="q", id="q", dictionary=["u", "v", "w"]),
            "text --columns c --group q --id q --dict words",
        ),
    ]:
        assert got and got == command("show", *args.split(), path, cwd=tmp_path)


def test_groups_that_only_start_out_adjacent(tmp_path):
    rows = clicks(100_000) | {"user": np.arange(100_000) // 50 % 1500}
    pd.DataFrame(rows).to_csv(tmp_path / "f.csv", index=False)
    want = assay.Evaluator(SPECS).add(rows, group="user").report()
    assert want.result("ndcg@3").details["groups"] == 1500
    for data in (rows, tmp_path / "f.csv"):
        assert_close(assay.evaluate(data, SPECS, group="user"), want)
