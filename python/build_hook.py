"""Compiles the engine and the command into the wheel: for this machine, or for the platform that ASSAY_PLATFORM names."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from platform import machine
from typing import Any, NamedTuple

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Target(NamedTuple):
    system: str
    cpu: str
    zig: str | None  # None if it links Apple's frameworks, which only a Mac has


# By the wheel's tag. Go needs macOS 12.
TARGETS = {
    "manylinux2014_x86_64": Target("linux", "amd64", "x86_64-linux-gnu.2.17"),
    "manylinux2014_aarch64": Target("linux", "arm64", "aarch64-linux-gnu.2.17"),
    "macosx_12_0_x86_64": Target("darwin", "amd64", None),
    "macosx_12_0_arm64": Target("darwin", "arm64", None),
    "win_amd64": Target("windows", "amd64", "x86_64-windows-gnu"),
}


def environment(target: Target | None) -> dict[str, str]:
    if target is None:
        return {}
    env = {"GOOS": target.system, "GOARCH": target.cpu}
    if target.zig:
        return env | {"CC": f"'{sys.executable}' -m ziglang cc -target {target.zig}"}
    if sys.platform != "darwin":
        raise SystemExit("a wheel for macOS needs Apple's SDK; build it on a Mac")
    return env | {"MACOSX_DEPLOYMENT_TARGET": "12.0"}


class GoBuild(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise SystemExit("building assay needs Go and a C compiler; install them, or install a built wheel")
        platform = os.environ.get("ASSAY_PLATFORM")
        if not platform and sys.platform == "darwin":  # Python's own tag may promise both CPUs.
            platform = f"macosx_12_0_{machine()}"
        if platform and platform not in TARGETS:
            raise SystemExit(f"ASSAY_PLATFORM cannot be {platform}; choose from {', '.join(TARGETS)}")
        self.env = environment(TARGETS.get(platform or ""))
        platform = platform or sysconfig.get_platform().replace("-", "_").replace(".", "_")
        self.folder = Path(tempfile.mkdtemp())
        library = self.folder / "libassay.so"
        command = self.folder / ("assay.exe" if platform.startswith("win") else "assay")
        self.go("-buildmode=c-shared", "-o", library, "./cmd/libassay", cgo=True)
        self.go("-o", command, "./cmd/assay", cgo="linux" in platform)  # It needs C only for CUDA.
        if version == "editable":
            shutil.copy(library, Path(self.root, "python/assay/libassay.so"))
        else:
            build_data["force_include"].update({str(library): "assay/libassay.so", "cmd/libassay/assay.h": "assay/assay.h"})
        build_data["shared_scripts"][str(command)] = command.name
        # ctypes uses nothing of CPython's own interface, so one wheel serves every Python 3.
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def go(self, *args: str | Path, cgo: bool) -> None:
        # An sdist may be unpacked inside another repository, whose commit is not assay's.
        stamp = "auto" if Path(self.root, ".git").exists() else "false"
        command: list[str | Path] = ["go", "build", "-trimpath", f"-buildvcs={stamp}", "-ldflags=-s -w", "-tags=cuda", *args]
        subprocess.run(command, cwd=self.root, env=os.environ | self.env | {"CGO_ENABLED": str(int(cgo))}, check=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.folder)
