"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import TimeoutError, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome", "chrome"))), None)
PATIENCE = 180_000
expect.set_options(timeout=60_000)


@dataclass
class Served:
    url: str
    process: subprocess.Popen
    log: Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def serve(home, *arguments, command=None, **environment):
    """`command` takes the port and gives the command line; by default it is `ensemble-lab`."""
    port, home = free_port(), Path(home)
    url = f"http://127.0.0.1:{port}{environment.get('STREAMLIT_SERVER_BASE_URL_PATH', '')}"
    home.mkdir(exist_ok=True)
    usual = [sys.executable, "-m", "ensemble_core.cli.main", "--no-browser", "--port", str(port), *arguments]
    with (home / "log").open("a") as log:
        process = subprocess.Popen(
            command(port) if command else usual,
            cwd=ROOT,
            env=os.environ | {"ENSEMBLE_LAB_HOME": str(home)} | environment,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
            stdout=log,
            stderr=log,
        )
    try:
        for _ in range(600):
            assert process.poll() is None, (home / "log").read_text()
            with contextlib.suppress(OSError):
                urllib.request.urlopen(f"{url}/_stcore/health", timeout=2).close()
                break
            time.sleep(0.1)
        yield Served(url, process, home / "log")
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()


def launch(browser_type):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    return browser_type.launch(executable_path=CHROMIUM, args=quiet)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = launch(playwright.chromium)
        yield browser
        browser.close()


class Visitor:
    """One browser profile. `foreign` lists what it asked of any other host; those requests are blocked."""

    def __init__(self, browser, url, context=None, **options):
        self.url, self.foreign = url, []
        self.context = context or browser.new_context(**{"viewport": {"width": 1366, "height": 900}} | options)
        self.context.route(
            re.compile(r"^(?!https?://127\.0\.0\.1:|blob:|data:|file:)"),
            lambda route: (self.foreign.append(route.request.url), route.abort()),
        )
        self.page = self.context.new_page()
        self.page.set_default_timeout(60_000)
        self.page.goto(url)
        self.page.wait_for_selector("h1")
        self.settle()

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    @property
    def leaderboard(self):
        return self.main.locator(".lab-board")

    def settle(self):
        self.page.wait_for_timeout(250)
        self.page.wait_for_selector("[data-testid=stApp][data-test-script-state=notRunning]")

    def widget(self, key):
        return self.page.locator(f".st-key-{key}")

    def click(self, key):
        self.widget(key).locator("button:visible").first.click()
        self.settle()

    def go(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True).click()
        expect(self.main.locator("h1")).to_have_text(title)
        self.settle()

    def view(self, name):
        """A tab, also one that is tucked away."""
        buttons = self.main.get_by_test_id("stButtonGroup")
        wanted = buttons.get_by_text(name, exact=True)
        more = buttons.get_by_text("More…", exact=True)
        wanted.or_(more).first.wait_for()
        if not wanted.count():
            more.click()
            self.settle()
        wanted.first.click()
        self.settle()

    def select(self, key, option):
        """A list closes if its panel is still opening or the page scrolls, so both come to rest first."""
        self.widget(key).wait_for()
        self.page.wait_for_function("document.getAnimations().every(each => !each.effect.target.closest('details'))")
        self.widget(key).evaluate("widget => widget.scrollIntoView({block: 'center', behavior: 'instant'})")
        self.settle()
        listed = self.page.get_by_role("option", name=option).first
        for patience in (2_000, 10_000, 60_000):
            self.widget(key).locator("input").click()
            self.page.keyboard.press("Control+A")
            self.page.keyboard.type(option)
            with contextlib.suppress(TimeoutError):
                listed.click(timeout=patience)
                return self.settle()
            self.page.keyboard.press("Escape")
        raise AssertionError(f"{key} does not offer {option}")

    def upload(self, path, key="table"):
        self.settle()  # each upload replaces the uploader
        self.page.locator(f"[class*=st-key-{key}_] input[type=file]").set_input_files(path)
        self.settle()

    def download(self, key):
        with self.page.expect_download() as pending:
            self.widget(key).locator("button:visible").first.click()
        return Path(pending.value.path()).read_bytes()

    def start(self, preset=None):
        """From the Data page with a table open, to the Results page."""
        self.click("next")
        expect(self.main.locator("h1")).to_have_text("Methods")
        if preset:
            self.view(preset)
        self.click("run")
        expect(self.main.locator("h1")).to_have_text("Results")

    def wait_for_run(self):
        self.settle()
        expect(self.widget("progress")).to_have_count(0, timeout=PATIENCE)
        self.settle()

    def charts(self):
        """For each chart on the page, how many numbers it draws."""
        self.page.wait_for_selector(".js-plotly-plot .main-svg")
        self.settle()
        return self.page.evaluate(
            """() => [...document.querySelectorAll('.js-plotly-plot')].map(plot => plot._fullData
                 .flatMap(trace => trace.z ? [...trace.z].flatMap(row => [...row]) : [...trace.x ?? []])
                 .filter(value => value !== null && value === value).length)"""
        )

    def verdict(self):
        """From the Results page: its headline, and then each of its sentences."""
        self.click("verdict")
        box = self.page.get_by_test_id("stPopoverBody").locator(".lab-box")
        box.wait_for()
        said = box.locator("strong, p").all_inner_texts()
        self.page.keyboard.press("Escape")
        return said

    def problems(self):
        """Error messages on the page."""
        return self.page.locator(".lab-error, [data-testid=stException]").all_inner_texts()

    def screenshot(self, path):
        size = self.page.viewport_size
        height = self.page.get_by_test_id("stMainBlockContainer").evaluate("e => e.scrollHeight")
        self.page.set_viewport_size(size | {"height": max(height, size["height"])})
        self.page.wait_for_timeout(500)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)
