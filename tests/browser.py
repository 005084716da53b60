"""Headless Chromium for the tests of pages, with no way out to the network."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@dataclass
class Visit:
    """A Playwright page, and what went wrong on it: blocked or missing files and script errors."""

    page: object
    problems: list[str] = field(default_factory=list)

    def route(self, route):
        address = urlsplit(route.request.url)
        if address.scheme == "file" or address.hostname == "127.0.0.1":
            route.continue_()
        else:
            self.problems.append(f"blocked {route.request.url}")
            route.abort()

    def note_console_error(self, message):
        if message.type == "error":
            self.problems.append(f"{message.text} {message.location['url']}")


@contextmanager
def offline_visit(url):
    """Open a file: or loopback URL, or skip the test if there is no browser to open it in."""
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=FLAGS) as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        visit = Visit(page)
        page.route("**/*", visit.route)
        page.on("console", visit.note_console_error)
        page.on("pageerror", lambda error: visit.problems.append(str(error)))
        page.goto(url)
        yield visit


# The size on screen and the colour of each label in the figures.
FIGURE_TEXT = """() => [...document.querySelectorAll("figure svg text")].map(text => ({
    pixels: parseFloat(getComputedStyle(text).fontSize) * Math.hypot(
        text.getScreenCTM().a, text.getScreenCTM().b),
    colour: getComputedStyle(text).fill,
}))"""


def assert_readable_on_a_dark_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.eval_on_selector_all(
        ".scroll", "all => all.every(box => box.scrollWidth <= box.clientWidth)"
    )
    labels = page.evaluate(FIGURE_TEXT)
    assert min(label["pixels"] for label in labels) >= 8.5
    colours = {label["colour"] for label in labels}
    assert page.evaluate("getComputedStyle(document.body).color") in colours
    assert "rgb(0, 0, 0)" not in colours
