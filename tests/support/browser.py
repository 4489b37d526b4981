from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.services import program


@contextmanager
def browser_page(**options):
    """A page in headless Chromium, and the list of every URL that it asks for."""
    chromium, requested = program("chromium"), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(**options)
        page.on("request", lambda request: requested.append(request.url))
        yield page, requested
        browser.close()
