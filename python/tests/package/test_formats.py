"""Read what pandas, PyArrow, NumPy and openpyxl write, and get what the same rows give as plain CSV."""

import datetime
import decimal
import gzip
import json
import subprocess
import uuid

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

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
VECTOR = pa.struct({"type": pa.int8(), "size": pa.int32(), "indices": pa.list_(pa.int32()), "values": pa.list_(pa.float64())})


def vector(p):
    """Return the scores of two classes as Spark ML stores them."""
    if p in (0, 1):
        return {"type": 0, "size": 2, "indices": [int(p)], "values": [1.0]}
    return {"type": 1, "size": None, "indices": None, "values": [1 - p, p]}


TYPES = [
    ("pred", pa.array(map(vector, FRAME.pred), VECTOR)),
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


@pytest.mark.parametrize("name", ["a.feather", "a.arrows"])
def test_runs(tmp_path, want, name):
    table = pa.table({name: pc.run_end_encode(TABLE[name]) for name in TABLE.column_names})
    ARROW_WRITERS[name](table, tmp_path / name)
    assert results(tmp_path / name, *FLAGS) == want
    ARROW_WRITERS[name](pa.table({"pred": pc.run_end_encode(pa.array([1, 1, None, None, 4]))}), tmp_path / name)
    assert results(tmp_path / name, "-m", "sum", "--missing=skip") == [("sum", {}, 3, 2)]


@pytest.mark.parametrize("write", [pl.DataFrame.write_ipc, pl.DataFrame.write_ipc_stream])
def test_integers_of_128_bits(tmp_path, want, write):
    wide = {"signed": pl.lit(-(2**100), pl.Int128), "unsigned": pl.lit(2**127 + 1, pl.UInt128)}
    write(pl.from_arrow(TABLE).select(pl.lit([1], pl.List(pl.Int128)).alias("list"), pl.all(), **wide), tmp_path / "a")
    assert results(tmp_path / "a", *FLAGS) == want
    slices = [r[1] for r in results(tmp_path / "a", "-m", "count", "--by=signed,unsigned")]
    assert slices == [{}, {"signed": str(-(2**100)), "unsigned": str(2**127 + 1)}]


def test_vectors_in_memory(want):
    vectors = pa.array(map(vector, FRAME.pred), VECTOR)
    table = pa.table({"label": TABLE["label"], "pred": pa.chunked_array([vectors[:1000], vectors[1000:]])})
    assert assay.evaluate(table, "auc").results[0].value == want[0][3]


def test_vectors_that_would_not_fit_in_memory():
    empty = {"type": 0, "size": 2**16, "indices": [], "values": []}
    with pytest.raises(assay.Error, match="give fewer rows at a time"):  # A step cannot go in pieces.
        assay.Evaluator("sum", window=2).add(pa.table({"pred": pa.array([empty] * 10**5, VECTOR)}))
    assert assay.evaluate(pa.table({"pred": pa.array([empty] * 2, VECTOR)}), "sum").results[0].value == 0
    last = {"type": 0, "size": 2**10, "indices": [2**10 - 1], "values": [0.5]}
    assert assay.evaluate(pa.table({"pred": pa.array([last] * 10**4, VECTOR)}), "sum").result("sum").details["total"] == 5000


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_dates_in_a_workbook(tmp_path, epoch):
    time = datetime.datetime(2024, 5, 1, 9, 30)
    cells = [
        (time.date(), "mm-dd-yy", "2024-05-01"),
        (time.date(), r"[$-407]d\.\ mmmm\ yyyy;@", "2024-05-01"),
        (time.date(), "mmm", "2024-05-01"),
        (time, "mm-dd-yy", "2024-05-01 09:30:00"),
        (time, "h:mm AM/PM", "2024-05-01 09:30:00"),
        (time.replace(microsecond=250_000), "yyyy-mm-dd hh:mm:ss.000", "2024-05-01 09:30:00.25"),
        (time.replace(hour=0, minute=0), "m/d/yy h:mm", "2024-05-01 00:00:00"),
        (45413, '0 "days"', "45413"),
        (45413, "#,##0.00_);[Red](#,##0.00)", "45413"),
        (45413, "0.00E+00", "45413"),
        (400.5, "[h]:mm:ss", "400.5"),
    ]
    book = openpyxl.Workbook()
    book.epoch = epoch
    for column, (value, code, _) in enumerate(cells, 1):
        book.active.cell(1, column, f"c{column}")
        book.active.cell(2, column, value).number_format = code
    book.save(tmp_path / "a.xlsx")
    got = results(tmp_path / "a.xlsx", "-m", "count", *(f"--by=c{i + 1}" for i in range(len(cells))))
    assert [text for r in got for text in r[1].values()] == [text for _, _, text in cells]
    assert results(tmp_path / "a.xlsx", "-m", "sum", "--pred=c4") == [("sum", {}, 1, 1714555800)]


def test_a_hidden_sheet_is_passed_over(tmp_path):
    def read(hidden_column, state, *flags):
        book = openpyxl.Workbook()
        for sheet, column, value in [(book.active, hidden_column, 1), (book.create_sheet("new"), "pred", 2)]:
            sheet.append([column])
            sheet.append([value])
        book.active.sheet_state, book.active = state, 1
        book.save(tmp_path / "a.xlsx")
        return subprocess.run([ASSAY, "eval", tmp_path / "a.xlsx", "-m", "sum", *flags], capture_output=True, text=True)

    out = read("pred", "hidden").stdout
    assert "total=2" in out
    assert 'read the sheet "new", and not the hidden "Sheet"' in out
    assert "total=1" in read("pred", "visible").stdout
    out = read("other", "veryHidden").stdout
    assert "total=2" in out
    assert "notice" not in out
    assert 'the first visible sheet, "new"' in read("other", "hidden", "--pred=other").stderr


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
