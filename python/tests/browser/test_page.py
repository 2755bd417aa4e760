"""The HTML report, as its reader meets it."""

import json
import shlex
import subprocess

import numpy as np
import pytest

import assay
import reports
from support import ASSAY, clicks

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


def chart(page, title, expression):
    """Evaluate an expression on c, the chart whose title starts so."""
    canvas = page.locator(f"canvas[aria-label^='Chart: {title}']")
    return canvas.evaluate(f"canvas => (c => {expression})(Chart.getChart(canvas))")


def shown_slices(page):
    return page.locator(".slices").first.locator("tbody tr:visible td:first-child").all_inner_texts()


def cells(table):
    return table.locator("tr").evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")


def run(*words, cwd):
    return subprocess.run([ASSAY, *words], cwd=cwd, capture_output=True, text=True, check=False)


def test_users_text_stays_text(visit):
    page = visit(assay.compare(ROWS, "auc,logloss", pred=MODELS, weight="weight", by="site", charts=True, require="auc>0.99"))
    assert page.title() == "Comparison · assay" and page.locator("img").count() == 0 and page.locator("script").count() == 2
    assert "No: a requirement fails in 6 places." in page.inner_text(".answer")
    assert "</title>new is better than <b>old on auc, logloss." in page.inner_text(".verdict")
    for name in MARKUP[:4]:
        assert f"site = {name}" in page.locator(".slices td").all_text_contents()


def test_curves_agree_with_the_numbers(visit):
    page = visit(assay.compare(ROWS, "auc", pred=MODELS, weight="weight", charts=True))
    roc = chart(page, "ROC", "c.data.datasets[1].data")
    area = np.trapezoid([p["y"] for p in roc], [p["x"] for p in roc])
    assert area == pytest.approx(assay.auc(ROWS["label"], ROWS["pred"], sample_weight=ROWS["weight"]), abs=1e-4)
    page.locator("canvas").first.hover()
    page.wait_for_function(f"{CHARTS}[0].tooltip.body")
    assert "true positive rate: " in json.dumps(chart(page, "ROC", "c.tooltip.body"))


def test_a_harmed_slice_is_named_and_stands_first(visit):
    page = visit(reports.harmed_site())
    assert page.inner_text(".answer") == "Ship it? Not yet: it is worse in places."
    assert page.inner_text(".model").endswith("It is clearly worse where site = 7.")
    assert page.locator(".verdict").bounding_box()["y"] < 100
    assert shown_slices(page)[0] == "site = 7"


def test_slices_from_the_keyboard(visit):
    page = visit(reports.harmed_site())
    keys = page.keyboard
    assert len(shown_slices(page)) == 10
    keys.press("Tab")
    keys.type("= 19")
    assert len(shown_slices(page)) == 10 and "of 11 that match, among 200" in page.inner_text(".more")
    for _ in "= 19":
        keys.press("Backspace")
    keys.press("Tab")
    keys.type("3000")
    assert sorted(shown_slices(page)) == ["site = 0", "site = 1", "site = 2"]
    for _ in "3000":
        keys.press("Backspace")
    keys.press("Tab")
    keys.press("w")
    assert shown_slices(page) == ["site = 7"]
    keys.press("Home")
    keys.press("Tab")
    keys.press("Enter")
    assert shown_slices(page) == [f"site = {site}" for site in range(10)]
    keys.press("Enter")
    assert shown_slices(page)[0] == "site = 199"
    page.locator(".more button").first.press("Space")
    assert len(shown_slices(page)) == 200


def test_rare_positives_fill_their_charts(visit):
    page = visit(reports.rare_clicks())
    for title in ("Calibration", "Precision"):
        heights = chart(page, title, "c.getDatasetMeta(0).data.map(p => (c.chartArea.bottom - p.y) / c.chartArea.height)")
        assert np.ptp(np.quantile(heights, [0.1, 0.9])) > 0.25, title
        for axis in "xy":
            ticks = chart(page, title, f"c.scales.{axis}.ticks.map(tick => tick.label)")
            assert len(set(ticks)) == len(ticks) >= 3


def test_many_challengers_with_long_names(visit):
    page = visit(reports.many_long_names())
    verdicts = page.locator(".model").all_inner_texts()
    assert [text.split(":")[0] for text in verdicts] == ["Yes", "No", "Yes", "No", "No", "Yes"]
    assert len(set(verdicts)) == 6
    assert len(set(page.locator(".overall tbody td:nth-child(2)").all_inner_texts())) == 7
    legend = chart(page, "ROC", "c.legend.legendItems.map(item => item.text)")
    assert len(set(legend)) == 7 and max(map(len, legend)) < len(reports.LONG)
    assert reports.LONG + "6_seed_1" in page.inner_text(".facts")


@pytest.mark.parametrize("factor", [0.8, 1.2])
def test_copc_is_judged_by_its_distance_from_1(visit, factor):
    rows = reports.log()
    page = visit(assay.compare(rows, "copc", pred={"a": "truth", "b": np.minimum(rows["truth"] * factor, 1)}))
    assert page.inner_text(".answer") == "Ship it? No: it is worse."
    assert page.inner_text(".changes .outcome") == "worse"


