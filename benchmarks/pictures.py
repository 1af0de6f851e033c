"""Retake the manual's pictures, in docs/images, from a real run on the first sample.

python -m benchmarks.pictures
"""

import io
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image

from ensemble_core.data.samples import SAMPLES
from tests.browser.dashboard import ROOT, Visitor, chromium, serve

_WIDTH = 1366
_COLOURS = 128
"""Enough for a page of text and charts, at a third of the size."""


def save(png: bytes, name: str) -> None:
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(_COLOURS, Image.Quantize.FASTOCTREE).save(ROOT / "docs" / "images" / f"{name}.png", optimize=True)


def take(visitor: Any, title: str, height: int) -> None:
    visitor.page.set_viewport_size({"width": _WIDTH, "height": height})
    visitor.go(title)
    visitor.page.mouse.move(0, 0)
    visitor.page.wait_for_timeout(2_000)
    save(visitor.page.screenshot(), title.lower().replace(" and ", "_"))


def take_report(visitor: Any, folder: Path) -> None:
    visitor.go("Predict and export")
    visitor.view("Take away")
    visitor.widget("study_name").locator("input").fill("Which loan applicants are a bad risk?")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    (folder / "report.html").write_bytes(visitor.download("export_report"))
    visitor.page.goto((folder / "report.html").as_uri())
    box = visitor.page.locator(".first").bounding_box()
    clip = {"x": box["x"] - 32, "y": box["y"] - 24, "width": box["width"] + 64, "height": box["height"] + 48}
    save(visitor.page.screenshot(clip=clip, full_page=True), "report")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve(folder) as served, chromium() as browser:
        visitor = Visitor(browser, served.url)
        visitor.click(f"results_{SAMPLES[0].path.stem}")
        visitor.widget("progress").wait_for()
        visitor.wait_for_run()
        for title, height in {"Data": 1000, "Methods": 900, "Results": 1150, "Bias and variance": 800}.items():
            take(visitor, title, height)
        take_report(visitor, Path(folder))


if __name__ == "__main__":
    main()
