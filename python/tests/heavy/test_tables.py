"""Tables that their own libraries read."""

import importlib.util

import datasets
import deltalake
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet
import pytest
from pyiceberg.catalog.sql import SqlCatalog

import assay
from support import assert_close, clicks

ROWS = pa.table(clicks(150_000) | {'odd "name"': range(150_000)})
ROWS = ROWS.set_column(0, "label", ROWS["label"].cast(pa.int32()))
STALE = ROWS.set_column(0, "label", pa.array([1] * len(ROWS), pa.int32()))
SPECS = ["auc", "logloss", "gauc"]


def arrow(folder):
    pyarrow.dataset.write_dataset(ROWS, folder, format="parquet", max_rows_per_file=40_000, max_rows_per_group=40_000)
    return pyarrow.dataset.dataset(folder)


def delta_path(folder):
    deltalake.write_deltalake(folder, STALE)
    deltalake.write_deltalake(folder, ROWS, mode="overwrite")
    return folder


def iceberg(folder):
    catalog = SqlCatalog("local", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}")
    catalog.create_namespace("logs")
    table = catalog.create_table("logs.clicks", ROWS.schema)
    table.append(STALE)
    table.overwrite(ROWS)
    return table


def hugging_face(_):
    return datasets.Dataset(pa.concat_tables([STALE.slice(0, 9), ROWS])).select([*range(10, len(ROWS) + 9), 9])


TABLES = {
    "polars": lambda _: pl.from_arrow(ROWS).lazy(),
    "arrow": arrow,
    "duckdb": lambda _: duckdb.from_arrow(ROWS),
    "hugging face": hugging_face,
    "hugging face stream": lambda _: datasets.Dataset(ROWS).to_iterable_dataset(),
    "delta": lambda folder: deltalake.DeltaTable(delta_path(folder)),
    "delta path": delta_path,
    "iceberg": iceberg,
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_gives_what_its_rows_do(kind, tmp_path):
    table = TABLES[kind](tmp_path)
    roles = {"group": "user", "weight": 'odd "name"'}
    want = assay.evaluate(ROWS, SPECS, where="weight > 0", **roles)
    assert_close(assay.evaluate(table, SPECS, where="weight > 0", memory="64MiB", **roles), want)
    assert_close(assay.Evaluator(SPECS, where="weight > 0").add(table, **roles).report(), want)
    assert assay.compare(table, "auc", baseline=table, group="user").result("auc").details["delta"] == 0
    assert_close(assay.evaluate(table), assay.evaluate(ROWS))
    with pytest.raises(assay.Error, match=r'no column "usr".*did you mean user'):
        assay.evaluate(table, "gauc", group="usr")


def test_other_columns_are_not_read(tmp_path):
    want = assay.evaluate(ROWS, "auc")
    unreadable = pl.from_arrow(ROWS).lazy().with_columns(bad=pl.col("user").cast(pl.String).str.to_date("%Y-%m-%d"))
    assert_close(assay.evaluate(unreadable, "auc"), want)
    assert_close(assay.evaluate(duckdb.from_arrow(ROWS).project("*, cast('x' || user as int) as bad"), "auc"), want)
    with pytest.raises(Exception, match="convert"):
        assay.evaluate(duckdb.from_arrow(ROWS).project("*, cast('x' || user as int) as bad"), "auc", by="bad")


def test_a_delta_path_names_deltalake(tmp_path, monkeypatch):
    delta_path(tmp_path)
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(assay.Error, match="pip install deltalake"):
        assay.evaluate(tmp_path, "auc")


def test_splits_are_refused():
    with pytest.raises(assay.Error, match="dict of splits"):
        assay.evaluate(datasets.DatasetDict(test=datasets.Dataset(ROWS)), "auc")


def test_runs_and_judgements():
    run = pl.LazyFrame({"qid": ["a", "a"], "docno": ["x", "y"], "score": [2.0, 1.0]})
    qrels = duckdb.sql("select 'a' as query_id, 'y' as doc_id, 1 as relevance")
    assert assay.evaluate(run, "mrr", qrels=qrels)["mrr"] == 0.5
