"""The Results page's leaderboard, measured as it is drawn."""

from pathlib import Path
from xml.etree import ElementTree

import made
import numpy as np
import pytest
from dashboard import Visitor, serve
from playwright.sync_api import expect

from ensemble_core import compare

METHODS = "stump,linear,knn,bagging:stump,voting:stump+knn"
PHONE = {"width": 390, "height": 844}
PLACES = """board => {
  const box = part => part.getBoundingClientRect(), middle = part => box(part).left + box(part).width / 2;
  return {
    ticks: [...board.querySelectorAll('thead span')].map(tick => [tick.textContent, middle(tick)]),
    guessing: middle(board.querySelector('tfoot span')),
    rows: [...board.querySelectorAll('.lab-marks')].map(marks =>
      [box(marks.querySelector('b')).left, middle(marks.querySelector('i')), box(marks.querySelector('b')).right]),
    width: box(board.querySelector('.lab-marks')).width,
  };
}"""
WIDTHS = "parts => parts.map(part => part.getBoundingClientRect().width)"


def reopen(visitor, frame, tmp_path):
    results = compare(frame, "y", METHODS, members=3, folds=3, scores_only=True, workers=0)
    results.save(tmp_path / "study.zip")
    visitor.upload(tmp_path / "study.zip", "saved")
    visitor.leaderboard.wait_for()
    return results


def large_numbers():
    frame = made.table(0, 150)
    return frame.assign(y=frame.y * 1e4)


@pytest.mark.parametrize(("frame", "metric"), [(made.table(2, 150), "accuracy"), (large_numbers(), "rmse")])
def test_read_off_the_axis_each_mark_is_at_its_score_on_a_laptop_and_a_phone(visitor, tmp_path, frame, metric):
    scores = reopen(visitor, frame, tmp_path).leaderboard(metric)
    expected = scores[["low", metric, "high"]]
    for size in (visitor.page.viewport_size, PHONE):
        visitor.page.set_viewport_size(size)
        visitor.page.reload()
        visitor.settle()
        drawn = visitor.leaderboard.evaluate(PLACES)
        ticks, pixels = zip(*drawn["ticks"], strict=True)
        pixel_of = np.poly1d(np.polyfit([float(tick.replace("k", "e3")) for tick in ticks], pixels, 1))
        assert np.array(drawn["rows"]) == pytest.approx(pixel_of(expected), abs=1)
        assert drawn["guessing"] == pytest.approx(pixel_of(scores.loc["baseline", metric]), abs=1)
    assert drawn["width"] >= 0.55 * PHONE["width"]
    assert visitor.main.evaluate("main => main.scrollWidth <= main.clientWidth")


def test_it_is_saved_as_a_picture_before_any_chart_is_drawn_and_under_a_base_path(browser, tmp_path):
    with serve(tmp_path / "home", STREAMLIT_SERVER_BASE_URL_PATH="/lab") as served:
        visitor = Visitor(browser, served.url)
        results = reopen(visitor, made.table(2, 150), tmp_path)
        visitor.select("metric", "Log loss")
        expect(visitor.leaderboard).to_contain_text("Log loss (lower is better)")
        expect(visitor.main.locator(".js-plotly-plot")).to_have_count(0)
        with visitor.page.expect_download() as pending:
            visitor.main.get_by_role("button", name="SVG", exact=True).click()
        words = list(ElementTree.parse(Path(pending.value.path())).getroot().itertext())
        visitor.context.close()
    assert pending.value.suggested_filename == "leaderboard.svg"
    assert {"Which method scores best?", "Log loss (lower is better)", "★ Recommended"} <= set(words)
    assert {f"{score:.3f}" for score in results.leaderboard("log_loss").log_loss} <= set(words)


@pytest.mark.parametrize("width", [1024, 820])
def test_beside_the_sidebar_of_a_narrow_window_nothing_is_squeezed(visitor, tmp_path, width):
    compare(large_numbers(), "y", METHODS, members=3, folds=3, workers=0).save(tmp_path / "study.zip")
    visitor.upload(tmp_path / "study.zip", "saved")
    visitor.leaderboard.wait_for()
    visitor.page.set_viewport_size({"width": width, "height": 768})
    expect(visitor.main.locator(".lab-still")).to_have_count(3)
    visitor.settle()
    assert min(visitor.main.locator(".lab-marks").evaluate_all(WIDTHS)) > 300
    assert min(visitor.main.locator(".lab-still").evaluate_all(WIDTHS)) > 240
    assert min(visitor.main.locator(".lab-figure").evaluate_all(WIDTHS)) > 160
    assert visitor.main.evaluate("main => main.scrollWidth <= main.clientWidth")
