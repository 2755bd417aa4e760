"""The engine in a forked child, in an archive, and in a folder that cannot be written to."""

import os
import shutil
import textwrap

import pytest

import assay
from support import finish, python

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")

START = """
import gc, multiprocessing, os, pickle, signal, sys, threading, time, traceback, numpy as np, assay
label = np.arange(1_200_000) % 2
def works():  # on several threads
    assert assay.auc(label, label + np.arange(len(label)) % 4 // 2) == 0.875
def in_child(do):
    pid = os.fork()
    if pid:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    signal.alarm(100)
    try:
        do()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
works()
"""


def run(code, *args):
    assert finish(python(START + textwrap.dedent(code), *args, env={"PYTHONWARNINGS": "ignore"})) == [""]


@pytest.mark.parametrize("change", ["", "del os.memfd_create"])
def test_nested_forks(change):
    run(f"""
        {change}
        def nest(depth):
            if depth != 2:  # This generation never uses assay.
                works()
            assert depth == 4 or in_child(lambda: nest(depth + 1)) == 0
            works()
        nest(0)
    """)


def test_a_parents_evaluator_names_pickling_and_that_works():
    run("""
        def value(ev):
            return ev.add(label=[0], pred=[0.7]).report()["auc"]
        held = [assay.Evaluator("auc", ci=True).add(label=[0, 1], pred=[0.2, 0.6])]
        def child():
            own = assay.Evaluator("auc", ci=True).add(label=[0, 1], pred=[0.9, 0.1])  # It has the same number.
            for use in (value, own.merge, pickle.dumps, lambda ev: own.compare(baseline=ev)):
                try:
                    use(held[0])
                    os._exit(2)
                except RuntimeError as error:
                    assert "pickle it in the parent" in str(error)
            held.clear()
            gc.collect()
            assert own.report()["auc"] == 0
        assert in_child(child) == 0
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(value, held * 3) == [0.5] * 3
        assert held[0].report()["auc"] == 1
    """)


def test_a_fork_while_another_thread_is_in_a_call():
    run("""
        stop = threading.Event()
        def busy():
            while not stop.is_set():
                works()
        thread = threading.Thread(target=busy)
        thread.start()
        codes = [in_child(works) for _ in range(6)]
        stop.set()
        thread.join()
        assert codes == [0] * 6, codes
    """)


@pytest.mark.parametrize("first", ["works()", "pass"])
def test_signals_in_a_child(first, tmp_path):
    run(
        f"""
        def child():
            {first}
            os.kill(os.getpid(), signal.SIGURG)
            read, write = os.pipe()
            os.close(read)
            try:
                os.write(write, b"x")
                os._exit(2)
            except BrokenPipeError:
                pass
            got = []
            signal.signal(signal.SIGUSR1, lambda *_: got.append(1))
            signal.signal(signal.SIGINT, signal.default_int_handler)
            os.kill(os.getpid(), signal.SIGUSR1)
            works()
            os.mkfifo(sys.argv[1])
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                assay.evaluate(sys.argv[1], "auc")
            except KeyboardInterrupt:
                works()
                assert got
                os.kill(os.getpid(), signal.SIGTERM)
                time.sleep(60)
        assert in_child(child) == -signal.SIGTERM
        """,
        tmp_path / "pipe.csv",
    )


@pytest.mark.parametrize("zipped", [True, False])
def test_shipped_as_an_archive_or_read_only(zipped, tmp_path):
    folder = tmp_path / "site"
    shutil.copytree(assay.__path__[0], folder / "assay", ignore=shutil.ignore_patterns("__pycache__"))
    place = shutil.make_archive(str(folder), "zip", folder) if zipped else str(folder)
    (folder / "assay").chmod(0o555)
    before = sorted(tmp_path.rglob("*"))
    code = f"import sys; sys.dont_write_bytecode = True; sys.path.insert(0, {place!r})\n{START}"
    code += f"assert assay.__file__.startswith({place!r}) and in_child(works) == 0"
    assert finish(python(code, env={"PYTHONWARNINGS": "ignore", "TMPDIR": str(tmp_path)})) == [""]
    assert sorted(tmp_path.rglob("*")) == before
    (folder / "assay").chmod(0o755)
