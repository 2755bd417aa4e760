"""Time other tools on the benchmark workloads, using the files from make_data.py. versus.py adds assay.

    python bench/peers.py --data DIR [--only WORKLOAD] [--peer NAME] [--repeat N] [--json]

Each case runs in its own process and reports its best wall time, the CPU time of that run, the
process's peak memory (inputs included) and its values, which should agree between peers.
Imports and DMatrix/Dataset construction are not timed; file-* workloads time the read as well.

Definitions: AUC counts a tie as half. aucpr is step-wise average precision (XGBoost interpolates,
so it differs slightly). gauc weights each user who has both labels by their row count. copc is
sum(label) / sum(pred). NDCG uses gain 2^label - 1. MAP counts label > 0 as relevant and divides
by min(relevant, K). A query with nothing relevant scores 1. Binned AUC uses BINS equal bins.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as pacsv
import pyarrow.parquet as pq

from make_data import Array

K = 10
BINS = 4096
CHUNK = 1 << 16  # rows per step where staying in cache pays
DISCOUNT = 1 / np.log2(np.arange(K) + 2)
CTR, RANK = ["label", "pred", "user"], ["qid", "label", "pred"]

# name: (file, columns, metrics)
WORKLOADS: dict[str, tuple[str, list[str], list[str]]] = {
    "file-auc-parquet": ("ctr.parquet", CTR[:2], ["auc"]),
    "file-auc-csv": ("ctr.csv", CTR[:2], ["auc"]),
    "file-ctr": ("ctr.parquet", CTR, ["auc", "pointwise", "gauc"]),
    "file-rank": ("rank.parquet", RANK, ["ndcg_map"]),
    "mem-auc": ("ctr.parquet", CTR[:2], ["auc"]),
    "mem-aucpr": ("ctr.parquet", CTR[:2], ["aucpr"]),
    "mem-gauc": ("ctr.parquet", CTR, ["gauc"]),
    "mem-ndcg": ("rank.parquet", RANK, ["ndcg"]),
    "mem-binned-auc": ("ctr.parquet", CTR[:2], ["binned_auc"]),
}

Columns = dict[str, Array]
Values = dict[str, float]


def read_columns(path: Path, names: list[str]) -> Columns:
    if path.suffix == ".csv":
        types = {"label": pa.int8(), "pred": pa.float32()}
        table = pacsv.read_csv(path, convert_options=pacsv.ConvertOptions(include_columns=names, column_types=types))
    else:
        table = pq.ParquetFile(path, memory_map=True).read(names)
    return {name: table[name].to_numpy() for name in names}


def query_bounds(qid: Array) -> tuple[Array, Array]:
    """Return the first row and the size of each run of equal ids."""
    starts = np.r_[0, np.flatnonzero(qid[1:] != qid[:-1]) + 1]
    return starts, np.diff(starts, append=len(qid))


def auc_from_counts(neg: Array, pos: Array) -> float:
    return float(pos @ (np.cumsum(neg) - neg / 2) / (pos.sum() * neg.sum()))


class Peer:
    """One method per metric. A peer runs the workloads for which it has every method."""

    modules: tuple[str, ...] = ()
    note = ""
    in_memory = False  # whether the workload starts from loaded columns

    def load(self, path: Path, names: list[str]) -> Any:
        """Read the columns into the peer's own form; timed only in file-* workloads."""
        return read_columns(path, names)

    def prepare(self, path: Path, names: list[str], metrics: list[str]) -> None:
        """Untimed work before each run."""


