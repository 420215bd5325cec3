"""One browser and one tab for the tests of a module."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.report.pages import BROWSER, WINDOW
from tests.support.commands import run


@pytest.fixture(scope="module")
def browser():
    if BROWSER is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture(scope="module")
def tab(browser):
    """A page, and the list of all that it logs or fails to load."""
    page, noise = browser.new_page(offline=True), []
    for event in ("console", "pageerror", "dialog", "requestfailed"):
        page.on(event, lambda what: noise.append(what))
    return page, noise


@pytest.fixture
def show(tab, tmp_path, request):
    """Runs a command with --html and opens the page, which must load nothing and log nothing."""
    page, noise = tab
    noise.clear()
    page.set_viewport_size(WINDOW)
    page.emulate_media(color_scheme="light")

    def open_page(*arguments):
        run(*arguments, "--html", tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    if folder := os.environ.get("PLANNER_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{request.node.name}.png"))
    assert (noise, page.locator("img").count()) == ([], 0)
