"""Arrays on a GPU, or on the stand-in driver. They are made through the driver, so no library is needed."""

import contextlib
import ctypes
import json
import os
import subprocess
import sys

import numpy as np
import pytest

import assay
import support

cu = ctypes.CDLL("libcuda.so.1")
standin_only = pytest.mark.skipif(not hasattr(cu, "standin_held"), reason="needs the stand-in driver")
METRICS = ["auc", "aucpr", "gauc", "ndcg@3"]


def call(name, *args):
    assert getattr(cu, name)(*(ctypes.c_uint64(a) if isinstance(a, int) else a for a in args)) == 0, name


def made_by(name, *args):
    out = ctypes.c_uint64()
    call(name, ctypes.byref(out), *args)
    return out.value


class Producer:
    """Another library, with a stream of its own. Its copies are never waited for."""

    def __init__(self, ordinal=0, own_context=False, pooled=False):
        call("cuInit", 0)
        device = made_by("cuDeviceGet", ordinal)
        if own_context:
            self.context = made_by("cuCtxCreate_v2", 0, device)
            made_by("cuCtxPopCurrent_v2")
        else:
            self.context = made_by("cuDevicePrimaryCtxRetain", device)
        self.pooled = pooled
        with self.current():
            self.stream = made_by("cuStreamCreate", 1)

    @contextlib.contextmanager
    def current(self):
        call("cuCtxPushCurrent_v2", self.context)
        yield
        made_by("cuCtxPopCurrent_v2")

    def put(self, base, view=lambda a: a, dtype=None, **changes):
        with self.current():
            size = max(base.nbytes, 1)
            at = made_by("cuMemAllocAsync", size, self.stream) if self.pooled else made_by("cuMemAlloc_v2", size)
            call("cuMemcpyHtoDAsync_v2", at, base.ctypes.data, base.nbytes, self.stream)
        KEPT.append(base)
        a = view(base)
        interface = {"shape": a.shape, "typestr": a.dtype.str, "strides": None if a.flags.c_contiguous else a.strides}
        interface |= {"data": (at + a.ctypes.data - base.ctypes.data, False), "version": 3, "stream": self.stream}
        return type("Array", (), {"__cuda_array_interface__": interface | changes, "shape": a.shape, "dtype": dtype or a.dtype})()


KEPT = []


@pytest.fixture
def gpu():
    return Producer()


def rows(n=300):
    rng = np.random.default_rng(n)
    return {"label": rng.integers(0, 2, n), "pred": rng.integers(-40, 40, n) / 8, "group": rng.integers(-3, 9, n)}


def values(device, data, metrics=METRICS, **options):
    return list(assay.evaluate(None, metrics, **data, device=device, **options).values())


def on(gpu, data, /, **changes):
    return {name: gpu.put(a, **changes) for name, a in data.items()}


