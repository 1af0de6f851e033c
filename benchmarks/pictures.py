"""Retake the manual's pictures, in docs/images, from a real run on the first sample.

python -m benchmarks.pictures
"""

import tempfile
from pathlib import Path
from typing import Any

from ensemble_core.data.samples import SAMPLES
from tests.browser.dashboard import ROOT, Visitor, chromium, serve

_WIDTH = 1366
_IMAGES = ROOT / "docs" / "images"


def take(visitor: Any, title: str, height: int) -> None:
    visitor.page.set_viewport_size({"width": _WIDTH, "height": height})
    visitor.go(title)
    visitor.page.mouse.move(0, 0)
    visitor.page.wait_for_timeout(2_000)
    visitor.page.screenshot(path=_IMAGES / f"{title.lower().replace(' and ', '_')}.png")


def take_report(visitor: Any, folder: Path) -> None:
    visitor.go("Predict and export")
    visitor.view("Take away")
    visitor.main.get_by_role("button", name="Measure the columns").click()
    visitor.widget("progress").wait_for()
    visitor.wait_for_run()
    visitor.widget("study_name").locator("input").fill("Which loan applicants are a bad risk?")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    (folder / "report.html").write_bytes(visitor.download("export_report"))
    visitor.page.goto((folder / "report.html").as_uri())
    box = visitor.page.locator(".first").bounding_box()
    clip = {"x": box["x"] - 32, "y": box["y"] - 24, "width": box["width"] + 64, "height": box["height"] + 48}
    visitor.page.screenshot(path=_IMAGES / "report.png", clip=clip, full_page=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve(folder) as served, chromium() as browser:
        visitor = Visitor(browser, served.url)
        visitor.click(f"results_{SAMPLES[0].path.stem}")
        visitor.widget("progress").wait_for()
        visitor.wait_for_run()
        for title, height in {"Data": 1000, "Methods": 900, "Results": 1085, "Bias and variance": 830}.items():
            take(visitor, title, height)
        take_report(visitor, Path(folder))


if __name__ == "__main__":
    main()
