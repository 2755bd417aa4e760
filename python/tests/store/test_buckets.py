"""The command and the package against a real S3 server, on objects that PyArrow wrote."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from pyarrow.fs import FileSelector, copy_files

import assay
from relay import Relay
from support import ASSAY, ROOT, clicks, command

RNG = np.random.default_rng(0)
ROWS = pa.table(clicks(1_000_000) | {"pred": RNG.random(1_000_000), "wide": RNG.random(1_000_000), "n": np.arange(1_000_000)})


@pytest.fixture
def relay(store, monkeypatch):
    relay = Relay()
    monkeypatch.setenv("AWS_ENDPOINT_URL", relay.url)
    yield relay
    relay.close()


@pytest.fixture
def log(store, bucket):
    pq.write_table(ROWS, f"{bucket}/log.parquet", filesystem=store, row_group_size=250_000, use_dictionary=False)
    return f"s3://{bucket}/log.parquet"


def flat(*args):
    return json.loads(command(*args, "--format=flat"))


def refusal(*args):
    done = subprocess.run([ASSAY, *map(str, args)], capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert not re.search("KEYID|secret|Signature=", done.stdout + done.stderr)
    return done.stderr


def names_in(store, bucket):
    return [info.base_name for info in store.get_file_info(FileSelector(bucket, recursive=True)) if info.is_file]


def test_more_objects_than_one_page_lists(store, bucket, tmp_path):
    rows = ROWS[:12_000].append_column("day", [np.arange(12_000) % 3])
    sizes = {"max_rows_per_file": 10, "max_rows_per_group": 10}
    ds.write_dataset(rows, tmp_path / "log", format="parquet", partitioning=["day"], partitioning_flavor="hive", **sizes)

    def upload(path):
        with store.open_output_stream(f"{bucket}/{path.relative_to(tmp_path)}") as out:
            out.write(path.read_bytes())

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(upload, tmp_path.rglob("*.parquet")))
    assert len(names_in(store, bucket)) == 1200
    want = assay.evaluate(rows, "auc,count", by="day").flat()
    assert flat("eval", f"s3://{bucket}/log", "-m", "auc,count", "--by=day") == want
    assert flat("eval", f"s3://{bucket}/**/day=[12]/*.parquet", "-m", "count") == {"count": 8000}


def test_parquet_is_read_by_ranges(store, log, relay):
    footer = pq.read_metadata(log.removeprefix("s3://"), filesystem=store)
    sizes = np.array([[footer.row_group(i).column(j).total_compressed_size for j in range(footer.num_columns)] for i in range(4)])
    slack = 200_000  # the file's two ends, and the headers
    assert flat("eval", log, "-m", "auc") == assay.evaluate(ROWS, "auc").flat()
    assert sizes[:, :2].sum() < relay.bytes < sizes[:, :2].sum() + slack < sizes.sum() / 2
    relay.bytes = 0
    assert flat("eval", log, "-m", "auc", "--where=n < 1000") == assay.evaluate(ROWS[:1000], "auc").flat()
    assert relay.bytes < sizes[0, [0, 1, -1]].sum() + slack


def test_refusals(log, bucket, monkeypatch):
    assert "there is no such bucket" in refusal("eval", "s3://absent/log.parquet")
    assert "there is no such bucket" in refusal("eval", log, "--out=s3://absent/report.json")
    assert f"s3://{bucket}/other.parquet" in refusal("eval", f"s3://{bucket}/other.parquet")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "READERKEYID")
    assert "use keys that are allowed s3:PutObject" in refusal("eval", log, f"--save=s3://{bucket}/day.assay")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "NOBODYKEYID")
    assert "use keys that are allowed" in refusal("eval", log)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "UNKNOWNKEYID")
    assert "does not accept the keys" in refusal("eval", log)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "WRITERKEYID")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another secret")
    assert "does not accept the keys" in refusal("eval", log)


def test_a_cut_connection_is_resumed_or_refused(log, relay):
    cuts = [6e6, 3e6, 1e6]

    def cut_at_marks(piece):
        due = bool(cuts) and relay.bytes > cuts[-1]
        if due:
            cuts.pop()
        return not due

    relay.on_answer = cut_at_marks
    assert flat("eval", log, "-m", "auc") == assay.evaluate(ROWS, "auc").flat() and not cuts
    relay.bytes = 0
    relay.on_answer = lambda piece: relay.bytes < 3e6
    assert log in refusal("eval", log, "-m", "auc")


def test_an_object_that_changes_while_it_is_read(store, log, relay):
    def replace_once(piece):
        if relay.bytes > 2000 and not replaced:
            replaced.append(True)
            pq.write_table(ROWS[::-1], log.removeprefix("s3://"), filesystem=store, row_group_size=250_000, use_dictionary=False)
        return True

    replaced = []
    relay.on_answer = replace_once
    assert "replaced or deleted while it was being read" in refusal("eval", log, "-m", "auc")


def test_a_large_write_is_whole_or_not_at_all(store, bucket, log, relay):
    state = f"s3://{bucket}/day.assay"
    save = ["eval", log, "-m", "auc,gauc", "--pred=pred", "--pred=wide", "--group=user", f"--save={state}"]
    relay.on_request = lambda piece: b"partNumber=2" not in piece
    assert state in refusal(*save)
    assert names_in(store, bucket) == ["log.parquet"]
    relay.on_request = lambda piece: True
    assert flat(*save) == flat("merge", state)


@pytest.mark.parametrize("rows", [100, 400_000, 1_000_000])  # in one request, small or large, and in parts
def test_two_jobs_cannot_lose_each_others_rows(bucket, relay, rows):
    total, ours, theirs = (f"s3://{bucket}/{name}.assay" for name in ("total", "ours", "theirs"))
    for path in (total, ours, theirs):
        assay.Evaluator("count,auc,gauc").add(ROWS[:rows], group="user", pred=["pred", "wide"]).save(path)

    def overtake(piece):
        if piece.startswith(b"PUT ") and not overtaken:
            overtaken.append(True)
            command("merge", total, theirs, "--save", total)

    overtaken = []
    relay.on_request = overtake
    assert "another job has replaced" in refusal("merge", total, ours, "--save", total)
    assert flat("merge", total)["count.pred"] == 2 * rows
    assert flat("merge", total, ours, "--save", total)["count.pred"] == 3 * rows


def test_python_saves_on_the_same_condition(bucket, log):
    path = f"s3://{bucket}/total.assay"
    assay.Evaluator("count").add(log).save(path)
    first, second = (assay.Evaluator.load(path).add(ROWS[:10]) for _ in range(2))
    first.save(path)
    first.add(ROWS[:10]).save(path)
    with pytest.raises(assay.Error, match="another job has replaced"):
        second.save(path)
    assert assay.Evaluator.load(path).report()["count"] == 1_000_020


def test_the_daily_page(store, tmp_path):
    store.create_dir("logs")
    copy_files(str(ROOT / "examples/logs"), "logs", destination_filesystem=store)
    page = (ROOT / "docs/daily.md").read_text()
    env = os.environ | {"PATH": f"{Path(ASSAY).parent}{os.pathsep}{os.environ['PATH']}"}
    steps = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ |```).*\n)*)", page)
    for line, printed in steps:
        done = subprocess.run(
            line, shell=True, cwd=tmp_path, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        assert done.stdout == printed, line
    assert assay.Evaluator.load("s3://logs/week.assay").report().flat() == json.loads((tmp_path / "metrics.json").read_text())
