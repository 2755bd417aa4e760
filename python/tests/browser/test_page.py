"""The HTML report, in headless Chromium."""

import json
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import assay
from support import clicks

MARKUP = [
    "<script>document.title='run'</script>",
    "</script><img src=x onerror=alert(1)>",
    "<!--",
    "\"'&amp;`${x}`{{.}}",
    "\u2028",
]
ROWS = clicks() | {"site": np.array(MARKUP * 600)}
MODELS = {"<b>old": (ROWS["pred"] + np.random.default_rng(0).random(3000)) / 2, "</title>new": "pred"}
CHARTS = "[...document.querySelectorAll('canvas')].map(c => Chart.getChart(c))"


@pytest.fixture
def visit(tmp_path):
    """Open a report, and fail if the page asks for anything, logs an error or opens a dialog."""
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page, trouble, path = (
            playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page(),
            [],
            tmp_path / "r.html",
        )
        page.on(
            "request",
            lambda request: request.url == path.as_uri() or request.url.startswith("data:") or trouble.append(request.url),
        )
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))

        def go(report):
            path.write_text(report.format("html"), encoding="utf-8")
            page.goto(path.as_uri())
            return page

        yield go
        assert trouble == []


def test_a_comparison(visit):
    page = visit(assay.compare(ROWS, "auc,logloss", pred=MODELS, weight="weight", by="site", charts=True, require="auc>0.99"))
    assert page.title() == "Comparison · assay" and page.locator("img").count() == 0 and page.locator("script").count() == 2
    assert "A requirement fails in 6 places. </title>new is better than <b>old on auc, logloss." in page.inner_text(".verdict")
    assert page.locator("h2").all_inner_texts() == ["Curves", "Slices"]
    for name in MARKUP[:4]:
        assert f"site = {name}" in page.locator("details td").all_text_contents()
    auc, logloss = page.evaluate(f"{CHARTS}.slice(4).map(c => c.data.datasets[0].data)")
    assert len(auc) == 5 and auc == sorted(auc) and logloss == sorted(logloss, reverse=True)  # worst first

    roc = page.evaluate(f"{CHARTS}[0].data.datasets[1].data")
    area = np.trapezoid([p["y"] for p in roc], [p["x"] for p in roc])
    assert area == pytest.approx(assay.auc(ROWS["label"], ROWS["pred"], sample_weight=ROWS["weight"]), abs=1e-4)
    for number, words in ((0, "true positive rate: "), (4, "change in auc: ")):
        page.locator("canvas").nth(number).hover()
        page.wait_for_timeout(200)
        assert words in json.dumps(page.evaluate(f"{CHARTS}[{number}].tooltip.body"))


def test_windows_in_light_and_dark(visit):
    page = visit(assay.evaluate(ROWS | {"pred": ROWS["pred"] * 9}, "auc,mae", step_rows=300, window=2, charts=True))
    assert [title.split()[0] for title in page.locator("figure h3").all_inner_texts()] == [
        "ROC",
        "Precision",
        "Score",
        "auc",
        "mae",
    ]
    colours = f"[getComputedStyle(document.body).backgroundColor, {CHARTS}[3].data.datasets[0].borderColor]"
    light = page.evaluate(colours)
    page.emulate_media(color_scheme="dark")
    page.wait_for_timeout(300)
    assert not set(light) & set(page.evaluate(colours))
    assert page.evaluate(f"{CHARTS}[3].data.datasets[0].data.length") == 10


def test_no_rows(visit):
    assert "undefined" in visit(assay.evaluate({"label": [], "pred": []}, "auc", charts=True)).inner_text("table")
