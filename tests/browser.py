"""A real browser for tests: `from browser import browser, page` brings in both fixtures.

With TEST_FIREFOX=/usr/bin/firefox-esr it is that Firefox. Playwright 1.58 can drive Firefox 153
ESR; 1.66 sends it a command that it lacks.
"""

import os
import shutil

import pytest

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")


# One to a module: while Playwright is open its event loop is too, which `asyncio.run` refuses.
@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    firefox = os.environ.get("TEST_FIREFOX")
    program = firefox or next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        pytest.skip("no Chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        if firefox:
            running = playwright.firefox.launch(executable_path=program, channel="moz-firefox")
        else:
            running = playwright.chromium.launch(executable_path=program)
        yield running
        running.close()


@pytest.fixture
def page(browser):
    """A fresh tab. An uncaught error in its scripts fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(15_000)
    tab = context.new_page()
    errors = []
    tab.on("pageerror", lambda error: errors.append(str(error)))
    yield tab
    context.close()
    # Firefox reports the style that Playwright adds for a screenshot, which our pages block.
    assert [error for error in errors if "blocked an inline style" not in error] == []
