"""The metrics of regression and of 100 classes, in memory, beside hand-tuned NumPy; and each sum beside logloss."""

import argparse
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import assay
from timing import best_of, duration, run_jobs

TARGET = 3
CLASSES = 100
BLOCK_BYTES = 1 << 19  # The peer works through blocks that stay in cache, which is faster than whole arrays.

Array = Any
Values = dict[str, float]

SUMS = [
    "mae",
    "msle",
    "mape",
    "mphe",
    "huber",
    "fair",
    "quantile",
    "expectile",
    "poisson-nloglik",
    "gamma-nloglik",
    "tweedie-nloglik",
    "poisson-deviance",
    "gamma-deviance",
    "tweedie-deviance",
    "explained_variance",
    "max_error",
    "d2_tweedie",
]


def amounts(rows: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(1)
    mean = rng.lognormal(3, 0.7, rows)
    return (1.0 + rng.poisson(mean)).astype(np.float32), (mean * rng.lognormal(0, 0.3, rows)).astype(np.float32)


def classes(rows: int) -> tuple[Array, Array]:
    """Return labels, and a row-major matrix of probabilities, as predict_proba gives it."""
    rng = np.random.default_rng(2)
    label = rng.integers(CLASSES, size=rows)
    scores = rng.standard_normal((rows, CLASSES), np.float32)
    scores[np.arange(rows), label] += 2.5
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return label, scores


def numpy_regression(label: Array, pred: Array) -> Values:
    totals = np.zeros(7)
    step = BLOCK_BYTES // 32
    for start in range(0, len(label), step):
        y = label[start : start + step].astype(np.float64)
        p = pred[start : start + step].astype(np.float64)
        error = y - p
        size = np.abs(error)
        near = np.minimum(size, 1)
        log_error = np.log((1 + y) / (1 + p))
        totals += (
            np.einsum("i,i", error, error),
            size.sum(),
            (size / y).sum(),
            np.einsum("i,i", log_error, log_error),
            np.einsum("i,i", near, size - near / 2),
            (size.sum() + 0.8 * error.sum()) / 2,
            2 * (np.einsum("i,i", y, np.log(y / p)) - error.sum()),
        )
    names = ("mse", "mae", "mape", "msle", "huber", "quantile@0.9", "poisson-deviance")
    return dict(zip(names, totals / len(label), strict=True))


def numpy_median(label: Array, pred: Array) -> Values:
    return {"median_ae": np.median(np.abs(np.subtract(label, pred, dtype=np.float64)), overwrite_input=True)}


def numpy_classes(label: Array, scores: Array) -> Values:
    predicted = np.empty_like(label)
    loss = in_top = 0.0
    step = BLOCK_BYTES // (4 * CLASSES)
    for start in range(0, len(label), step):
        block = scores[start : start + step]
        own = np.take_along_axis(block, label[start : start + step, None], axis=1)
        block.argmax(axis=1, out=predicted[start : start + step])
        loss -= np.log(own, dtype=np.float64).sum()
        in_top += np.count_nonzero((block > own).view(np.uint8).sum(axis=1, dtype=np.uint8) < 5)
    matrix = np.bincount(label * CLASSES + predicted, minlength=CLASSES**2).reshape(CLASSES, CLASSES)
    hits, actual, guessed = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    accuracy = hits.sum() / len(label)
    by_chance = actual @ guessed / len(label) ** 2
    return {
        "mlogloss": loss / len(label),
        "accuracy": accuracy,
        "accuracy@5": in_top / len(label),
        "f1": np.mean(2 * hits / (actual + guessed)),
        "kappa": (accuracy - by_chance) / (1 - by_chance),
    }


def numpy_class_auc(label: Array, scores: Array) -> Values:
    """Sort each class's scores, and look its positives up among them."""
    areas = []
    for first in range(0, CLASSES, 16):
        for offset, column in enumerate(np.ascontiguousarray(scores[:, first : first + 16].T)):
            own = np.sort(column[label == first + offset])
            column.sort()
            ranks = (np.searchsorted(column, own, "left") + np.searchsorted(column, own, "right")).sum() / 2
            areas.append((ranks - len(own) ** 2 / 2) / (len(own) * (len(label) - len(own))))
    return {"auc:multi=ovr": float(np.mean(areas))}


def beside(peer: Callable[[Array, Array], Values], label: Array, pred: Array) -> tuple[bool, str]:
    theirs, want = best_of(lambda: peer(label, pred), 5)
    ours, got = best_of(lambda: assay.evaluate(metrics=list(want), label=label, pred=pred), 5)
    figures = f"{duration(ours)}, NumPy {duration(theirs)}: {theirs / ours:.1f}x (target {TARGET}x)  {','.join(want)}"
    if not all(math.isclose(got[name] or 0, value, rel_tol=1e-6) for name, value in want.items()):
        return False, f"{figures}  WRONG VALUES"
    return theirs / ours >= TARGET, figures


def print_costs(label: Array, pred: Array) -> None:
    def seconds(spec: str, y: Array, p: Array) -> float:
        return best_of(lambda: assay.evaluate(metrics=spec, label=y, pred=p), 7)[0]

    logloss = seconds("logloss", (label > 20).astype(np.float32), pred / (pred + 20))
    print(f"as multiples of logloss, which takes {duration(logloss)}:")
    print(", ".join(f"{spec} {seconds(spec, label, pred) / logloss:.1f}" for spec in (*SUMS, "median_ae", "d2_pinball", "xauc")))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="the classes have a tenth as many")
    args = parser.parse_args()
    of_amounts, of_classes = amounts(args.rows), classes(args.rows // 10)
    print_costs(*of_amounts)
    jobs = {
        "regression": (numpy_regression, *of_amounts),
        "median": (numpy_median, *of_amounts),
        "classes": (numpy_classes, *of_classes),
        "classes-auc": (numpy_class_auc, *of_classes),
    }
    return run_jobs(list(jobs), lambda job: beside(*jobs[job]))


if __name__ == "__main__":
    sys.exit(main())
