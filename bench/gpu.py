"""The CUDA back end on tensors that are already on the GPU, beside assay's CPU path, a sort in PyTorch, and torchmetrics."""

import argparse

import torch
from torchmetrics.functional.classification import binary_auroc

import assay
from timing import best_of, duration


def sorted_auc(label: torch.Tensor, pred: torch.Tensor) -> float:
    """Return the exact AUC, from the positives down to the end of each tie."""
    scores, order = torch.sort(pred, descending=True)
    rows = torch.unique_consecutive(scores, return_counts=True)[1].cumsum(0)
    positives = label[order].cumsum(0)[rows - 1]
    tp, fp = (torch.nn.functional.pad(counts.double(), (1, 0)) for counts in (positives, rows - positives))
    return float(torch.trapezoid(tp, fp) / (tp[-1] * fp[-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000_000)
    parser.add_argument("--tensors", default="cuda", help="where they lie; with cpu, the time includes the transfer")
    args = parser.parse_args()
    torch.manual_seed(0)
    pred = torch.sigmoid(torch.randn(args.rows, device=args.tensors) - 3)
    label = (torch.rand_like(pred) < pred).to(torch.int8)
    data = {"label": label, "pred": pred, "group": torch.randint_like(pred, args.rows // 100 + 1, dtype=torch.int64)}
    on_host = {name: tensor.cpu() for name, tensor in data.items()}
    print(f"{args.rows} rows on {torch.cuda.get_device_name() if pred.is_cuda else 'the host'}")
    print("| metric | assay, cuda | beside | its time | ratio |\n|---|---|---|---|---|")

    for spec in "auc", "aucpr", "ap", "gauc", "aucpr:per=group", "ndcg@10", "map@10":
        group = None if spec in ("auc", "aucpr", "ap") else "group"
        # Each value is a Python float, so its work has ended. The first turn loads the kernels.
        ours, value = best_of(lambda: assay.evaluate(data, spec, group=group, device="cuda")[spec], 6, patience=60)
        peers = [("assay, cpu", lambda: assay.evaluate(on_host, spec, group=group)[spec], 0.0)]
        if spec == "auc":  # torchmetrics counts in float32.
            peers.append(("torch.sort", lambda: sorted_auc(label, pred), 1e-9))
            peers.append(("torchmetrics", lambda: float(binary_auroc(pred, label, validate_args=False)), 1e-3))
        for name, job, tolerance in peers:
            theirs, their_value = best_of(job, 6, patience=60)
            if abs(value - their_value) > tolerance:
                raise SystemExit(f"{spec} is {value} on the GPU, and {their_value} by {name}")
            print(f"| {spec} | {duration(ours)} | {name} | {duration(theirs)} | {theirs / ours:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
