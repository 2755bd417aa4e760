"""What a second thread gains in memory, beside what the machine gains from running two separate calls at once.

DATA is what make_data.py wrote. Each figure is the median over 25 turns.
"""

import argparse
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq

import assay
from timing import best_of

WORKLOADS = [("auc", None), ("ap", None), ("gauc", "user"), ("ndcg@10", "qid"), ("auc:bins=4096", None)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data, pool = parser.parse_args().data, ThreadPoolExecutor(2)
    for spec, group in WORKLOADS:
        names = ["label", "pred", *([group] if group else [])]
        table = pq.read_table(data / ("rank.parquet" if group == "qid" else "ctr.parquet"), columns=names)
        arrays = {name: table[name].to_numpy() for name in names}

        def run(threads: int) -> assay.Report:
            return assay.evaluate(arrays, spec, group=group, threads=threads)

        turns = [
            [best_of(job, 1)[0] for job in (lambda: run(1), lambda: run(2), lambda: list(pool.map(run, (1, 1))))]
            for _ in range(25)
        ]
        gain, ceiling = (
            statistics.median(one / two for one, two, _ in turns),
            statistics.median(2 * one / both for one, _, both in turns),
        )
        print(f"{spec}: two threads {gain:.2f}x, two separate calls {ceiling:.2f}x", flush=True)


if __name__ == "__main__":
    main()