class Numpy(Peer):
    @staticmethod
    def split(key: Array, label: Array) -> tuple[Array, Array]:
        mask = label.view(bool)
        neg, pos = key[~mask], key[mask]
        neg.sort()
        pos.sort()
        return neg, pos

    def auc(self, c: Columns) -> Values:
        neg, pos = self.split(c["pred"].view(np.uint32), c["label"])  # bits of floats >= 0 sort alike
        twice = neg.searchsorted(pos, "left").sum() + neg.searchsorted(pos, "right").sum()
        return {"auc": twice / (2 * len(pos) * len(neg))}

    def aucpr(self, c: Columns) -> Values:
        neg, pos = self.split(c["pred"].view(np.uint32), c["label"])
        tp, fp = len(pos) - pos.searchsorted(pos), len(neg) - neg.searchsorted(pos)
        return {"aucpr": float(np.mean(tp / (tp + fp)))}

    def binned_auc(self, c: Columns) -> Values:
        counts = np.zeros(2 * BINS + 2, np.int64)
        for i in range(0, len(c["pred"]), CHUNK):
            cell = (c["pred"][i : i + CHUNK] * BINS).astype(np.int32) * 2 + c["label"][i : i + CHUNK]
            counts += np.bincount(cell, minlength=len(counts))
        return {"auc": auc_from_counts(counts[::2], counts[1::2])}

    def pointwise(self, c: Columns) -> Values:
        n, sums = len(c["pred"]), np.zeros(4)
        for i in range(0, n, CHUNK):
            pred = c["pred"][i : i + CHUNK].astype(np.float64)
            err = np.abs(pred - c["label"][i : i + CHUNK])
            sums += -np.log(1 - err).sum(), err.sum(), np.square(err).sum(), pred.sum()
        copc = np.count_nonzero(c["label"]) / sums[3]
        return {"logloss": sums[0] / n, "mae": sums[1] / n, "rmse": (sums[2] / n) ** 0.5, "copc": copc}

    def gauc(self, c: Columns) -> Values:
        encoded = pa.array(c["user"]).dictionary_encode()  # a hash table; np.unique is far slower
        key = np.empty((len(encoded), 2), np.uint32)
        key[:, 0], key[:, 1] = c["pred"].view(np.uint32), encoded.indices.to_numpy()
        neg, pos = self.split(key.view("<u8").ravel(), c["label"])
        starts, n_pos = query_bounds(pos >> 32)
        user = pos[starts] >> 32
        first = neg.searchsorted(user << 32)
        n_neg = neg.searchsorted((user + 1) << 32) - first
        twice = np.add.reduceat(neg.searchsorted(pos, "left") + neg.searchsorted(pos, "right"), starts)
        ok = n_neg > 0
        auc = (twice / (2 * n_pos) - first)[ok] / n_neg[ok]
        return {"gauc": np.average(auc, weights=(n_pos + n_neg)[ok])}

    def ndcg(self, c: Columns) -> Values:
        return self.ndcg_map(c, with_map=False)

    def ndcg_map(self, c: Columns, with_map: bool = True) -> Values:
        starts, sizes = query_bounds(c["qid"])
        top, at_least = np.zeros((len(sizes), K), np.int8), np.zeros((4, len(sizes)), np.int64)
        for size in np.unique(sizes):  # equal-sized queries form a matrix that sorts by row
            which = np.flatnonzero(sizes == size)
            pred, label = (np.lib.stride_tricks.sliding_window_view(c[n], size)[starts[which]] for n in ("pred", "label"))
            key = pred.astype(np.float64)
            bits = key.view(np.int64)
            bits |= label  # widening leaves the low bits free
            key.sort()
            top[which, :size] = bits[:, : -K - 1 : -1] & 7
            for grade in range(4):
                at_least[grade, which] = (label > grade).sum(1, dtype=np.int32)
        ideal = 2.0 ** np.arange(4) @ np.r_[0, DISCOUNT.cumsum()][np.minimum(at_least, K)]
        values = {"ndcg": np.divide(((1 << top) - 1) @ DISCOUNT, ideal, np.ones(len(top)), where=ideal > 0).mean()}
        if with_map:
            hit, relevant = top > 0, np.minimum(at_least[0], K)
            precision = (hit * hit.cumsum(1)) @ (1 / np.arange(1, K + 1))
            values["map"] = np.divide(precision, relevant, np.ones(len(top)), where=relevant > 0).mean()
        return values


