"""Charts as they are drawn: on a phone, and as saved pictures."""

import json
import struct
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import made
import numpy as np
import pytest
from dashboard import Visitor

from ensemble_core import InputError, compare
from ensemble_core.methods.catalog import PRESETS
from ensemble_core.methods.ids import resolve
from ensemble_core.views import labels
from ensemble_core.views.catalog import VIEWS

PHONE = 390
METHODS = ["stump", "knn", "subspace:stump", "adaboost:stump", "bagging:stump@members=4", "voting:stump+knn"]
DRAW = """async figure => {
  const shown = document.querySelector('.stPlotlyChart .js-plotly-plot');
  const plot = shown.parentElement.appendChild(document.createElement('div'));
  await Plotly.newPlot(plot, figure.data, {...figure.layout, width: shown.clientWidth}, {staticPlot: true});
  const frame = plot.querySelector('svg').getBoundingClientRect();
  const axes = Object.keys(plot._fullLayout).filter(key => key.startsWith('xaxis')).map(key => plot._fullLayout[key]);
  const width = Math.max(...axes.map(x => x._offset + x._length)) - Math.min(...axes.map(x => x._offset));
  const cut = [...plot.querySelectorAll('text')].filter(text => {
    const box = text.getBoundingClientRect();
    return box.width && (box.left < frame.left - 2 || box.right > frame.right + 2);
  }).map(text => text.textContent);
  plot.remove();
  return {width, cut};
}"""
OVERLAPS = """async ([figure, width]) => {
  const plot = document.querySelector('.stPlotlyChart').appendChild(document.createElement('div'));
  await Plotly.newPlot(plot, figure.data, {...figure.layout, width}, {staticPlot: true});
  const names = [...plot.querySelectorAll('.textpoint text, .annotation-text')];
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 3 < b.bottom - 3 && b.top + 3 < a.bottom - 3;
  const found = names.flatMap((one, place) => names.slice(0, place)
    .filter(other => meet(one.getBoundingClientRect(), other.getBoundingClientRect()))
    .map(other => [one.textContent, other.textContent]));
  plot.remove();
  return {names: names.length, found};
}"""


def figures(classes, drawn):
    """Of each view that is not among those `drawn`, with names as long as users' are."""
    frame = made.table(classes, 260).rename(columns={"mass [kg]": "MONTHS SINCE THE LAST PAYMENT WAS MADE"})
    frame["y"] = "Left within a year, type " + frame.y if classes else 1000 * frame.y
    methods = [*METHODS, "blend@effort=light"] if classes else METHODS[:3]
    results = compare(frame, "y", methods, members=3, folds=2, scores_only=True, workers=0)
    for id in results.views().keys() - drawn:
        with suppress(InputError):
            if not VIEWS[id].is_table:
                yield id, json.loads(results.view(id).figure.to_json())


@pytest.fixture(scope="module")
def phone(browser, server):
    visitor = Visitor(browser, f"{server.url}/learn", viewport={"width": PHONE, "height": 844})
    visitor.charts()
    yield visitor
    visitor.context.close()


def test_on_a_phone_every_plot_has_most_of_the_width_and_no_label_is_cut_off(phone):
    drawn = {}
    for classes in (2, 0):
        for id, figure in figures(classes, set(drawn)):
            drawn[id] = phone.page.evaluate(DRAW, figure)
    assert set(drawn) >= {id for id, view in VIEWS.items() if not view.is_table}
    faults = {id: each for id, each in drawn.items() if each["width"] < 0.55 * PHONE or each["cut"]}
    assert not faults, json.dumps(faults)


def test_names_beside_close_points_miss_each_other_at_every_width(phone):
    methods = resolve(PRESETS["Standard"], {}, 10, regression=False, metric="accuracy")[1:]
    for seed in range(8):
        x, y = np.random.default_rng(seed).standard_t(2, (2, len(methods))).tolist()
        figure = json.loads(labels.points(methods, x, y, ("Across", "Up")).to_json())
        for width in (358, 700, 1050):
            drawn = phone.page.evaluate(OVERLAPS, [figure, width])
            assert drawn["names"] >= len(methods)
            assert drawn["found"] == [], (seed, width)


@pytest.mark.parametrize("kind", ["SVG", "PNG"])
def test_a_picture_is_saved_under_the_charts_name_at_a_slides_width(phone, kind):
    with phone.page.expect_download() as pending:
        phone.main.get_by_role("button", name=kind, exact=True).click()
    assert pending.value.suggested_filename == f"learn_voting.{kind.lower()}"
    picture = Path(pending.value.path()).read_bytes()
    if kind == "PNG":
        assert struct.unpack(">I", picture[16:20]) == (2200,)
    else:
        words = " ".join(ElementTree.fromstring(picture).itertext())
        assert "When is a vote better than one voter?" in words
        assert "One member is right on 70% of the rows" in words
