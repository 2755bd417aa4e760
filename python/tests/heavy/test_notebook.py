import nbclient
import nbformat

from support import ROOT


def test_the_notebook_finds_its_fault_and_shows_the_page():
    notebook = nbclient.execute(nbformat.read(ROOT / "examples/compare.ipynb", 4), timeout=200)
    *_, compared, found, page = (cell.outputs[-1] for cell in notebook.cells if cell.cell_type == "code" and cell.outputs)
    assert "better" in compared.data["text/html"]
    (finding,) = found.text.splitlines()
    assert "country == 'JP'" in finding and "device == 'phone'" in finding
    assert page.data["text/html"].startswith("<iframe")
