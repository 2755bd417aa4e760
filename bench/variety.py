"""assay beside hand-tuned programs and libraries, on other kinds of data than those of versus.py."""

import argparse
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import scors
from sklearn.metrics import roc_auc_score

import assay
from make_data import sigmoid
from peers import XGBoost
from timing import best_of, read_arrays, row

Job = Callable[[], Any]
POOL = ThreadPoolExecutor(2)  # NumPy sorts and searches without the GIL.


def ordered_classes(keys: Any, label: Any) -> list[Any]:
    return list(POOL.map(lambda y: np.sort(np.compress(label == y, keys)), (0, 1)))


def numpy_auc(label: Any, pred: Any) -> float:
    neg, pos = ordered_classes(pred.view(f"u{pred.itemsize}"), label)  # The scores are not negative.
    return float(sum(POOL.map(lambda side: neg.searchsorted(pos, side).sum(), ("left", "right"))) / 2 / len(neg) / len(pos))


def numpy_weighted_auc(label: Any, pred: Any, weight: Any) -> float:
    """The weight rides in the low half of the sort key."""
    neg, pos = ordered_classes(np.stack([weight, pred], 1).view(np.uint64).ravel(), label)
    below = np.r_[0, neg.view(np.float32)[::2].cumsum(dtype=np.float64)]
    own, score = pos.view(np.float32)[::2].astype(np.float64), pos >> 32
    return float(own @ sum(POOL.map(lambda up: below[neg.searchsorted((score + up) << 32)], (0, 1))) / 2 / own.sum() / below[-1])


def polars_auc(frame: Any, name: str) -> float:
    neg, pos = pl.collect_all(frame.lazy().filter(pl.col("label") == y).select(pl.col(name).sort()) for y in (0, 1))
    return float(sum(neg[name].search_sorted(pos[name], side).mean() for side in ("left", "right")) / 2 / len(neg))


def numpy_gauc(label: Any, pred: Any, user: Any) -> float:
    codes = user.dictionary_encode().indices.to_numpy()
    neg, pos = ordered_classes(np.stack([pred.view(np.int32), codes], 1).view(np.int64).ravel(), label)
    rows, owner = np.bincount(codes), pos >> 32
    clicks = np.bincount(owner, minlength=len(rows))
    others = rows - clicks
    passed = (neg.searchsorted(pos) + neg.searchsorted(pos, "right")) / 2 - (others.cumsum() - others)[owner]
    both = clicks * others > 0
    return float(np.average(np.bincount(owner, passed, len(rows))[both] / (clicks * others)[both], weights=rows[both]))


def numpy_ndcg(label: Any, pred: Any, query: Any) -> float:
    """One sort of query, falling score and label together."""
    codes, bits = pa.array(query).dictionary_encode().indices.to_numpy().astype(np.int64), pred.view(np.int32)
    falling = np.where(bits < 0, bits.view(np.uint32), (0x7FFFFFFF - bits).view(np.uint32)).astype(np.int64)
    keys, grades = (
        np.sort(codes << 35 | falling << 3 | label),
        np.bincount(codes * 8 + label, minlength=8 * codes.max() + 8).reshape(-1, 8),
    )
    sizes, rank, discount = grades.sum(1), np.arange(10), 1 / np.log2(np.arange(2, 12))
    top = keys[np.minimum((sizes.cumsum() - sizes)[:, None] + rank, len(keys) - 1)] & 7
    dcg = np.where(rank < sizes[:, None], 2.0**top - 1, 0) @ discount
    ideal = np.r_[0, discount.cumsum()][np.minimum(grades[:, :0:-1].cumsum(1), 10)] @ 2.0 ** np.arange(6, -1, -1)
    return float(np.where(ideal > 0, dcg / np.maximum(ideal, 1e-9), 1).mean())


def xgboost_job(label: Any, pred: Any, weight: Any) -> Job:
    return XGBoost().evaluator({"label": label, "pred": pred, "weight": weight}, "auc", None)


