import doctest
import subprocess
import sys

import pytest

import assay
from support import ROOT, run_page


@pytest.mark.parametrize(
    ("page", "heading"),
    [
        ("README.md", None),
        ("docs/python.md", None),
        ("docs/search.md", None),
        ("docs/recommenders.md", None),
        ("docs/training.md", "scikit-learn"),
    ],
)
def test_page(page, heading, tmp_path):
    run_page(page, tmp_path, heading)


@pytest.mark.parametrize("module", [assay, assay._evaluator])
def test_docstrings(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


def test_c_example(tmp_path):
    page = (ROOT / "docs/c.md").read_text()
    (tmp_path / "main.c").write_text(page.split("```c\n")[1].split("```")[0])
    library = assay.__path__[0]
    flags = ["-Wall", "-Wextra", "-Werror", f"-I{ROOT}/cmd/libassay", f"-L{library}", "-lassay", f"-Wl,-rpath,{library}"]
    subprocess.run(["cc", "main.c", *flags], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, check=True).stdout
    assert printed == page.split("```text\n")[1].split("```")[0]


def test_importing_needs_only_numpy():
    code = "import sys, assay; assay.auc([0, 1], [1, 2]); print(*{'pandas', 'pyarrow', 'typing_extensions'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
