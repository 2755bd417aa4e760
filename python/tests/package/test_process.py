"""What the engine's threads and memory do to the Python process."""

import os
import signal

import pytest

import assay
from support import check_no_leak, command, finish, python

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="reads /proc")


ENDLESS = """
    import os, sys, threading, assay
    path = sys.argv[1]
    os.mkfifo(path)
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


def test_calls_leak_nothing():
    check_no_leak(4000)


def test_one_version():
    assert command("version").split()[1] == assay.__version__
