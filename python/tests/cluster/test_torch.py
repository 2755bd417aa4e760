import pickle

import pytest
import torch
import torchmetrics

import assay
from searches import interactions
from support import SPECS, assert_close, clicks, finish, free_port, python, run_page

ROWS = clicks()
TENSORS = {name: torch.from_numpy(column) for name, column in ROWS.items()}


@pytest.mark.parametrize(
    "convert",
    [
        lambda t: t.bfloat16().requires_grad_(),
        lambda t: t.half(),
        lambda t: torch.nn.Parameter(t.double()) * 1,
        lambda t: torch.stack([t, t], 1)[:, :1],
        lambda t: t.to_sparse(),
        list,
    ],
)
def test_tensors(convert):
    assert_close(
        assay.evaluate(TENSORS | {"pred": convert(TENSORS["pred"])}, SPECS, group="user"),
        assay.evaluate(ROWS, SPECS, group="user"),
    )


def test_forward_gives_the_batch_and_keeps_the_rest():
    ours, theirs = assay.torchmetrics.Metric("auc"), torchmetrics.classification.BinaryAUROC()
    for _ in range(2):
        for pred, label in zip(TENSORS["pred"].split(1000), TENSORS["label"].split(1000), strict=True):
            assert ours(pred, label).item() == pytest.approx(theirs(pred, label).item(), abs=1e-6)
            assert ours.compute().item() == pytest.approx(theirs.compute().item(), abs=1e-6)
        assert pickle.loads(pickle.dumps(ours)).compute() == ours.compute() == assay.auc(ROWS["label"], ROWS["pred"])
        ours.reset()
        theirs.reset()
    assert ours.higher_is_better and ours(torch.ones(1), torch.ones(1)).isnan()


def test_in_a_collection():
    both = torchmetrics.MetricCollection(
        {"a": assay.torchmetrics.Metric("gauc"), "b": assay.torchmetrics.Metric(["ap", "mae"])}
    ).clone()
    for rows in (slice(1000), slice(1000, None)):
        both.update(TENSORS["pred"][rows], TENSORS["label"][rows], indexes=TENSORS["user"][rows])
    want = assay.evaluate(ROWS, "gauc,ap,mae", group="user")
    assert {name: value.item() for name, value in both.compute().items()} == {
        "a": want["gauc"],
        "ap": want["ap"],
        "mae": pytest.approx(want["mae"]),
    }


def test_gloo():
    code = """
        import sys, torch, torch.distributed as dist, assay, support
        rank = int(sys.argv[1])
        dist.init_process_group("gloo", init_method=f"tcp://127.0.0.1:{sys.argv[2]}", rank=rank, world_size=3)
        support.check_reduce(rank, dist)
        pair = dist.new_group([0, 2])
        if rank != 1:
            assert assay.Evaluator("count").add(label=[1]).all_reduce(pair).report()["count"] == 2
        metric = assay.torchmetrics.Metric("auc")
        for rounds in range(2):  # Each rank has one class, and the second round follows a sync.
            assert metric(torch.tensor([[0.3, 0.4, 0.5][rank] + rounds]), torch.tensor([rank % 2])).isnan()
            assert metric.compute() == 0.5 and metric.evaluator.report().rows == rounds + 1
        dist.destroy_process_group()
    """
    port = free_port()
    for rank, output in enumerate(finish(*(python(code, rank, port) for rank in range(3)))):
        assert f"reduced {rank}" in output


def test_page(tmp_path):
    run_page("docs/training.md", tmp_path, "PyTorch")


def test_tasks_take_dicts_by_task_or_by_column():
    tasks = [
        {"name": "click", "label": "y", "pred": "p", "metrics": ["auc"]},
        {"name": "topic", "label": "class", "pred": "logits", "logits": True, "where": "y == 1", "metrics": ["accuracy"]},
    ]
    preds = {
        "click": torch.tensor([0.9, 0.2, 0.1]),
        "topic": torch.tensor([[0.0, 1, 2], [0, 0, 1], [0, 1, 0]], requires_grad=True),
    }
    target = {"click": torch.tensor([1, 0, 1]), "topic": torch.tensor([2, 2, 0])}
    metric = assay.torchmetrics.Metric(tasks=tasks)
    assert metric(preds, target) == {"click/auc": 0.5, "topic/accuracy": 0.5}
    metric.update(
        {"y": torch.tensor([1]), "p": torch.tensor([0.8]), "class": torch.tensor([1]), "logits": torch.tensor([[0.0, 1, 0]])}
    )
    assert pickle.loads(pickle.dumps(metric)).compute() == pytest.approx({"click/auc": 2 / 3, "topic/accuracy": 2 / 3})


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_matrices_of_tensors(dtype):
    scores, held, seen = interactions(1, 40, 70)
    scores = torch.from_numpy(scores).to(dtype).requires_grad_()
    want = assay.evaluate_matrix(scores.detach().float().numpy(), held, "ndcg@5", seen)["ndcg@5"]
    masks = torch.from_numpy(seen.toarray()).bool()
    assert assay.evaluate_matrix(scores, torch.from_numpy(held.toarray()).to_sparse(), "ndcg@5", masks)["ndcg@5"] == want
    top = scores.masked_fill(masks, -torch.inf).argsort(dim=1, descending=True, stable=True)[:, :5]
    assert assay.evaluate_lists(top, held, "ndcg@5")["ndcg@5"] == pytest.approx(want)
