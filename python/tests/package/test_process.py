"""What the engine's threads and memory do to the Python process."""

import os
import signal

import pytest

from support import finish, python

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="reads /proc")


def test_a_fork_is_refused_and_never_hangs():
    code = """
        import multiprocessing, assay
        def auc(_):
            try:
                return assay.auc([0, 1], [1, 2])
            except RuntimeError as error:
                held.clear()  # Closing an evaluator must not call the engine either.
                return str(error)
        held = []
        for _ in range(2):  # Importing alone does not start the engine.
            with multiprocessing.get_context("fork").Pool(1) as pool:
                print(pool.map(auc, [0])[0])
            held.append(assay.Evaluator("auc"))
    """
    before, after = finish(python(code, env={"PYTHONWARNINGS": "ignore"}))[0].splitlines()
    assert before == "1.0" and "spawn" in after


ENDLESS = """
    import os, sys, threading, assay
    os.mkfifo(path := sys.argv[1])
    def feed():  # The call can only go on while this thread runs, so it must have released the GIL.
        try:
            with open(path, "w") as pipe:
                pipe.write("label,pred\\n" + "1,0.5\\n" * 2_000_000)
                print("reading", flush=True)
                while sys.argv[2] == "busy":
                    pipe.write("0,0.5\\n" * 100_000)
                threading.Event().wait()
        except BrokenPipeError:
            stopped.set()
    stopped, ev = threading.Event(), assay.Evaluator("mae")
    threading.Thread(target=feed, daemon=True).start()
    try:
        ev.add(path)
    except KeyboardInterrupt:
        print(ev.report().rows, sys.argv[2] == "idle" or stopped.wait(60))
"""


@pytest.mark.parametrize("pipe", ["busy", "idle"])
def test_ctrl_c_ends_a_call_that_has_released_the_gil(tmp_path, pipe):
    process = python(
        ENDLESS, tmp_path / "pipe.csv", pipe, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
    )
    assert process.stdout.readline() == "reading\n"
    process.send_signal(signal.SIGINT)
    assert finish(process) == ["0 True\n"]


def test_a_million_calls_leak_nothing():
    code = """
        import sys, numpy as np, pyarrow as pa, assay
        y, p = np.array([0, 1]), np.array([0.25, 0.5])
        table, ev = pa.table({"label": y, "pred": p}), assay.Evaluator("mae")
        def calls(rounds):  # 25 of the engine in each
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
        before, after = calls(2000), calls(40000)
        print(after[0] - before[0], after[1] - before[1])
    """
    resident, blocks = map(int, finish(python(code))[0].split())
    assert resident < 4 << 20 and blocks < 1000  # A leak of 128 bytes in any one of those calls would show.
