"""Rows and runners that the tests share."""

import doctest
import os
import re
import shutil
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
ASSAY = shutil.which("assay", path=Path(sys.executable).parent) or "assay"
SPECS = ["auc", "ap", "logloss", "auc:bins=100", "gauc", "ndcg@3"]


def clicks(n=3000, seed=0):
    """Rows with many ties, so that a wrong order or a lost tie shows."""
    rng = np.random.default_rng(seed)
    pred = (rng.integers(1, 128, n) / 128).astype(np.float32)  # exact in bfloat16 too
    label = (rng.random(n) < pred).astype(np.int8)
    return {"label": label, "pred": pred, "user": rng.integers(0, max(n // 20, 1), n), "weight": rng.integers(0, 4, n) / 2}


def command(*args, cwd=None):
    """Run the assay command that was installed with the package."""
    done = subprocess.run([ASSAY, *map(str, args)], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def python(code, *args, **popen):
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "GLOO_SOCKET_IFNAME": "lo"} | popen.pop("env", {})
    words = [*popen.pop("before", ()), sys.executable, "-c", textwrap.dedent(code), *map(str, args)]
    return subprocess.Popen(words, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **popen)


def finish(*processes):
    """Wait for processes that must succeed, and return what each printed."""
    try:
        outputs = [process.communicate(timeout=240)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert not any(process.returncode for process in processes), "\n".join(outputs)
    return outputs


def free_port():
    with socket.socket() as s:
        s.bind(("127.0.0.1", 0))
        return s.getsockname()[1]


def check_reduce(rank, over):
    """What each of three ranks runs: the first has only negatives, the second no rows, and the third the rest."""
    import assay

    rows = clicks()
    order = np.argsort(rows["label"] | (np.arange(3000) > 500), kind="stable")
    rows = {name: column[order] for name, column in rows.items()}
    own = {name: column[[slice(200), slice(0), slice(200, None)][rank]] for name, column in rows.items()}
    ev = assay.Evaluator(SPECS)
    monitor = {"name": "m", "method": "AucCalculator", "label": "label", "target": "pred", "phase": "JOINING"}
    monitors = assay.Monitors([monitor])
    if rank != 1:
        ev.add(own, group="user")
        monitors.add(own)
    assert rank == 2 or ev.report()["auc"] is None
    want = assay.evaluate(rows, [*SPECS, "ctr"], group="user")
    for again in (over, None):  # None finds the library that is running.
        assert_close(ev.all_reduce(again).report(), want)
        assert_close(monitors.all_reduce(again).read("m"), want)
    assert ev.add(label=[1], pred=[0.5], group=[rank]).all_reduce(over).report().rows == 3003
    models = {"pred": {"old": "pred", "new": "weight"}, "group": "user"}
    blocked = assay.Evaluator("auc,mae,gauc", ci=True)
    if rank != 1:
        blocked.add(own, **models)
    assert str(blocked.all_reduce(over).compare()) == str(assay.compare(rows, "auc,mae,gauc", **models, method="blocks"))
    print("reduced", rank, flush=True)


def assert_close(got, want):
    assert got.rows == want.rows and len(got) > 0
    for key, value in got.items():
        assert value == want[key] or abs(value - want[key]) <= 1e-12, (key, value, want[key])


def run_page(page, folder, heading=None):
    """Run a page's Python blocks, or those under one heading, in a folder with the examples."""
    text = (ROOT / page).read_text()
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    (folder / "examples").symlink_to(ROOT / "examples")
    blocks, names, before = re.findall(r"(?s)```(python|pycon)\n(.*?)```", text), {}, os.getcwd()
    assert blocks
    os.chdir(folder)
    try:
        for kind, code in blocks:
            if kind == "python":
                exec(code, names)
                continue
            test = doctest.DocTestParser().get_doctest(code, names, page, page, 0)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert not doctest.DocTestRunner(optionflags=flags).run(test, clear_globs=False).failed
            names = test.globs
    finally:
        os.chdir(before)


def check_no_leak(rounds):
    """Make 25 calls of the engine in each round."""
    code = """
        import sys, numpy as np, pyarrow as pa, assay
        y, p = np.array([0, 1]), np.array([0.25, 0.5])
        table, ev = pa.table({"label": y, "pred": p}), assay.Evaluator("mae")
        def calls(rounds):
            for _ in range(rounds):
                for _ in range(17):
                    ev.add(label=y, pred=p)
                ev.add(table).merge(assay.Evaluator("mae")).report()
                assay.auc(y, p)
                assay.evaluate(table, "mae")
                try:
                    ev.add(label=y, pred=["a", "b"])
                except assay.InputError:
                    pass
            return int(open("/proc/self/statm").read().split()[1]) * 4096, sys.getallocatedblocks()
        before, after = calls(2000), calls(int(sys.argv[1]))
        print(after[0] - before[0], after[1] - before[1])
    """
    resident, blocks = map(int, finish(python(code, rounds))[0].split())
    assert resident < 4 << 20 and blocks < 1000
