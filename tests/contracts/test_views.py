"""What every view of the catalog must do, on every kind of study."""

import json
import re
from functools import cache

import made
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from ensemble_core import InputError, compare
from ensemble_core.views.catalog import GLANCES, PAGES, REPORT, VIEWS, open_view
from ensemble_core.views.view import new_memo

METHODS = ["tree", "naive_bayes", "bagging:stump", "adaboost:stump", "voting", "blend:tree+naive_bayes"]
MOST_WORDS = 45
"""Of a finding: one or two short sentences."""
MARKUP = "<b>x</b>"
FOR_NUMBERS = {"predicted_and_actual", "residuals", "averaging"}
FOR_CLASSES = {"confusion", "classes", "roc", "precision", "gains", "calibration", "declining", "helpful_variance"}
FOR_CLASSES |= {"vote", "good_and_bad_diversity", "margins", "strength", "payoff"}
STUDIES = {
    "two classes": (2, {}, FOR_NUMBERS),
    "many classes": (4, {}, FOR_NUMBERS | {"cutoff"}),
    "a number": (0, {}, FOR_CLASSES | {"cutoff"}),
    "groups": (3, {"group": "site"}, FOR_NUMBERS | {"cutoff"}),
    "time": (2, {"time": "day"}, FOR_NUMBERS),
}
"""The number of classes, the study's options, and the views that do not apply."""
LEARN = [view.id for view in PAGES["learn"]]


@cache
def results_of(kind):
    """Scores only, so that each view has to name every other fit that it needs."""
    classes, options, _ = STUDIES[kind]
    rows = 400 if options else 260
    frame = made.table(classes, rows, messy=False).rename(columns={"mass [kg]": MARKUP})
    if classes:
        frame["y"] = MARKUP + frame.y
    more = {"site": np.arange(rows) % 40, "day": np.arange(rows) // 2}
    frame = frame.assign(**{name: more[name] for name in options.values()})
    methods = METHODS if classes else [id.replace("naive_bayes", "linear") for id in METHODS]
    return compare(frame, "y", methods, members=3, folds=2, scores_only=True, workers=0, **options)


@pytest.mark.parametrize("kind", STUDIES)
def test_the_views_that_suit_the_target_are_listed_by_their_questions(kind):
    listed = results_of(kind).views()
    assert set(VIEWS) - set(listed) == STUDIES[kind][2]
    assert all(question.endswith("?") for question in listed.values())


@pytest.mark.parametrize(
    ("kind", "id"),
    [(kind, id) for kind in STUDIES for id in VIEWS if id not in (*STUDIES[kind][2], *LEARN)]
    + [("a number", id) for id in LEARN],
)
def test_with_its_defaults_a_view_has_words_a_figure_and_numbers(kind, id):
    chart = results_of(kind).view(id)
    assert chart.title == VIEWS[id].question
    assert chart.finding.endswith(".") and chart.reading.startswith(chart.finding)
    assert len(chart.finding.split()) <= MOST_WORDS
    assert not re.search(r"\b(nan|inf|None)\b|n/a|  ", chart.reading)
    assert isinstance(chart.figure, go.Figure) and chart.figure.data
    assert MARKUP not in json.dumps(json.loads(chart.figure.to_json()))
    assert len(chart.table) and chart.table.columns.is_unique
    assert chart.table.select_dtypes("number").notna().any(axis=None)
    assert all(isinstance(cell, str) for table in chart.text_tables for cell in table.to_numpy().flat)


@pytest.mark.parametrize("kind", ["two classes", "a number"])
@pytest.mark.parametrize("view", GLANCES.values())
def test_a_glance_is_one_sentence_about_the_method_and_a_small_figure(kind, view):
    results = results_of(kind)
    study = made.finish(results.study, view(results.study).missing_fits())
    glance = view(study).glance(study.method("bagging:stump"))
    assert glance.finding.endswith(".") and ". " not in glance.finding
    assert study.method("bagging:stump").label in glance.finding + glance.figure.to_json().replace("\\u00b7", "·")
    assert glance.figure.layout.height <= 220


@pytest.mark.parametrize("id", VIEWS)
def test_a_wrong_option_is_refused_by_name(id):
    results = results_of("a number" if id in FOR_NUMBERS else "two classes")
    with pytest.raises(InputError, match="no option 'colour'"):
        results.view(id, colour="red")
    for name in VIEWS[id].options():
        for wrong in ("no such thing", -7, [["a"]]):
            with pytest.raises(InputError, match=r"option|cut-off|costs"):
                results.view(id, **{name: wrong})


@pytest.mark.parametrize(
    ("id", "message"), [("confusoin", "Did you mean confusion"), (7, "leaderboard"), ("residuals", "does not suit")]
)
def test_a_wrong_id_is_refused(id, message):
    with pytest.raises(InputError, match=message):
        results_of("two classes").view(id)


@pytest.mark.parametrize(
    "id", [id for id, view in VIEWS.items() if not view.expert and id not in (*FOR_NUMBERS, *LEARN)]
)
def test_a_chart_follows_the_decision_through_its_options_and_is_redrawn_only_if_they_change(id):
    decision = {"method": "adaboost:stump", "metric": "f1", "cutoff": 0.2, "costs": (1, 3)}
    study = results_of("two classes").study
    study = made.finish(study, open_view(study.decide(**decision), id, {}).missing_fits())
    decided = open_view(study.decide(**decision), id, {})
    options = {name: decided.chosen(option) for name, option in decided.options().items()}
    assert all(options[name] == decision[name] for name, option in decided.options().items() if option.decides)
    remember = new_memo()
    undecided = VIEWS[id](study, options, remember).chart()
    assert VIEWS[id](study.decide(**decision), {}, remember).chart() is undecided
    assert decided.chart().reading == undecided.reading
    pd.testing.assert_frame_equal(decided.chart().table, undecided.table)


def test_ids_are_unique_and_fit_a_sheets_name():
    assert len(VIEWS) == sum(map(len, PAGES.values()))
    assert all(re.fullmatch(r"[a-z_]{1,31}", id) for id in VIEWS)
    assert {view for views in REPORT.values() for view in views} <= set(VIEWS.values())


def test_the_manual_lists_every_view_with_its_options():
    manual = (made.ROOT / "docs/charts.md").read_text("utf-8")
    for id, view in VIEWS.items():
        assert f"| `{id}` | {view.question} | {', '.join(f'`{name}`' for name in view.options())} |" in manual