class Sklearn(Peer):
    modules = ("sklearn.metrics", "pandas")

    def auc(self, c: Columns) -> Values:
        return {"auc": lib("sklearn.metrics").roc_auc_score(c["label"], c["pred"])}

    def aucpr(self, c: Columns) -> Values:
        return {"aucpr": lib("sklearn.metrics").average_precision_score(c["label"], c["pred"])}

    def pointwise(self, c: Columns) -> Values:
        m, y, p = lib("sklearn.metrics"), c["label"], c["pred"].astype(np.float64)
        return {
            "logloss": m.log_loss(y, p),
            "mae": m.mean_absolute_error(y, p),
            "rmse": m.root_mean_squared_error(y, p),
            "copc": y.sum() / p.sum(),
        }

    def gauc(self, c: Columns) -> Values:
        """scikit-learn has no grouped AUC, so this is the rank-sum formula in pandas."""
        groups = lib("pandas").DataFrame(c, copy=False).groupby("user", sort=False)
        code, rank = groups.ngroup().to_numpy(), groups["pred"].rank().to_numpy()
        n, pos, ranks = (np.bincount(code, w) for w in (None, c["label"], rank * c["label"]))
        ok = (pos > 0) & (pos < n)
        return {"gauc": np.average((ranks - pos * (pos + 1) / 2)[ok] / (pos * (n - pos))[ok], weights=n[ok])}

    def ndcg(self, c: Columns) -> Values:
        _, sizes = query_bounds(c["qid"])
        used = np.arange(sizes.max()) < sizes[:, None]
        gain, score = np.zeros(used.shape, np.float32), np.full(used.shape, -1e30, np.float32)
        gain[used], score[used] = (1 << c["label"]) - 1, c["pred"]
        mean = lib("sklearn.metrics").ndcg_score(gain, score, k=K, ignore_ties=True)
        return {"ndcg": mean + np.mean(~gain.any(1))}


class Booster(Peer):
    """A model with no trees whose base score is the prediction, so evaluating it runs only the metric.

    Rebuilt before every run, because ideal DCG and other per-dataset state are cached.
    """

    def evaluator(self, c: Columns, metric: str, group: Array | None) -> Callable[[], float]:
        raise NotImplementedError

    def prepare(self, path: Path, names: list[str], metrics: list[str]) -> None:
        c = read_columns(path, names)
        group = query_bounds(c["qid"])[1] if "qid" in c else None
        self.runs = {
            m: self.evaluator(c | {"label": c["label"] > 0} if m == "map" else c, m, group) for m in metrics[0].split("_")
        }

    def auc(self, _: Columns) -> Values:
        return {name: run() for name, run in self.runs.items()}

    aucpr = ndcg = ndcg_map = auc


class XGBoost(Booster):
    modules = ("xgboost", "scipy.sparse")

    def evaluator(self, c: Columns, metric: str, group: Array | None) -> Callable[[], float]:
        xgb, empty = lib("xgboost"), lib("scipy.sparse").csr_matrix((len(c["pred"]), 1), dtype=np.float32)
        data = xgb.DMatrix(empty, label=c["label"], weight=c.get("weight"), base_margin=c["pred"], group=group)
        name = metric if group is None else f"{metric}@{K}"
        model = xgb.Booster({"eval_metric": name, "base_score": 0.5}, [data])
        model.predict(data)  # configure the model and fill its prediction cache
        return lambda: float(model.eval(data).rsplit(":", 1)[1])


class LightGBM(Booster):
    modules = ("lightgbm",)

    def evaluator(self, c: Columns, metric: str, group: Array | None) -> Callable[[], float]:
        lgb, name = lib("lightgbm"), {"aucpr": "average_precision"}.get(metric, metric)
        params = {"objective": "custom", "metric": name, "eval_at": [K], "verbose": -1}
        train = lgb.Dataset(np.zeros((2, 1)), [0, 1], group=[2], params=params)
        features = np.zeros((len(c["pred"]), 1), np.float32)
        data = train.create_valid(features, c["label"], group=group, init_score=c["pred"], params=params).construct()
        model = lgb.Booster(params, train)
        return lambda: model.add_valid(data, "data").eval_valid()[0][2]  # add_valid computes ideal DCG