def compare(name: str, ours: Job, tuned: dict[str, Job], arrays: list[Any], libraries: dict[str, Job], times: int = 1) -> None:
    """Print a row. Libraries are timed on one model, and that time is taken ``times`` times."""
    seconds, value = best_of(ours)
    peers = {peer: best_of(job, 1 if peer in libraries else 3) for peer, job in (tuned | libraries).items()}
    for peer, (_, theirs) in peers.items():
        if abs(theirs - value) > 1e-5:
            sys.exit(f"{name}: assay gives {value} and {peer} {theirs}")
    fastest = min(tuned, key=lambda peer: peers[peer][0])
    more = ", ".join(f"{peer} {peers[peer][0] * times / seconds:.0f}x" for peer in libraries)
    row(name, seconds, fastest, peers[fastest][0], "1.5x", read_arrays(arrays), more)


def compare_auc(name: str, label: Any, preds: list[Any], weight: Any = None) -> None:
    models = {f"m{i}": pred for i, pred in enumerate(preds)}
    frame = pl.DataFrame(models | {"label": label})
    tuned: dict[str, Job] = {"numpy": lambda: numpy_weighted_auc(label, preds[0], weight)}
    if weight is None:
        tuned = {
            "numpy": lambda: [numpy_auc(label, p) for p in preds][-1],
            "polars": lambda: [polars_auc(frame, m) for m in models][-1],
        }
    if len(preds) == 1:
        tuned["scors"] = lambda: scors.roc_auc(label.view(np.uint8), preds[0], weights=weight)
    libraries = {
        "scikit-learn": lambda: roc_auc_score(label, preds[-1], sample_weight=weight),
        "XGBoost": xgboost_job(label, preds[-1], weight),
    }

    def ours() -> Any:
        return list(assay.evaluate(None, "auc", label=label, pred=models, weight=weight).values())[-1]

    compare(name, ours, tuned, [label, *preds, *([] if weight is None else [weight])], libraries, len(preds))


def clicks(rng: Any, rows: int, mean_logit: float) -> tuple[Any, Any]:
    chance = sigmoid(rng.normal(mean_logit, 1, rows))
    return (rng.random(rows) < chance).astype(np.int8), chance


def workloads(rows: int) -> Iterator[tuple[str, Callable[[str], None]]]:
    rng = np.random.default_rng(1)
    (label, wide), (even, even_wide) = clicks(rng, rows, -3.6), clicks(rng, rows, 0)
    pred, group = wide.astype(np.float32), (rows // 20 * rng.random(rows) ** (1 / 0.3)).astype(np.int64) * 1_000_003

    def in_order(name: str) -> None:
        order = pred.argsort()
        compare_auc(name, label[order], [pred[order]])

    def text_ids(name: str) -> None:
        user = pl.select(pl.lit("user-") + pl.Series(group).cast(str)).to_series().to_arrow().cast(pa.string())
        tuned: dict[str, Job] = {"numpy": lambda: numpy_gauc(label, pred, user)}
        compare(name, lambda: assay.gauc(label, pred, user), tuned, [label, pred, *user.buffers()[1:]], {})

    def shuffled(name: str) -> None:
        grade, query = rng.choice(5, rows, p=[0.52, 0.32, 0.13, 0.02, 0.01]).astype(np.int8), rng.integers(0, rows // 100, rows)
        score = rng.normal(grade / 2).astype(np.float32)
        tuned: dict[str, Job] = {"numpy": lambda: numpy_ndcg(grade, score, query)}
        compare(name, lambda: assay.ndcg(grade, score, query, k=10), tuned, [grade, score, query], {})

    yield "auc, balanced classes", lambda name: compare_auc(name, even, [even_wide.astype(np.float32)])
    yield "auc, float64 scores", lambda name: compare_auc(name, label, [wide])
    yield "auc, weights", lambda name: compare_auc(name, label, [pred], rng.random(rows, np.float32))
    yield "auc, scores of three decimals", lambda name: compare_auc(name, label, [pred.round(3)])
    yield "auc, sorted scores", in_order
    yield (
        "auc, ten models",
        lambda name: compare_auc(name, label, [pred * rng.random(rows, np.float32) ** 0.25 for _ in range(10)]),
    )
    yield "gauc, text ids", text_ids
    yield "ndcg@10, shuffled queries", shuffled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--only", default="", help="run the workloads whose names have this text")
    args = parser.parse_args()
    for name, run in workloads(args.rows):
        if args.only in name:
            run(name)


if __name__ == "__main__":
    main()