@pytest.mark.parametrize("device", ["cuda", "cpu"])
@pytest.mark.parametrize("dtype", ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"])
def test_types(gpu, dtype, device):
    data = rows()
    data["label"] = data["label"].astype(dtype)
    data["pred"] = (data["pred"] if dtype[0] == "f" else (data["pred"] * 8).astype(int)).astype(dtype)
    if dtype == "u8":
        data["pred"] %= 1000
    if dtype[0] != "f":
        data["group"] = data["group"].astype(dtype)
    assert values(device, on(gpu, data)) == values("cpu", data)


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_every_16_bit_float(gpu, device):
    bits = np.arange(1 << 16, dtype=np.uint16)
    for dtype, wide in ("float16", bits.view("f2").astype("f4")), ("torch.bfloat16", (bits.astype("u4") << 16).view("f4")):
        real = ~np.isnan(wide)
        label = np.random.default_rng(0).integers(0, 2, real.sum())
        got = values(device, {"label": label, "pred": gpu.put(bits[real].view("f2"), dtype=dtype)}, "auc,ap")
        assert got == values("cpu", {"label": label, "pred": wide[real]}, "auc,ap")


@pytest.mark.parametrize("device", ["cuda", "cpu"])
@pytest.mark.parametrize("view", [lambda a: a[:, 1], lambda a: a[::-1, 0], lambda a: a, lambda a: a[:, 1:], lambda a: a[:, ::-1]])
def test_strides(gpu, view, device):
    data = rows()
    both = np.random.default_rng(1).random((300, 2), np.float32)
    assert values(device, on(gpu, data) | {"pred": gpu.put(both, view)}) == values("cpu", data | {"pred": view(both)})


@pytest.mark.parametrize("stream", [None, 2])
def test_waits_when_the_stream_cannot_be_named(gpu, stream):
    assert values("cuda", on(gpu, rows(), stream=stream)) == values("cpu", rows())


@pytest.mark.parametrize("how", [{"own_context": True}, {"pooled": True}])
def test_contexts(how):
    assert values("cuda", on(Producer(**how), rows())) == values("cpu", rows())


@standin_only
def test_a_second_gpu(gpu):
    second = on(Producer(1, pooled=True), rows())
    assert values("cuda", second) == values("cpu", rows())
    split = second | {"label": gpu.put(rows()["label"])}
    assert values("auto", split) == values("cpu", rows())
    with pytest.raises(assay.Error, match="different GPUs"):
        values("cuda", split)


@standin_only
def test_rows_stay_where_they_are(gpu):
    data = on(gpu, rows(5000))
    held, fetched = cu.standin_held(), cu.standin_bytes_to_host()
    assert assay.auc(data["label"], data["pred"], device="cuda") == assay.auc(rows(5000)["label"], rows(5000)["pred"])
    assert cu.standin_bytes_to_host() - fetched < 500
    assert cu.standin_held() == held


def test_rows_that_need_the_host(gpu):
    data = rows()
    data["pred"][7] = np.nan
    with pytest.raises(assay.InputError, match='index 7: column "pred": the score is missing'):
        values("cuda", on(gpu, data))
    assert values("cuda", on(gpu, data), missing="skip") == values("cpu", data, missing="skip")
    options = {"by": "group", "where": "pred > -2"}
    got = assay.evaluate(on(gpu, data), "auc", device="cuda", **options)
    assert got.to_dict() == assay.evaluate(data, "auc", **options).to_dict()

    report = assay.evaluate(on(gpu, rows()), "auc,mae", device="auto")
    assert list(report.values()) == values("cpu", rows(), "auc,mae")
    assert [notice.split(":")[0] for notice in report.notices] == [
        f"{name} ran on the CPU and not the GPU" for name in ("auc", "mae")
    ]


def test_evaluator(gpu):
    on_gpu, on_cpu = assay.Evaluator(METRICS, device="cuda"), assay.Evaluator(METRICS)
    for n in 100, 0, 200:
        on_gpu.add(**on(gpu, rows(n)) if n else on(gpu, rows(), shape=(0,), data=(0, False)))
        on_cpu.add(**rows(n))
    assert on_gpu.report().to_dict() == on_cpu.report().to_dict()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"typestr": "<c8"}, "has type complex64"),
        ({"typestr": ">f8"}, "has type >f8"),
        ({"mask": object()}, "has a mask"),
        ({"shape": (10, 10, 3)}, "has shape"),
        ({"shape": (299,)}, "columns of one length"),
        ({"strides": (3,)}, "check its type, length and pointers"),
        ({"data": (4096, False)}, "finding the GPU of an array"),
    ],
)
def test_refusals(gpu, changes, message):
    with pytest.raises(assay.Error, match=message):
        values("cuda", rows() | {"pred": gpu.put(rows()["pred"], **changes)})


def test_command(tmp_path):
    args = ["eval", support.ROOT / "examples/clicks.csv", "-m", "auc,aucpr,gauc,ndcg@5", "--group", "user", "--format", "json"]
    want = json.loads(support.command(*args))
    assert json.loads(support.command(*args, "--device", "cuda", "--save", tmp_path / "s")) == want
    assert json.loads(support.command("merge", tmp_path / "s", "--device", "cuda", "--format", "json")) == want


def test_no_visible_gpu():
    script = "import assay; print(assay.evaluate(None, 'auc', label=[0, 1], pred=[1, 2], device='auto').notices)"
    out = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, text=True)
    assert "auc ran on the CPU and not the GPU: starting the CUDA driver gave CUDA error 100" in out


def test_torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("needs a real GPU")
    label = torch.rand(1_000_000, device="cuda") < 0.3
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for dtype in torch.float32, torch.bfloat16, torch.float16:
            torch.cuda._sleep(100_000_000)  # so that the scores are not yet written
            pred = (torch.rand(len(label), device="cuda", requires_grad=True) + label).to(dtype)
            assert assay.auc(label, pred, device="cuda") == assay.auc(label, pred)
