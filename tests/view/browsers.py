"""The two browsers that the page's tests drive. They open only files that a test wrote."""

import base64
import shutil
import socket
from contextlib import contextmanager

import pytest

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    return path or pytest.skip(f"there is no {names[0]} on PATH")


@contextmanager
def chromium():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        path = find("chromium", "chromium-browser")
        yield driver.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@contextmanager
def firefox(workspace):
    """Playwright drives only a build of its own, so Debian's goes through Mozilla's Marionette."""
    marionette = pytest.importorskip("marionette_driver.marionette")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    driver = marionette.Marionette(
        bin=find("firefox-esr", "firefox"),
        port=port,
        headless=True,
        workspace=str(workspace),
        gecko_log=str(workspace / "firefox.log"),
        prefs={"network.dns.disabled": True},
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=800)
        yield FirefoxPage(driver)
    finally:
        driver.cleanup()


class FirefoxPage:
    """The few methods of Playwright's page that the tests for both browsers use."""

    def __init__(self, driver):
        self.driver = driver
        self.goto, self.reload, self.go_back = driver.navigate, driver.refresh, driver.go_back

    @property
    def url(self):
        return self.driver.get_url()

    def evaluate(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0])", [argument], sandbox=None)

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def type(self, selector, text):
        self.driver.find_element("css selector", selector).send_keys(text)

    def select_option(self, selector, value):
        self.click(f"{selector} [value='{value}']")

    def pdf(self):
        return base64.b64decode(self.driver._send_message("WebDriver:Print", {}, key="value"))
