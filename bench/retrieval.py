"""Nested dicts beside pytrec_eval, and a masked matrix of users by items beside NumPy and torch.topk."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pytrec_eval
import torch
from scipy import sparse

import assay
from timing import best_of, duration, run_jobs

TARGET = 3
K = 10
BLOCK_USERS = 64  # The peers work through blocks, which is faster than a copy of the whole.
DISCOUNTS = 1 / np.log2(np.arange(K) + 2)
MEASURES = ["ndcg_cut_10", "map", "recall_100", "recip_rank"]

Array = Any
Nested = dict[str, dict[str, Any]]
Values = dict[str, float]


def dicts(queries: int, depth: int) -> tuple[Nested, Nested]:
    """Return a run and its judgements."""
    rng = np.random.default_rng(1)
    run, qrels = {}, {}
    for query in range(queries):
        docs = [f"doc{doc}" for doc in rng.choice(8_000_000, depth + 10, replace=False)]
        run[f"q{query}"] = dict(zip(docs, np.sort(rng.random(depth, np.float32))[::-1].tolist(), strict=False))
        qrels[f"q{query}"] = {docs[i]: int(rng.integers(1, 4)) for i in (len(docs) * rng.random(20) ** 3).astype(int)}
    return run, qrels


def with_pytrec_eval(run: Nested, qrels: Nested) -> Values:
    each = pytrec_eval.RelevanceEvaluator(qrels, MEASURES).evaluate(run)
    return {name: sum(values[name] for values in each.values()) / len(each) for name in MEASURES}


def matrices(users: int, items: int) -> tuple[Array, Array, Array]:
    """Return the scores, the items held out and the items seen."""
    rng = np.random.default_rng(2)
    scores = rng.standard_normal((users, items), np.float32)
    picks = np.array([rng.choice(items, 110, replace=False) for _ in range(users)])
    scores[np.arange(users)[:, None], picks] += 2

    def marks(chosen: Array) -> Array:
        starts = np.arange(users + 1) * chosen.shape[1]
        return sparse.csr_array((np.ones(chosen.size), np.sort(chosen).ravel(), starts), shape=scores.shape)

    return scores, marks(picks[:, :10]), marks(picks[:, 10:])


def numpy_top(block: Array) -> Array:
    top = np.argpartition(block, -K, axis=1)[:, -K:]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(block, top, 1), axis=1), 1)


def torch_top(block: Array) -> Array:
    return torch.topk(torch.from_numpy(block), K).indices.numpy()


def with_top(top_of: Callable[[Array], Array], scores: Array, held: Array, seen: Array) -> Values:
    tops = []
    for start in range(0, len(scores), BLOCK_USERS):
        block = scores[start : start + BLOCK_USERS].copy()
        starts = seen.indptr[start : start + BLOCK_USERS + 1]
        block[np.repeat(np.arange(len(block)), np.diff(starts)), seen.indices[starts[0] : starts[-1]]] = -np.inf
        tops.append(top_of(block))
    hits = held[np.repeat(np.arange(len(scores)), K), np.concatenate(tops).ravel()].reshape(-1, K)
    counts = np.diff(held.indptr)
    ideal = np.cumsum(DISCOUNTS)[np.minimum(counts, K) - 1]
    return {f"ndcg@{K}": np.mean((hits * DISCOUNTS).sum(axis=1) / ideal), f"recall@{K}": np.mean(hits.sum(axis=1) / counts)}


def beside(name: str, peer: Callable[[], Values], own: Callable[[list[str]], assay.Report]) -> tuple[bool, str]:
    theirs, want = best_of(peer, 5, patience=5)
    ours, got = best_of(lambda: own(list(want)), 5, patience=5)
    figures = f"{duration(ours)}, {name} {duration(theirs)}: {theirs / ours:.1f}x (target {TARGET}x)"
    if not all(math.isclose(got[metric] or 0, value, rel_tol=1e-5) for metric, value in want.items()):
        return False, f"{figures}  WRONG VALUES"
    return theirs / ours >= TARGET, figures


def of_dicts(queries: int, depth: int) -> tuple[bool, str]:
    run, qrels = dicts(queries, depth)
    return beside(
        "pytrec_eval",
        lambda: with_pytrec_eval(run, qrels),
        lambda names: assay.evaluate(run, names, qrels=qrels, like="trec_eval"),
    )


def of_matrix(name: str, top_of: Callable[[Array], Array]) -> tuple[bool, str]:
    scores, held, seen = matrices(10_000, 50_000)
    return beside(
        name, lambda: with_top(top_of, scores, held, seen), lambda names: assay.evaluate_matrix(scores, held, names, seen)
    )


def main() -> int:
    jobs: dict[str, Callable[[], tuple[bool, str]]] = {
        "dicts-1000": lambda: of_dicts(7_000, 1_000),
        "dicts-100": lambda: of_dicts(10_000, 100),
        "matrix-numpy": lambda: of_matrix("NumPy", numpy_top),
        "matrix-torch": lambda: of_matrix("torch.topk", torch_top),
    }
    return run_jobs(list(jobs), lambda job: jobs[job]())


if __name__ == "__main__":
    sys.exit(main())
