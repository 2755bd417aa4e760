"""Read what pandas, PyArrow, NumPy and openpyxl write, and get what the same rows give as plain CSV."""

import datetime
import decimal
import gzip
import json
import subprocess
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

import assay
from support import ASSAY

ROWS = 3000
rng = np.random.default_rng(1)
FRAME = pd.DataFrame(
    {
        "label": rng.integers(0, 2, ROWS),
        "pred": rng.integers(0, 65, ROWS) / 64,  # exact in float16 and in six decimals
        "user": rng.integers(0, 40, ROWS) + 2**53,
        "day": [datetime.date(2024, 5, int(d)) for d in np.sort(rng.integers(1, 4, ROWS))],
    }
)
TABLE = pa.Table.from_pandas(FRAME)
FLAGS = ["-m", "auc,logloss,gauc,ndcg@5", "--group", "user", "--by", "day"]


def results(*args, stdin=None):
    out = subprocess.check_output([ASSAY, "eval", *args, "--format=json"], input=stdin)
    return [(r["metric"], r["slice"], r["rows"], pytest.approx(r["value"], abs=1e-12)) for r in json.loads(out)["results"]]


@pytest.fixture(scope="module")
def want():
    return results("-", *FLAGS, stdin=FRAME.to_csv(index=False).encode())


def arrow_stream(table, path):
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=700)


ARROW_WRITERS = {
    "a.parquet": lambda table, path: pq.write_table(table, path, row_group_size=1100, data_page_size=300),
    "v2.parquet": lambda table, path: pq.write_table(
        table, path, data_page_version="2.0", use_dictionary=False, compression="zstd"
    ),
    "int.parquet": lambda table, path: pq.write_table(table, path, store_decimal_as_integer=True, compression="lz4"),
    "a.feather": lambda table, path: pyarrow.feather.write_feather(table, path, chunksize=900),
    "a.arrows": arrow_stream,
}
DECIMALS = [decimal.Decimal(str(p)) for p in FRAME.pred]
TYPES = [
    *[("label", TABLE["label"].cast(t)) for t in (pa.bool_(), pa.int8(), pa.uint16(), pa.float32(), pa.string())],
    ("pred", pa.array(FRAME.pred.to_numpy(np.float16))),
    *[("pred", pa.array(DECIMALS, t)) for t in (pa.decimal128(7, 6), pa.decimal128(30, 20), pa.decimal256(50, 6))],
    ("pred", pa.array([[1 - p, p] for p in FRAME.pred], pa.list_(pa.float32()))),
    ("pred", pa.array([[1 - p, p] for p in FRAME.pred], pa.list_(pa.float64(), 2))),
    ("pred", pa.array([[p] for p in FRAME.pred], pa.large_list(pa.float64()))),
    *[("user", TABLE["user"].cast(t)) for t in (pa.uint64(), pa.large_string(), pa.decimal128(20, 0))],
    ("user", TABLE["user"].cast(pa.string()).dictionary_encode()),
    ("user", TABLE["user"].cast(pa.string()).cast(pa.binary())),
]


@pytest.mark.parametrize("name", ARROW_WRITERS)
@pytest.mark.parametrize(("column", "values"), TYPES, ids=[f"{column}-{values.type}" for column, values in TYPES])
def test_typed_columns(tmp_path, want, name, column, values):
    ARROW_WRITERS[name](TABLE.set_column(TABLE.column_names.index(column), column, values), tmp_path / name)
    assert results(tmp_path / name, *FLAGS) == want


@pytest.mark.parametrize("name", ARROW_WRITERS)
def test_nulls_structs_and_timestamps(tmp_path, name):
    scores = pa.array([None, [0.25, 0.5], [], [1.0, None], [0.0, 2.0]])
    inner = pa.array([{"x": 1}, {"x": 2}, {"x": None}, None, {"x": 4}])
    times = pa.array([datetime.datetime(2024, 5, 1, h, 30) for h in range(5)], pa.timestamp("us"))
    ARROW_WRITERS[name](pa.table({"p": scores, "s": inner, "ts": times}), tmp_path / name)
    flags = [tmp_path / name, "-m", "sum", "--missing=skip"]
    assert results(*flags, "--pred=p") == [("sum", {}, 2, 1.375)]
    got = results(*flags, "--pred=s.x", "--where", "ts > '2024-05-01T00:45'", "--by=ts")
    assert [r[1:] for r in got] == [({}, 2, 3), ({"ts": "2024-05-01 01:30:00"}, 1, 2), ({"ts": "2024-05-01 04:30:00"}, 1, 4)]


