"""The system's Chromium, driven by Playwright. A test file imports the fixtures: `browser`, and `page` if it wants."""

import pytest

from tests.support.programs import need

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    # Whatever a page names, only loopback is reached.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*",
]


# Not for the session: Playwright keeps an event loop running in this thread, which would break `asyncio.run` elsewhere.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = need("chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A fresh tab. The test fails if a script throws or the page breaks its own Content-Security-Policy."""
    context = browser.new_context()
    tab, errors = context.new_page(), []
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
    yield tab
    context.close()
    assert errors == []
