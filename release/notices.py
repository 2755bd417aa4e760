"""Prints THIRD_PARTY_NOTICES: the licences of all that any released file links in."""

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LEGAL = re.compile(r"(licen[cs]e|copying|notice|patents)([.-](?!go$).*)?", re.IGNORECASE)
BUILDS = [(system, cpu) for system in ("linux", "darwin", "windows") for cpu in ("amd64", "arm64")]


def go(*args: str, **env: str) -> list[str]:
    done = subprocess.run(["go", *args], cwd=ROOT, env=os.environ | env, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.splitlines()


def linked() -> dict[str, set[Path]]:
    """Return each linked module's legal files: those in its packages' folders, and in the folders above them."""
    template = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
    files: dict[str, set[Path]] = defaultdict(set)
    for system, cpu in BUILDS:
        for line in go("list", "-deps", "-tags=cuda", "-f", template, "./cmd/...", GOOS=system, GOARCH=cpu, CGO_ENABLED="1"):
            module, top, package = line.split("\t")
            folders = [folder for folder in (Path(package), *Path(package).parents) if folder.is_relative_to(top)]
            files[module] |= {file for folder in folders for file in folder.iterdir() if LEGAL.fullmatch(file.name)}
    return files


def main() -> None:
    files = linked()
    # Some systems install Go without its licence. That of golang.org/x is the same.
    files["The Go runtime and standard library"] = next(found for module, found in files.items() if "golang.org/x/sys" in module)
    chart = ROOT / "internal/page/assets/chart.min.js"
    for name, holder in re.findall(r"/\*!\n \* (.*)\n.*\n \* (.*)", chart.read_text()):
        files[f"{name}, {holder}"] = {chart.with_name("chart.LICENSE")}
    owners: dict[str, list[str]] = defaultdict(list)
    for module, found in sorted(files.items()):
        if not found:
            raise SystemExit(f"{module} has no licence file; find its terms, or do without it")
        for text in sorted({file.read_text().strip() for file in found if file.is_file()}):
            owners[text].append(module)
    print("The assay command and library include the works below, each under the terms that follow its name.")
    for text, modules in owners.items():
        print("", "=" * 80, *modules, "=" * 80, "", text, sep="\n")


if __name__ == "__main__":
    main()