def test_uuids_and_old_timestamps(tmp_path):
    ids, time = [uuid.UUID(int=n) for n in (7, 2**127 + 2**40)], datetime.datetime(1969, 7, 20, 20, 17, 40)
    table = pa.table({"id": pa.array([i.bytes for i in ids], pa.uuid()), "ts": pa.array([time, time], pa.timestamp("ns"))})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    slices = [r[1] for r in results(tmp_path / "a.parquet", "-m", "count", "--by=id,ts")]
    assert slices == [{}, *({"id": str(i), "ts": str(time)} for i in ids)]


def test_rows_that_use_only_the_end_of_a_dictionary():
    site = pa.DictionaryArray.from_arrays([3, 2, 3], ["unused", "also unused", "app", "web"])
    report = assay.evaluate(pa.table({"pred": [1.0, 2.0, 4.0], "site": site}), "sum", by="site")
    assert [(r.slice, r.value) for r in report.results[1:]] == [({"site": "app"}, 2), ({"site": "web"}, 2.5)]


def npy_2(path):
    with path.open("wb") as file:
        np.lib.format.write_array(file, TEXT.to_records(index=False, column_dtypes=RECORDS), version=(2, 0))


TEXT = FRAME.assign(day=FRAME.day.astype(str))
ARRAYS = {"label": FRAME.label.to_numpy(bool), "user": FRAME.user.to_numpy(), "day": TEXT.day.to_numpy("U10")}
RECORDS = {"label": "?", "pred": ">f4", "user": "<i8", "day": "datetime64[D]"}
WRITERS = {
    "index.csv": lambda path: FRAME.assign(label=FRAME.label == 1).to_csv(path),
    "german.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n"),
    "excel.txt": lambda path: FRAME.to_csv(path, sep="\t", encoding="utf-16"),
    "a.tsv.gz": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "a.csv.zst": lambda path: path.write_bytes(pa.compress(FRAME.to_csv().encode(), "zstd", asbytes=True)),
    "a.parquet.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_parquet())),
    "a.jsonl": lambda path: TEXT.to_json(path, orient="records", lines=True),
    "a.xlsx": lambda path: TEXT.assign(user=TEXT.user.astype(str)).to_excel(path, startrow=2, startcol=1),
    "a.npy": lambda path: np.save(path, TEXT.to_records(index=False, column_dtypes=RECORDS)),
    "2.npy": npy_2,
    "a.npz": lambda path: np.savez(path, pred=FRAME.pred.to_numpy(np.float16), **ARRAYS),
    "rows.npz": lambda path: np.savez_compressed(path, pred=np.column_stack([1 - FRAME.pred, FRAME.pred]).copy("C"), **ARRAYS),
    "columns.npz": lambda path: np.savez(path, pred=np.column_stack([1 - FRAME.pred, FRAME.pred]).copy("F"), **ARRAYS),
    "hive": lambda path: FRAME.to_parquet(path, partition_cols=["day"]),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(tmp_path, want, name):
    WRITERS[name](tmp_path / name)
    assert results(tmp_path / name, *FLAGS) == want
    if (tmp_path / name).is_file():
        assert results("-", *FLAGS, stdin=(tmp_path / name).read_bytes()) == want


@pytest.mark.parametrize("order", ["C", "F"])
def test_plain_arrays(tmp_path, want, order):
    np.save(tmp_path / "both.npy", FRAME[["label", "pred"]].to_numpy().copy(order))
    np.save(tmp_path / "y.npy", FRAME.label)
    np.save(tmp_path / "p.npy", FRAME.pred)
    assert results(tmp_path / "both.npy", "-m", "auc") == want[:1]
    assert results(tmp_path / "y.npy", "--pred-file", tmp_path / "p.npy", "-m", "auc") == want[:1]


def test_values_per_group_open_in_pandas(tmp_path):
    for name in ("g.csv", "g.parquet"):
        overall = results("-", "-m", "uauc,mrr", "--group=user", "--per-group", tmp_path / name, stdin=FRAME.to_csv().encode())
        table = (pd.read_csv if name.endswith("csv") else pd.read_parquet)(tmp_path / name)
        assert list(table.columns) == ["user", "uauc", "mrr"]
        assert table.user.astype(int).tolist() == sorted(set(FRAME.user))
        assert [table.uauc.mean(), table.mrr.mean()] == [r[3] for r in overall]
