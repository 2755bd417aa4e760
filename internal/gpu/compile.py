"""Prints the PTX of the kernels. The argument is the path of libnvrtc.so."""

import ctypes
import sys
from pathlib import Path

# A driver runs PTX only from compilers no newer than itself, so the oldest of CUDA 12 is pinned.
VERSION = (12, 0)
SOURCE = Path(__file__).with_name("cuda")
# Fused products would round otherwise than the CPU's.
OPTIONS = [b"--gpu-architecture=compute_70", b"--std=c++17", b"--fmad=false", b"--include-path=" + bytes(SOURCE)]

nvrtc, program = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p()


def output(name: str) -> str:
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{name}Size")(program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{name}")(program, text)
    return text.value.decode()


major, minor = ctypes.c_int(), ctypes.c_int()
nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
if (major.value, minor.value) != VERSION:
    sys.exit(f"this is NVRTC {major.value}.{minor.value}, and {VERSION} is pinned")
nvrtc.nvrtcCreateProgram(ctypes.byref(program), (SOURCE / "kernels.cu").read_bytes(), b"kernels.cu", 0, None, None)
failed = nvrtc.nvrtcCompileProgram(program, len(OPTIONS), (ctypes.c_char_p * len(OPTIONS))(*OPTIONS))
if failed or output("ProgramLog"):
    sys.exit(output("ProgramLog") or f"NVRTC gave error {failed}")
print(output("PTX"), end="")
