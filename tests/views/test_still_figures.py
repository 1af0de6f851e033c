import re
from dataclasses import replace

import made
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from ensemble_core import compare
from ensemble_core.stats.inference import Interval
from ensemble_core.ui import leaderboard
from ensemble_core.views import compact, marks
from ensemble_core.views.catalog import GLANCES
from ensemble_core.views.results.leaderboard import Leaderboard
from ensemble_core.views.still import as_html


def places(html, tag, *sides):
    styles = [
        dict(re.findall(r"(\w+):([-\d.]+)%", style)) for style in re.findall(rf'<{tag} [^>]*?style="(.*?)"', html)
    ]
    return [tuple(float(style[side]) for side in sides) for style in styles if style]


def test_stacked_bars_share_one_scale_and_a_name_stays_text():
    lengths = {"#000000": [1, 3], "#ffffff": [1, 1]}
    bars = [go.Bar(x=x, y=[0, 1], text=list(map(str, x)), marker_color=colour) for colour, x in lengths.items()]
    html = as_html(compact.rows(bars, ["<img src=x>", "b & c"], **marks.STACKED), '"')
    assert places(html, "b", "left", "width") == [(0, 25), (0, 75), (25, 25), (75, 25)]
    assert "&lt;img src=x&gt;" in html and "b &amp; c" in html and "<img" not in html


def test_dots_on_a_log_axis_are_evenly_spaced_and_a_missing_one_is_left_out():
    look = {"mode": "lines+markers", "line": {"color": "red", "width": 1}, "marker": {"color": "red", "size": 5}}
    line = go.Scatter(x=[10, 100, 1000, 10_000], y=[0, 0.5, 1, float("nan")], **look)
    html = as_html(compact.plot([line], "x", "y", {"type": "log", "range": [0.9, 4.1]}, {"range": [0, 2]}), "")
    (first, second, third), heights = zip(*places(html, "i", "left", "bottom"), strict=True)
    assert heights == (0, 25, 50)
    assert second - first == pytest.approx(third - second, abs=0.02)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("is_easy", [False, True])
def test_the_small_charts_of_a_study_lie_within_their_frames(classes, is_easy):
    """Where no method errs, the scales have no length."""
    frame = made.table(classes, 150, messy=False)
    if is_easy:
        levels = pd.factorize(frame.y)[0] if classes else np.arange(len(frame)) % 30
        frame = pd.DataFrame({"x": levels + np.linspace(0, 0.1, len(frame)), "y": frame.y if classes else 1.5 * levels})
    study = compare(frame, "y", "tree,bagging:tree", members=3, folds=2, workers=0).study
    for view in GLANCES.values():
        html = as_html(view(study).glance(study.method("bagging:tree")).figure, "")
        spots = re.findall(r"(?:left|bottom):([-\w.]+)%", html)
        assert spots and all(-5 <= float(spot) <= 105 for spot in spots)


def test_the_leaderboard_gives_an_undefined_score_no_mark_and_an_undefined_range_no_bar():
    study = made.finish(made.planned(made.table(2, 60), "stump,knn", folds=2))
    view = Leaderboard(study)
    best, second, third = view.entries
    view.drawn = [
        replace(best, score=Interval(0.9, 0.8, 1.0)),
        replace(second, score=Interval(0.5, np.nan, np.nan)),
        replace(third, score=Interval(np.nan, np.nan, np.nan)),
    ]
    html = leaderboard.as_html(view, None)
    (first,), (lowest,) = places(html, "i", "left")
    ((low, short_of_end),) = places(html, "b", "left", "right")
    assert np.diff([lowest, low, first, 100 - short_of_end]) / (first - low) == pytest.approx([3, 1, 1], abs=0.01)
    assert "nan" not in html