def test_a_gap_and_a_spike_among_thousands_of_steps(visit):
    page = visit(reports.steps())
    auc, mae = (chart(page, title, "c.data.datasets[0].data") for title in ("auc", "mae"))
    assert len(mae) < 2500
    assert [p["x"] for p in auc if p["y"] is None] == [1234]
    assert max(mae, key=lambda p: p["y"])["x"] == 3210


def test_gates_and_a_findings_command(visit, tmp_path):
    rows = reports.log()
    names = ["label", "old", "new", "site", "user"]
    table = np.column_stack([rows[name] for name in names])
    np.savetxt(tmp_path / "this week.csv", table, "%g", ",", header=",".join(names), comments="")
    flags = "--pred old --pred new -m auc --group user --find site --where site<100 --require auc>0.5 --require auc>0.99"
    assert run("compare", "this week.csv", *flags.split(), "--out", "out.html", cwd=tmp_path).returncode == 3
    page = visit((tmp_path / "out.html").read_text(encoding="utf-8"))
    failed, passed = page.locator(".gates > li").all_inner_texts()
    assert passed == "passed auc>0.5" and failed.startswith("failed auc>0.99")
    for fact in ("this week.csv", "site<100", f"{(rows['site'] < 100).sum():,}"):
        assert fact in page.inner_text(".facts")

    sentence = page.inner_text(".findings .lead")
    assert sentence.startswith(f"Where site == 7 ({(rows['site'] == 7).sum():,} rows), new is worse than old")
    again = run(*shlex.split(page.inner_text(".findings code"))[1:], "--format", "json", cwd=tmp_path)
    old, new = json.loads(again.stdout)["results"]
    assert f"is {new['value']:.4g} against {old['value']:.4g}" in sentence


def test_nothing_found(visit):
    page = visit(reports.harmed_site(find="device"))
    assert page.inner_text(".findings").startswith("Nothing was found")


def test_mix_or_rate(visit):
    page = visit(reports.shifted_traffic())
    assert "moved by -0.12: -0.12 because the rows are shared out differently by device, and 0 because" in page.inner_text(
        ".mixes .lead"
    )
    assert ["device = tv", "20.0%", "50.0%", "0.1", "0.1", "+0.03", "0"] in cells(page.locator(".mixes table"))


def test_rankers_by_query(visit):
    page = visit(reports.rankers())
    assert page.inner_text(".tally p") == "Against old, new wins 10, ties 27 and loses 3."
    assert cells(page.locator(".tally table"))[1:] == [[f"q{i}", "1", "0.5", "-0.5"] for i in range(3)]


def test_confusion(visit):
    page = visit(reports.animals())
    assert cells(page.locator(".matrix"))[1:3] == [["cat", "3", "1", "0"], ["dog", "1", "2", "0"]]
    titles, _, dog, _ = cells(page.locator(".confusion .grid"))
    figures = dict(zip(titles, dog, strict=True))
    assert (figures["Precision"], figures["Recall"]) == ("0.667", "0.667")


# Whatever sticks out of its card or of the page, or has more text than room. A matrix may scroll on a screen.
CUT_OFF = """() => [...document.querySelectorAll("main *")].filter(e => {
    const box = e.getBoundingClientRect();
    const room = (e.parentElement.closest(".card") ?? document.documentElement).getBoundingClientRect();
    const scrolls = e.closest(".wide") && !matchMedia("print").matches;
    const spills = e.matches("td, th, p, pre") && e.scrollWidth > e.clientWidth + 1;
    return box.width > 0 && !scrolls && (box.right > room.right + 1 || box.left < room.left - 1 || spills);
}).map(e => e.outerHTML.slice(0, 80))"""
VARIED = [reports.many_long_names, reports.animals, reports.shifted_traffic, lambda: reports.harmed_site(find="site")]


@pytest.mark.parametrize("report", VARIED)
def test_nothing_is_cut_off_on_a_phone(visit, report):
    page = visit(report())
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("report", VARIED)
def test_nothing_is_cut_off_on_paper(visit, report):
    page = visit(report())
    page.emulate_media(media="print", color_scheme="dark")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4 within its margins
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(27, 32, 40)"


def test_windows_in_light_and_dark(visit):
    page = visit(assay.evaluate(ROWS | {"pred": ROWS["pred"] * 9}, "auc,mae", step_rows=300, window=2, charts=True))
    titles = [title.split()[0] for title in page.locator("figure h3").all_inner_texts()]
    assert titles == ["ROC", "Precision", "Score", "auc", "mae"]
    colours = f"[getComputedStyle(document.body).backgroundColor, {CHARTS}[3].data.datasets[0].borderColor]"
    light = page.evaluate(colours)
    page.emulate_media(color_scheme="dark")
    page.wait_for_timeout(300)
    assert not set(light) & set(page.evaluate(colours))
    assert page.evaluate(f"{CHARTS}[3].data.datasets[0].data.length") == 10


def test_in_a_notebook(visit):
    cell = reports.harmed_site(find="site")._repr_html_()
    page = visit(f'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><h1>Notebook</h1>{cell}')
    frame = page.frame_locator("iframe")
    assert 'where="site == 7"' in frame.locator(".findings code").inner_text()
    assert frame.locator("canvas").first.evaluate("canvas => Chart.getChart(canvas).data.datasets.length") == 3
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"


def test_no_rows(visit):
    assert "undefined" in visit(assay.evaluate({"label": [], "pred": []}, "auc", charts=True)).inner_text("table")