class Polars(Peer):
    modules = ("polars",)

    def load(self, path: Path, names: list[str]) -> Any:
        pl = lib("polars")
        if path.suffix == ".csv":
            scan = pl.scan_csv(path, schema_overrides={"label": pl.Int8, "pred": pl.Float32}, quote_char=None)
        else:
            scan = pl.scan_parquet(path)
        return scan.select(names).collect()

    @staticmethod
    def pred_bits() -> Any:
        return lib("polars").col("pred").reinterpret(dtype=lib("polars").UInt32)

    @staticmethod
    def split(df: Any, key: Any) -> tuple[Any, Any]:
        pl = lib("polars")
        neg, pos = pl.collect_all([df.lazy().filter(pl.col("label") == y).select(key.sort()) for y in (0, 1)])
        return neg.to_series(), pos.to_series()

    def auc(self, df: Any) -> Values:
        neg, pos = self.split(df, self.pred_bits())
        return {"auc": (neg.search_sorted(pos, "left").mean() + neg.search_sorted(pos, "right").mean()) / (2 * len(neg))}

    def aucpr(self, df: Any) -> Values:
        neg, pos = self.split(df, self.pred_bits())
        tp, fp = len(pos) - pos.search_sorted(pos, "left"), len(neg) - neg.search_sorted(pos, "left")
        return {"aucpr": (tp / (tp + fp)).mean()}

    def binned_auc(self, df: Any) -> Values:
        pl = lib("polars")
        cell = (pl.col("pred") * BINS).cast(pl.Int32) * 2 + pl.col("label")
        found = df.lazy().group_by(cell=cell).len().collect(engine="streaming")
        counts = np.bincount(found["cell"], found["len"], 2 * BINS + 2)
        return {"auc": auc_from_counts(counts[::2], counts[1::2])}

    def pointwise(self, df: Any) -> Values:
        pl = lib("polars")
        y, p = pl.col("label"), pl.col("pred").cast(pl.Float64)
        err = (p - y).abs()
        query = df.lazy().select(
            logloss=-(1 - err).log().mean(), mae=err.mean(), rmse=(err * err).mean().sqrt(), copc=y.sum() / p.sum()
        )
        return dict(query.collect(engine="streaming").row(0, named=True))

    def gauc(self, df: Any) -> Values:
        pl = lib("polars")
        users = df.lazy().filter(pl.col("label") == 1).select(pl.col("user").unique()).with_row_index("code")
        key = pl.col("code").cast(pl.UInt64) * 2**32 + self.pred_bits()
        keyed = df.lazy().join(users, on="user").select("label", key=key).collect(engine="streaming")
        neg, pos = self.split(keyed, pl.col("key"))
        twice = neg.search_sorted(pos, "left").cast(pl.Int64) + neg.search_sorted(pos, "right")
        per_user = pl.DataFrame({"base": pos // 2**32 * 2**32, "twice": twice})
        base, twice, n_pos = per_user.group_by("base", maintain_order=True).agg(pl.mean("twice"), pl.len())
        first = neg.search_sorted(base, "left")
        n_neg = neg.search_sorted(base + 2**32, "left") - first
        weight = (n_pos + n_neg).filter(n_neg > 0)
        return {"gauc": (((twice / 2 - first) / n_neg).filter(n_neg > 0) * weight).sum() / weight.sum()}

    def ndcg(self, df: Any) -> Values:
        return self.ndcg_map(df, with_map=False)

    def ndcg_map(self, df: Any, with_map: bool = True) -> Values:
        pl = lib("polars")
        y, top, ideal, rank = pl.col("label"), pl.col("top"), pl.col("ideal"), pl.col("rank")
        rows = (
            df.lazy()
            .set_sorted("qid")
            .group_by("qid")
            .agg(top=y.sort_by("pred", descending=True).head(K), ideal=y.sort(descending=True).head(K))
            .with_columns(rank=pl.int_ranges(1, top.list.len() + 1))
            .explode("top", "ideal", "rank", empty_as_null=False)
        )
        dcg, best = (((2.0**grade - 1) / (rank + 1).log(2)).sum() for grade in (top, ideal))
        scores = {"ndcg": dcg / best}
        if with_map:
            scores["map"] = ((top > 0).cum_sum() * (top > 0) / rank).sum() / (ideal > 0).sum()
        means = rows.group_by("qid").agg(**scores).select(pl.col(*scores).fill_nan(1).mean())
        return dict(means.collect().row(0, named=True))


class DuckDB(Peer):
    modules = ("duckdb",)

    def load(self, path: Path, names: list[str]) -> Any:
        db, source = lib("duckdb").connect(), "'" + str(path).replace("'", "''") + "'"
        if path.suffix == ".csv":
            types = "{label: 'TINYINT', pred: 'FLOAT', user: 'BIGINT', country: 'VARCHAR'}"
            source = f"read_csv({source}, header = true, auto_detect = false, columns = {types})"
        kind = "TABLE" if self.in_memory else "VIEW"
        db.execute("SET enable_progress_bar = false")
        db.execute(f"CREATE {kind} t AS SELECT {', '.join(names)} FROM {source}")
        return db

    @staticmethod
    def row(db: Any, sql: str) -> Values:
        result = db.execute(sql)
        return dict(zip((column[0] for column in result.description), result.fetchone(), strict=True))

    def auc(self, db: Any) -> Values:
        return self.row(
            db,
            """
            SELECT (sum(r) FILTER (label = 1) - sum(label) * (sum(label) + 1) / 2)
                   / (sum(label) * (count(*) - sum(label))) AS auc
            FROM (SELECT label, (rank() OVER w + count(*) OVER w) / 2 AS r FROM t WINDOW w AS (ORDER BY pred))""",
        )

    def aucpr(self, db: Any) -> Values:
        return self.row(
            db,
            """
            SELECT avg(p) FILTER (label = 1) AS aucpr
            FROM (SELECT label, sum(label) OVER w / count(*) OVER w AS p FROM t WINDOW w AS (ORDER BY pred DESC))""",
        )

    def binned_auc(self, db: Any) -> Values:
        return self.row(
            db,
            f"""
            SELECT sum(pos * (upto - neg / 2)) / (sum(pos) * sum(neg)) AS auc
            FROM (SELECT sum(label) AS pos, count(*) - pos AS neg, sum(neg) OVER (ORDER BY bin) AS upto
                  FROM (SELECT floor(pred * {BINS})::INT AS bin, label FROM t) GROUP BY bin)""",
        )

    def pointwise(self, db: Any) -> Values:
        return self.row(
            db,
            """
            SELECT -avg(ln(1 - e)) AS logloss, avg(e) AS mae, sqrt(avg(e * e)) AS rmse, sum(label) / sum(pred) AS copc
            FROM (SELECT label, pred, abs(pred::DOUBLE - label) AS e FROM t)""",
        )

    def gauc(self, db: Any) -> Values:
        return self.row(
            db,
            """
            SELECT sum(n * (ranks - pos * (pos + 1) / 2) / (pos * (n - pos))) / sum(n) AS gauc
            FROM (SELECT count(*) AS n, sum(label) AS pos, sum(r * label) AS ranks
                  FROM (SELECT user, label, (rank() OVER w + count(*) OVER w) / 2 AS r
                        FROM t SEMI JOIN (SELECT user FROM t WHERE label = 1) USING (user)
                        WINDOW w AS (PARTITION BY user ORDER BY pred))
                  GROUP BY user HAVING pos < n)""",
        )

    def ndcg(self, db: Any) -> Values:
        return self.ndcg_map(db, with_map=False)

    def ndcg_map(self, db: Any, with_map: bool = True) -> Values:
        dcg = "list_sum(list_transform({}, lambda y, i: ((1 << y::INT) - 1) / log2(i + 1)))".format
        ap = """, avg(coalesce(list_sum(list_transform(list_filter(range(1, len(top) + 1), lambda i: top[i] > 0),
                                                       lambda i, hits: hits / i))
                               / nullif(len(list_filter(ideal, lambda y: y > 0)), 0), (ideal[1] = 0)::INT)) AS map"""
        return self.row(
            db,
            f"""
            SELECT avg(coalesce({dcg("top")} / nullif({dcg("ideal")}, 0), 1)) AS ndcg {ap if with_map else ""}
            FROM (SELECT max_by(label::INT, pred, {K}) AS top, max(label::INT, {K}) AS ideal FROM t GROUP BY qid)""",
        )


class Rapidstats(Peer):
    modules, note = ("rapidstats.metrics",), "version 0.3.1 does not average ties"

    def auc(self, c: Columns) -> Values:
        return {"auc": lib("rapidstats.metrics").roc_auc(c["label"], c["pred"])}

    def aucpr(self, c: Columns) -> Values:
        return {"aucpr": lib("rapidstats.metrics").average_precision(c["label"], c["pred"])}


class Scors(Peer):
    modules = ("scors",)

    def auc(self, c: Columns) -> Values:
        return {"auc": lib("scors").roc_auc(c["label"].view(np.uint8), c["pred"])}

    def aucpr(self, c: Columns) -> Values:
        return {"aucpr": lib("scors").average_precision(c["label"].view(np.uint8), c["pred"])}


class PolarsDS(Peer):
    modules = ("polars", "polars_ds")
    load = Polars.load

    def auc(self, df: Any) -> Values:
        return {"auc": df.select(lib("polars_ds").query_roc_auc("label", "pred")).item()}


PEERS: dict[str, type[Peer]] = {
    "sklearn": Sklearn, "xgboost": XGBoost, "lightgbm": LightGBM, "polars": Polars, "duckdb": DuckDB,
    "numpy": Numpy, "rapidstats": Rapidstats, "scors": Scors, "polars_ds": PolarsDS,
}  # fmt: skip

lib = cache(importlib.import_module)


def measure(data: Path, workload: str, name: str, repeat: int) -> dict[str, Any]:
    file, names, metrics = WORKLOADS[workload]
    peer, path = PEERS[name](), data / file
    try:
        for module in peer.modules:
            lib(module)
    except ImportError as error:
        return {"note": f"skipped: {error.name} is not installed"}
    pa.chunked_array([[0]]).to_numpy()  # pyarrow imports pandas on first use
    peer.in_memory = workload.startswith("mem-")
    loaded = peer.load(path, names) if peer.in_memory else None
    times = []
    for _ in range(repeat):
        peer.prepare(path, names, metrics)
        wall, cpu = time.perf_counter(), time.process_time()
        frame = loaded if peer.in_memory else peer.load(path, names)
        values = {key: float(value) for metric in metrics for key, value in getattr(peer, metric)(frame).items()}
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
        del frame
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    seconds, cpu_seconds = min(times)
    return {"seconds": seconds, "cpu_seconds": cpu_seconds, "peak_mib": round(peak), "values": values, "note": peer.note}


def describe(result: dict[str, Any]) -> str:
    text = f"{result['workload']:<17}{result['peer']:<11}"
    if "seconds" in result:
        values = " ".join(f"{key}={value:.8f}" for key, value in result["values"].items())
        text += f"{result['seconds']:7.3f} s  cpu {result['cpu_seconds']:6.3f} s {result['peak_mib']:5} MiB  {values} "
    return f"{text}{result['note']}".rstrip()


# NumPy's AVX-512 sort is several times slower than its AVX2 one on some CPUs (Zen 4), so the faster of the two counts.
NUMPY_MODES = [{}, {"NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR"}]


def run_child(case: list[str], env: dict[str, str]) -> dict[str, Any]:
    child = subprocess.run([sys.executable, __file__, "--child", *case], stdout=subprocess.PIPE, text=True, env=os.environ | env)
    return {"note": "failed"} if child.returncode else dict(json.loads(child.stdout.splitlines()[-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time other tools on the benchmark workloads.")
    parser.add_argument("--data", type=Path, required=True, help="folder written by make_data.py")
    parser.add_argument("--only", choices=WORKLOADS, action="append", help="workload to run (repeatable)")
    parser.add_argument("--peer", choices=PEERS, action="append", help="peer to run (repeatable)")
    parser.add_argument("--repeat", type=int, default=3, help="runs per case; the fastest is reported")
    parser.add_argument("--json", action="store_true", help="print one JSON object per line")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.child:
        print(json.dumps(measure(args.data, args.only[0], args.peer[0], args.repeat)))
        return

    failed = False
    for workload in args.only or WORKLOADS:
        for name in args.peer or PEERS:
            if not all(hasattr(PEERS[name], metric) for metric in WORKLOADS[workload][2]):
                continue
            case = [f"--data={args.data}", f"--only={workload}", f"--peer={name}", f"--repeat={args.repeat}"]
            outcomes = [run_child(case, env) for env in (NUMPY_MODES if name == "numpy" else [{}])]
            outcome = min(outcomes, key=lambda found: found.get("seconds", float("inf")))
            failed |= outcome["note"] == "failed"
            result = {"workload": workload, "peer": name, **outcome}
            print(json.dumps(result) if args.json else describe(result), flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
