import subprocess
import sys

import pytest

# The rows take 800 MB to keep, which is more than the process may map.
SCRIPT = """
import resource
import numpy as np
import assay

pred = np.random.default_rng(1).random(500_000)
rows = {{"label": pred > 0.5, "pred": pred, "weight": pred}}
used = int(open("/proc/self/statm").read().split()[{field}]) * resource.getpagesize()
resource.setrlimit(resource.{limit}, (used + {room} * 2**20, resource.RLIM_INFINITY))
evaluator = assay.Evaluator("auc", threads=2)
for _ in range(100):
    evaluator.add(**rows)
print(evaluator.report()["auc"])
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there is the limit known")


def run(limit, field, room):
    script = SCRIPT.format(limit=limit, field=field, room=room)
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(("limit", "field", "room"), [("RLIMIT_AS", 0, 2200), ("RLIMIT_DATA", 5, 600)])
def test_the_default_cap_keeps_within_ulimit(limit, field, room):
    assert run(limit, field, room).stdout == "1.0\n"


def test_too_little_to_start_is_an_error():
    assert "Error: assay needs 1800 MiB of free address space" in run("RLIMIT_AS", 0, 1000).stderr
