"""Compiles the engine and the command into the wheel."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GoBuild(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise SystemExit("building assay needs Go and a C compiler; install them, or install a built wheel")
        self.folder = Path(tempfile.mkdtemp())
        library, command = self.folder / "libassay.so", self.folder / ("assay" + sysconfig.get_config_var("EXE"))
        self.go("-buildmode=c-shared", "-o", library, "./cmd/libassay")
        self.go("-o", command, "./cmd/assay")
        if version == "editable":
            shutil.copy(library, Path(self.root, "python/assay/libassay.so"))
        else:
            build_data["force_include"].update({str(library): "assay/libassay.so", "cmd/libassay/assay.h": "assay/assay.h"})
        build_data["shared_scripts"][str(command)] = command.name
        # ctypes uses nothing of CPython's own interface, so one wheel serves every Python 3.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def go(self, *args: str | Path) -> None:
        # An sdist may be unpacked inside another repository, whose commit is not assay's.
        stamp = "auto" if Path(self.root, ".git").exists() else "false"
        command: list[str | Path] = ["go", "build", "-trimpath", f"-buildvcs={stamp}", "-ldflags=-s -w", "-tags=cuda", *args]
        subprocess.run(command, cwd=self.root, env=os.environ | {"CGO_ENABLED": "1"}, check=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.folder)
