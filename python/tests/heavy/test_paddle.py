import pickle

import numpy as np
import paddle
import pytest

import assay
from support import clicks, finish, free_port, python, run_page


def test_model_evaluate_reports_once(monkeypatch):
    rows = clicks(200_000)
    model, reports, report = paddle.Model(paddle.nn.Identity()), [], assay.Evaluator.report
    model.prepare(metrics=assay.paddle.Metric(["auc", "gauc"]))
    monkeypatch.setattr(assay.Evaluator, "report", lambda ev: reports.append(ev._size) or report(ev))
    model._inputs, model._loss = [paddle.static.InputSpec([None, 1])], lambda pred, *_: pred.mean()
    batches = [
        [paddle.to_tensor(rows[name][i : i + 1000, None]) for name in ("pred", "label", "user")] for i in range(0, 200_000, 1000)
    ]
    got, want = model.evaluate(batches, verbose=0), assay.evaluate(rows, "auc,gauc", group="user")
    assert (got["auc"], float(got["gauc"]), f"{got['auc']:.3f}") == (want["auc"], want["gauc"], f"{want['auc']:.3f}")
    assert [size for size in reports if size > assay.paddle._EAGER_ROWS] == [200_000]


def test_a_value_that_is_read_late_is_still_its_own():
    rows, metric = clicks(100_000), assay.paddle.Metric("auc")
    label, pred = rows["label"].copy(), paddle.to_tensor(rows["pred"]).astype("bfloat16")
    metric.update(pred, label)
    early, label[:] = metric.accumulate(), 0
    metric.update(pred, label)
    metric.reset()
    assert pickle.loads(pickle.dumps(early)) == assay.auc(rows["label"], rows["pred"]) > 1 - early
    assert np.isnan(metric.accumulate())


def test_it_matches_paddles_own():
    rows, ours, theirs = clicks(), assay.paddle.Metric("auc", like="paddle"), paddle.metric.Auc()
    for metric in (ours, theirs):
        metric.update(np.c_[1 - rows["pred"], rows["pred"]], rows["label"][:, None])
    assert ours.name() == theirs.name() and ours.accumulate() == pytest.approx(theirs.accumulate(), abs=1e-12)


def test_distributed():
    code = """
        import paddle.distributed as dist, support
        dist.init_parallel_env()
        support.check_reduce(dist.get_rank(), dist)
    """
    ends = [f"127.0.0.1:{free_port()}" for _ in range(3)]
    env = {"PADDLE_DISTRI_BACKEND": "gloo", "PADDLE_TRAINERS_NUM": "3", "PADDLE_TRAINER_ENDPOINTS": ",".join(ends)}
    ranks = [python(code, env=env | {"PADDLE_TRAINER_ID": str(i), "PADDLE_CURRENT_ENDPOINT": end}) for i, end in enumerate(ends)]
    assert all("reduced" in output for output in finish(*ranks))


def test_page(tmp_path):
    run_page("docs/training.md", tmp_path, "Paddle")
