"""Checks the installed package on this system, with nothing but NumPy: arrays, files, spilling, states, errors and a fork."""

import multiprocessing
import pickle
import platform
import sys
import tempfile
from pathlib import Path

import numpy as np

import assay

CLICKS = Path(__file__).resolve().parents[1] / "examples" / "clicks.csv"


def auc_by_ranks(label: np.ndarray, pred: np.ndarray) -> float:
    negatives = np.sort(pred[label == 0])
    below = sum(np.searchsorted(negatives, pred[label == 1], side).sum() for side in ("left", "right")) / 2
    return float(below / len(negatives) / label.sum())


def value_of(evaluator: assay.Evaluator) -> float | None:
    return evaluator.report()["auc"]


def main() -> None:
    label, pred = np.loadtxt(CLICKS, delimiter=",", skiprows=1, usecols=(0, 1), unpack=True)
    values = [assay.auc(label, pred), assay.evaluate(CLICKS, "auc")["auc"]]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # Windows keeps a spill file until the process ends.
        many = assay.Evaluator("auc", memory="16MiB", temp_dir=folder)
        for _ in range(20):
            many.add(label=np.tile(label, 100), pred=np.tile(pred, 100))
        many.save(Path(folder, "state.assay"))
        values += [value_of(many), value_of(assay.Evaluator.load(Path(folder, "state.assay")))]
    small = assay.Evaluator("auc").add(CLICKS)
    values.append(value_of(pickle.loads(pickle.dumps(small))))
    if "--no-child" not in sys.argv:  # QEMU cannot start threads after a fork.
        with multiprocessing.Pool(1) as pool:  # in the system's own way
            values += pool.map(value_of, [small])
    assert np.allclose(np.array(values), auc_by_ranks(label, pred), rtol=0, atol=1e-12), values
    try:
        assay.evaluate(CLICKS.parent / "absent" / "rows.csv", "auc")
    except FileNotFoundError:
        print(f"the wheel works on {platform.system()} {platform.machine()}")
        return
    raise SystemExit("a missing file raised nothing")


if __name__ == "__main__":
    main()
