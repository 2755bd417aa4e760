"""Time assay.spark beside MLlib's exact AUC on a cluster of two executors, and measure what moves.

python bench/spark.py --data DATA/ctr.parquet
"""

import argparse
import json
import os
import sys
import time
import urllib.request
from typing import Any

import pyspark
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.sql import SparkSession

import assay.spark
from timing import best_of


def shuffled_bytes(spark: Any) -> int:
    """Return all that has been shuffled so far, by Spark's own count."""
    time.sleep(1)  # Its listener lags.
    context = spark.sparkContext
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/stages") as stages:
        return sum(stage["shuffleWriteBytes"] for stage in json.load(stages))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="Parquet with the columns label, pred and user")
    args = parser.parse_args()
    os.environ.update(SPARK_HOME=pyspark.__path__[0], PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    spark = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.showConsoleProgress", "false").getOrCreate()
    narrow = spark.read.parquet(args.data)
    wide = narrow.withColumn("pred", narrow.pred.cast("double") + pyspark.sql.functions.rand(1) * 1e-9)
    roles: dict[str, Any] = dict.fromkeys(["label", "pred", "weight", "shows"])
    best_of(lambda: assay.spark.evaluate(narrow, "auc"), 1)  # starts the workers
    for name, df, metrics in (
        ("float32", narrow, "auc,aucpr,ap,ks"),
        ("float64", wide, "auc,aucpr,ap,ks"),
        ("float32", narrow, "gauc"),
    ):
        for part in (df.sample(0.1, seed=1), df):
            rows, before = part.count(), shuffled_bytes(spark)
            job = assay.spark._Job(metrics, None, roles | {"group": "user" if metrics == "gauc" else None}, {})
            summaries, _ = assay.spark._summaries(part, job, None)
            moved, received = (shuffled_bytes(spark) - before) / rows, sum(map(len, summaries))
            print(f"{metrics}, {name}, {rows} rows: {moved:.2f} bytes a row shuffled, {received} to the driver")
    ours, got = best_of(lambda: assay.spark.evaluate(narrow, "auc")["auc"], patience=60)
    print(f"assay {ours:.1f} s", flush=True)
    mllib = BinaryClassificationEvaluator(rawPredictionCol="pred", numBins=0)
    theirs, want = best_of(lambda: mllib.evaluate(narrow.withColumn("pred", narrow.pred.cast("double"))), 1)  # It takes minutes.
    print(f"MLlib {theirs:.1f} s, {theirs / ours:.1f}x; the values differ by {abs(got - want):.1e}")
    spark.stop()


if __name__ == "__main__":
    main()
