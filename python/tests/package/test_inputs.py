import datetime
import decimal
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn import metrics

import assay
from support import SPECS, assert_close, clicks

ROWS = clicks()
TEXT = ROWS | {"user": np.array([f"é{user}" for user in ROWS["user"]])}
WANT = assay.evaluate(ROWS, SPECS, group="user")


def chunked(rows):
    return pa.Table.from_batches(pa.table(rows).to_batches(700))


def each(convert, rows=ROWS):
    return lambda: {name: convert(column) for name, column in rows.items()}


def unaligned(a):
    return np.frombuffer(b"\0" + a.tobytes(), a.dtype, offset=1)


FORMS = {
    "lists": each(np.ndarray.tolist, TEXT),
    "strided": each(lambda a: np.repeat(a, 2)[::2]),
    "reversed": each(lambda a: a[::-1].copy()[::-1]),
    "big-endian": each(lambda a: a.astype(a.dtype.newbyteorder(">")), TEXT),
    "unaligned and read-only": each(unaligned),
    "one-column matrices": each(lambda a: a[:, None]),
    "objects": each(lambda a: a.astype(object)),
    "halves": each(lambda a: a.astype(np.float16)),
    "long doubles": each(lambda a: a.astype(np.longdouble)),
    "bytes": lambda: ROWS | {"user": np.char.encode(TEXT["user"]), "label": ROWS["label"] > 0},
    "numpy strings": lambda: ROWS | {"user": TEXT["user"].astype("T")},
    "structured": lambda: pd.DataFrame(ROWS).to_records(),
    "pandas": lambda: pd.DataFrame(TEXT, index=np.arange(3000)[::-1]).assign(other=object()),
    "pandas nullable": lambda: pd.DataFrame(TEXT).convert_dtypes(),
    "pandas arrow": lambda: pd.DataFrame(TEXT).convert_dtypes(dtype_backend="pyarrow"),
    "pandas categorical": lambda: pd.DataFrame(TEXT).astype("category"),
    "pandas categorical of objects": lambda: ROWS | {"user": pd.Categorical(TEXT["user"], pd.Index(set(TEXT["user"]), object))},
    "pandas sparse": each(lambda a: pd.Series(pd.arrays.SparseArray(a))),
    "pandas upper case": lambda: pd.DataFrame(ROWS).rename(columns=str.upper),
    "polars": lambda: pl.DataFrame(TEXT).with_columns(other=pl.lit(1, pl.Int128)),
    "polars chunked": lambda: pl.from_arrow(chunked(TEXT), rechunk=False),
    "polars categorical": lambda: pl.DataFrame(TEXT).cast({"user": pl.Categorical, "label": pl.Boolean}),
    "polars series": each(pl.Series, TEXT),
    "arrow": lambda: chunked(TEXT),
    "arrow batch": lambda: pa.record_batch(TEXT),
    "arrow sliced": each(lambda a: pa.array(np.concatenate([a[:3], a]))[3:], TEXT),
    "arrow dictionaries": each(lambda a: pa.chunked_array([pa.array(p).dictionary_encode() for p in np.split(a, 3)]), TEXT),
    "arrow stream": lambda: chunked(TEXT).to_reader(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_values(form):
    assert_close(assay.evaluate(FORMS[form](), SPECS, label="label", pred="pred", group="user"), WANT)
    assert_close(assay.Evaluator(SPECS).add(FORMS[form](), group="user").report(), WANT)


def test_paths(tmp_path):
    for i, batch in enumerate(chunked(TEXT).to_batches()):
        pq.write_table(pa.table(batch), tmp_path / f"{i}.parquet")
    for data in (tmp_path, str(tmp_path / "*.parquet"), sorted(tmp_path.iterdir())):
        assert_close(assay.evaluate(data, SPECS, group="user"), WANT)
        assert_close(assay.Evaluator(SPECS).add(data, group="user").report(), WANT)
    with pytest.raises(FileNotFoundError, match=r"nothing\.csv"):
        assay.evaluate(tmp_path / "nothing.csv", "auc")


GAP = [0.25, None, 0.75]


@pytest.mark.parametrize(
    "column",
    [
        GAP,
        [1, np.nan, 2],
        ["1", pd.NA, "2"],
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        np.ma.array([[1], [2], [3]], mask=[[0], [1], [0]]),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([False, None, True], dtype="boolean"),
        pd.Series(["1", None, "3"], dtype="string[python]"),
        pd.Series(["1", None, "3"], dtype="category"),
        pd.Categorical(["1", None, "3"], pd.Index(["3", "1"], object)),
        pa.DictionaryArray.from_arrays([2, 0, 1], [None, "3", "1"]),
        pd.to_datetime(pd.Series(["2026-01-01", None, "2026-01-02"]), utc=True),
        np.array([1, "NaT", 2], "m8[s]"),
        pl.Series([1, None, 3]),
        pa.array([decimal.Decimal("0.1"), None, decimal.Decimal("0.2")]),
    ],
    ids=repr,
)
def test_a_gap_is_refused_or_skipped(column):
    with pytest.raises(assay.InputError, match=r'^index 1: column "pred": the score is missing.*missing="skip"') as caught:
        assay.evaluate(None, "auc", label=[0, 1, 1], pred=column)
    assert (caught.value.file, caught.value.row, caught.value.column) == (None, 2, "pred")
    report = assay.evaluate(None, "auc", label=[0, 0, 1], pred=column, missing="skip")
    assert (report["auc"], report.rows) == (1, 2)


@pytest.mark.parametrize(
    "ids",
    [[2**63, 2**63 + 1], [2**64 - 1, -1], [2**70, 2**70 + 1], ["7", "007"], ["a", "a\0"], [2**53 + 1, 0.5], [b"\xff", b"\xfe"]],
)
def test_different_ids_stay_different(ids):
    group = [ids[0], ids[0], ids[1], ids[1]]
    assert assay.evaluate(None, "gauc", label=[0, 1, 0, 1], pred=[1, 2, 3, 4], group=group).result("gauc").details["groups"] == 2


def test_times_are_read_as_in_a_file(tmp_path):
    days = [datetime.datetime(2026, 1, day, 9) for day in (1, 1, 2)]
    frame = pd.DataFrame({"label": [0, 1, 1], "pred": [0.1, 0.2, 0.3], "at": days})
    frame.to_parquet(tmp_path / "f.parquet")
    want = assay.evaluate(tmp_path / "f.parquet", "count", by="at", where="at < '2026-01-02'").to_dict()
    assert want["results"][1]["slice"] == {"at": "2026-01-01 09:00:00"}
    for data in (frame, pl.from_pandas(frame), frame.to_dict("list"), frame.astype({"at": "M8[s]"})):
        assert assay.evaluate(data, "count", by="at", where="at < '2026-01-02'").to_dict() == want


def test_a_score_for_each_class():
    rng = np.random.default_rng(1)
    label, scores = rng.integers(0, 3, 200), rng.dirichlet([1, 1, 1], 200)
    want = pytest.approx(metrics.log_loss(label, scores), abs=1e-12)
    lists = pa.FixedSizeListArray.from_arrays(scores.ravel(), 3)
    for pred in (scores, np.asfortranarray(scores), scores.tolist(), pd.DataFrame(scores), pd.Series(list(scores)), lists):
        assert assay.evaluate(None, "mlogloss", label=label, pred=pred)["mlogloss"] == want
    named = pd.DataFrame(scores, columns=["a", "b", "c"]).assign(label=np.array(["a", "b", "c"])[label])
    assert assay.evaluate(named, "mlogloss", pred="a,b,c")["mlogloss"] == want
    assert assay.Evaluator("mlogloss").add(named, pred="a,b,c").report()["mlogloss"] == want
    assert assay.Evaluator("mlogloss", classes="a,b,c").add(label=named.label, pred=scores).report()["mlogloss"] == want


def test_models_and_arrays_beside_a_table():
    frame, auc = pl.DataFrame(ROWS | {"flipped": -ROWS["pred"]}), WANT["auc"]
    assert dict(assay.evaluate(frame, "auc", pred=["pred", "flipped"])) == {
        ("auc", "pred"): auc,
        ("auc", "flipped"): pytest.approx(1 - auc),
    }
    assert assay.evaluate(frame, "auc", pred=-ROWS["pred"])["auc"] == pytest.approx(1 - auc)
    report = assay.evaluate(
        frame, "auc", label=["yes" if y else "no" for y in ROWS["label"]], positive="yes", pred={"a": "pred", "b": ROWS["pred"]}
    )
    assert report["auc", "a"] == report["auc", "b"] == auc
    with pytest.raises(KeyError, match="2 results match"):
        report["auc"]
    assert assay.evaluate(pd.DataFrame([[0, 0.1], [1, 0.2]]), "auc", label=0, pred=1)["auc"] == 1
    assert assay.evaluate(pa.table({"m": [{"y": 0, "p": 0.1}, {"y": 1, "p": 0.2}]}), "auc", label="m.y", pred="m.p")["auc"] == 1
    assert assay.evaluate({"x": [5, 6]}, "count")["count"] == 2


@pytest.mark.parametrize(
    ("data", "keywords", "error", "words"),
    [
        ({"label": [0], "prd": [1]}, {}, assay.Error, 'no column "pred" for pred=; did you mean "prd"'),
        (pa.table({"label": [0], "prd": [1]}), {}, assay.Error, 'did you mean "prd"'),
        (pa.table({"label": [0], "prd": [1]})[:0].to_reader(), {}, assay.Error, 'did you mean "prd"'),
        (pd.DataFrame([[0, 1, 2]], columns=["label", "pred", "pred"]), {}, assay.Error, "could both be"),
        ({"label": [0, 1], "pred": [1]}, {}, assay.Error, "one length"),
        ({"label": [0, 1], "pred": [1]}, {"step_rows": 1}, assay.Error, "one length"),
        ({"label": [0], "pred": np.ones((1, 1, 1))}, {}, assay.Error, r"shape \(1, 1, 1\)"),
        ({"label": [0], "pred": 0.5}, {}, assay.Error, r"shape \(\)"),
        ({"label": [0], "pred": np.ones(1, complex)}, {}, assay.Error, "complex"),
        ({"label": [0, 1], "pred": [[1, 2], [1]]}, {}, assay.Error, "several lengths"),
        (pa.table({"label": [0, 1], "pred": [[1, 2], [1, 2, 3]]}), {}, assay.InputError, "index 1.*3 elements"),
        ({"label": [0], "pred": [2**53 + 1]}, {}, assay.InputError, "more digits"),
        (chunked(ROWS | {"label": np.arange(3000) // 1200}), {}, assay.InputError, "index 2400"),
        (ROWS, {"weight": np.ones((3000, 2))}, assay.Error, "2 values in each row"),
        (ROWS, {"pred": ["pred", "wieght"]}, assay.Error, 'did you mean "weight"'),
        (ROWS, {"wieght": "weight"}, TypeError, "no option 'wieght'"),
        (ROWS, {"missing": "drop"}, assay.Error, "choose from error, skip"),
        (ROWS, {"threads": "two"}, assay.Error, "threads cannot be a string"),
        (ROWS, {"pred_file": "q.txt"}, assay.Error, "only with rows from files"),
        ("f.csv", {"pred": np.ones(2)}, assay.Error, "the data is a file"),
        (None, {"label": "y"}, assay.Error, "there is no data"),
        (np.ones(3), {}, TypeError, "data cannot be a ndarray"),
    ],
)
def test_refusals(data, keywords, error, words):
    with pytest.raises(error, match=words):
        assay.evaluate(data, "auc", **keywords)


def test_no_rows():
    for data in ({"label": [], "pred": []}, pd.DataFrame(ROWS)[:0], pl.DataFrame(ROWS)[:0], chunked(ROWS)[:0]):
        assert assay.evaluate(data, "auc").result("auc").reason == "there are no rows, or none has weight"


@pytest.mark.parametrize("wrap", [dict, lambda rows: pd.DataFrame(rows, copy=False), pa.table])
def test_contiguous_arrays_are_not_copied(wrap):
    data, arrow_before = wrap(clicks(1_000_000)), pa.default_memory_pool().total_bytes_allocated()
    tracemalloc.start()
    assay.evaluate(data, "gauc", group="user", weight="weight")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak + pa.default_memory_pool().total_bytes_allocated() - arrow_before < 100_000


def test_arrow_memory_is_given_back():
    before = pa.total_allocated_bytes()
    table = chunked(TEXT | {"pred": [[1 - p, p] for p in ROWS["pred"]], "bad": ROWS["label"] + 5})
    table = table.set_column(2, "user", table["user"].dictionary_encode())
    for data in (table, table.to_reader(), dict(zip(table.column_names, table.columns, strict=True))):
        assert assay.evaluate(data, "gauc", group="user")["gauc"] == WANT["gauc"]
    for data in (table, table.to_reader()):
        with pytest.raises(assay.InputError):
            assay.Evaluator("auc").add(data, label="bad")
    assert pa.total_allocated_bytes() > before
    del table, data
    assert pa.total_allocated_bytes() == before
