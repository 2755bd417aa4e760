"""Where the cost of a call counts: the batches of a training loop, and an input of 1,000 rows."""

import subprocess
import tempfile
from typing import Any

import numpy as np
import paddle
import torch
from sklearn.metrics import roc_auc_score
from torchmetrics.classification import BinaryAUROC

import assay
from make_data import sigmoid
from timing import COMMAND, best_of, duration, row


def clicks(rows: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(rows)
    pred = sigmoid(rng.normal(-2, 1, rows)).astype(np.float32)
    return (rng.random(rows) < pred).astype(np.int64), pred


def loop(rows: int) -> None:
    label, pred = clicks(rows)
    y, p, theirs = torch.from_numpy(label), torch.from_numpy(pred), BinaryAUROC(thresholds=200)
    monitors = assay.Monitors([{"name": "m", "method": "AucCalculator", "label": "y", "target": "p", "phase": "JOINING"}])
    window, fine = assay.Evaluator("auc:bins=200", window=100), assay.Evaluator("auc:thresholds=4095", window=20)
    torchmetrics = best_of(lambda: theirs.update(p, y), 5, 100)[0]
    row(
        f"{rows} rows into `ctr`", best_of(lambda: monitors.add({"y": y, "p": p}), 5, 2000)[0], "torchmetrics", torchmetrics, "5x"
    )
    row(
        f"{rows} rows into a window", best_of(lambda: window.add(label=y, pred=p), 5, 2000)[0], "torchmetrics", torchmetrics, "5x"
    )

    # Paddle's operator keeps a window of 20 steps here, and computes its value each time.
    scores, labels = paddle.to_tensor(np.c_[1 - pred, pred]), paddle.to_tensor(label[:, None])
    stats = [paddle.zeros([1, 21 * 4096 + 1], "int64") for _ in range(2)]
    operator, (want, *_) = best_of(lambda: paddle._C_ops.auc(scores, labels, *stats, None, "ROC", 4095, 20), 5, 500)
    ours, got = best_of(lambda: fine.add(label=label, pred=pred).report()["auc"], 5, 500)
    if abs(got - float(want)) > 1e-9:
        raise SystemExit(f"assay gives {got} and Paddle {float(want)}")
    adding = best_of(lambda: fine.add(label=label, pred=pred), 5, 500)[0]
    row(
        f"{rows} rows into a window, and its value",
        ours,
        "Paddle's operator",
        operator,
        "",
        more=f"{duration(adding)} without the value",
    )


def thousand() -> None:
    label, pred = clicks(1000)
    data = {"label": label, "pred": pred}
    times = {spec: best_of(lambda: assay.evaluate(data, [spec]), 9, 300)[0] for spec in ("auc", "ctr", "last-column-auc")}
    more = ", ".join(f"`{spec}` {duration(times[spec])}" for spec in ("ctr", "last-column-auc"))
    row("auc, 1,000 rows", times["auc"], "scikit-learn", best_of(lambda: roc_auc_score(label, pred), 9, 50)[0], "10x", more=more)
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        np.savetxt(file.name, np.c_[label, pred], "%g", ",", header="label,pred", comments="")
        for spec in times:
            seconds = best_of(lambda: subprocess.check_output([COMMAND, "eval", file.name, "-m", spec]), 20)[0]
            print(f"the command, {spec} of 1,000 rows: {duration(seconds)}")


if __name__ == "__main__":
    loop(256)
    loop(4096)
    thousand()
