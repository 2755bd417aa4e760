"""Headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import assay


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report or some HTML, and fail if the page asks for anything, logs an error or opens a dialog."""
    page = browser.new_page()
    trouble = []
    path = tmp_path / "r.html"
    own = (path.as_uri(), "data:", "about:")
    page.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: trouble.append(str(what)))

    def go(report):
        path.write_text(report.format("html") if isinstance(report, assay.Report) else report, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert trouble == []
