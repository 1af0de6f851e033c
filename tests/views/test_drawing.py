"""Colours, labels and marks, held to what they stand for."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from decision_tables import customers, quick
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble_core import compare
from ensemble_core.analysis.curves import LearningPoint
from ensemble_core.methods.ids import resolve
from ensemble_core.metrics import METRICS
from ensemble_core.stats.inference import Interval
from ensemble_core.views import labels, marks, style
from ensemble_core.views.learn import toys
from ensemble_core.views.learning_curves.curves import _learning_lines
from ensemble_core.wording import alike, duration, number


def methods_of(*ids):
    return {method.id: method for method in resolve(ids, {}, 10, regression=False, metric="accuracy")}


@pytest.fixture(scope="module")
def crowded():
    stumps = [f"tree@max_depth={depth}" for depth in range(1, 17)]
    return quick(customers(120), "left", [*stumps, "linear", "bagging:stump"], members=5, folds=3)


@pytest.fixture(scope="module")
def many_ensembles():
    bagged = [f"bagging:stump@members={members}" for members in range(2, 18)]
    return quick(customers(120), "left", ["stump", *bagged], folds=2)


def test_colour_goes_by_family_and_not_by_place():
    one = methods_of("random_forest", "gbdt", "tree", "tuned:gbdt", "voting")
    other = methods_of("knn", "xgboost", "bagging:knn", "random_forest")
    assert style.marker(one["random_forest"]) == style.marker(other["random_forest"])
    assert style.colour(one["random_forest"]) == style.colour(other["bagging:knn"])
    assert style.colour(one["tuned:gbdt"]) == style.colour(other["xgboost"])
    assert len({style.colour(one[id]) for id in ("random_forest", "gbdt", "tree", "voting", "baseline")}) == 5


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 100), st.floats(1, 10)), min_size=1, max_size=10))
def test_spread_labels_keep_their_order_and_their_room(wishes):
    wanted, sizes = np.array(wishes).T
    order = np.argsort(wanted, kind="stable")
    centres = np.array(labels.spread(wanted, sizes, 0, 100))[order]
    edges = np.column_stack([centres - sizes[order] / 2, centres + sizes[order] / 2]).ravel()
    assert (np.diff([0, *edges, 100]) > -1e-9).all()


def test_labels_that_have_room_stay_where_they_are():
    assert labels.spread([70, 20], [10, 10], 0, 100) == [70, 20]


def test_an_axis_has_no_tick_at_a_score_that_cannot_be_had():
    assert marks.score_axis(METRICS["accuracy"], [0.47, 1.15])["tickvals"] == pytest.approx(np.arange(5, 11) / 10)


def test_a_long_leaderboard_fits_a_screen_and_names_what_it_leaves_out(crowded):
    chart = crowded.view("leaderboard")
    names = chart.figure.layout.yaxis.ticktext
    (marked,) = [name for name in names if "Recommended" in name]
    assert style.row_name(crowded.verdict().recommended.label) in marked
    assert len(names) == 14 and "Baseline (guessing)" in names
    assert chart.figure.layout.height <= 520
    assert chart.left_out.startswith("Left out") and len(chart.table) == 19

    whole = crowded.view("leaderboard", rows="all").figure
    printed = [text.strip("</b>") for trace in whole.data for text in trace.text or ()]
    assert printed == [f"{score:.3f}" for score in crowded.leaderboard()[crowded.study.metric().name]]


@pytest.mark.parametrize("id", ["ensemble_gains", "evidence", "bias_variance", "diversity"])
def test_a_chart_of_many_rows_draws_those_that_its_finding_names_and_counts_the_rest(many_ensembles, id):
    chart = many_ensembles.view(id)
    whole = many_ensembles.view(id, rows="all")
    drawn, every = (each.figure.layout.yaxis.ticktext for each in (chart, whole))
    assert len(drawn) == 14 < len(every) == len(chart.table)
    assert [name for name in every if name in drawn] == list(drawn)
    assert all(len(trace.x) == 14 for trace in chart.figure.data if trace.type == "bar")
    assert len(chart.left_out) > len(whole.left_out)
    undrawn = [name.replace("<br>", " ").partition(" ·")[0] for name in every if name not in drawn]
    assert not any(name in chart.finding.replace("· Decision stump", "") for name in undrawn)


def test_among_many_ensembles_one_that_does_great_harm_is_drawn_and_counted():
    harmless = [f"bagging:linear@members={members}" for members in range(2, 17)]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 10))).add_prefix("x")
    frame["y"] = frame.sum(axis=1) > 0
    results = quick(frame, "y", ["linear", *harmless, "subspace:linear@members=1@column_share=0.1"], folds=3)
    chart = results.view("ensemble_gains")
    assert chart.table.high.min() < 0
    assert chart.figure.data[0].x[-1] == chart.table["mean"].min()
    assert f"{sum(chart.table.high < 0)} probably worse" in chart.finding


def methods_named(results, figure):
    printed = [text for trace in figure.data if "text" in trace.mode for text in trace.text]
    notes = " ".join([*printed, *(note.text for note in figure.layout.annotations)])
    words = " ".join(notes.replace("<br>", " ").split())
    return [method for method in results.study.methods if method.label in words]


@pytest.mark.parametrize("id", ["speed", "bias_variance_map"])
def test_every_point_can_be_named_beside_it_or_in_the_key(crowded, id):
    assert methods_named(crowded, crowded.view(id, names="all").figure) == list(crowded.study.methods[1:])


@pytest.mark.parametrize("id", ["speed", "bias_variance_map"])
def test_among_many_points_the_main_ones_are_named_and_the_legend_counts_the_rest(crowded, id):
    chart = crowded.view(id)
    named = methods_named(crowded, chart.figure)
    (dots,) = [trace for trace in chart.figure.data if trace.hovertemplate]
    assert len(dots.x) == 18 and len(named) <= 12
    assert chart.figure.data[-1].name == f"Faint: {18 - len(named)} others"
    assert all(method in named for method in crowded.study.methods if method.label in chart.finding)


def test_a_name_moves_off_a_line_that_leaves_its_point():
    methods = list(methods_of("tree", "linear").values())[:2]

    def names_beside_their_points(*behind):
        figure = labels.points(methods, [0, 1], [0, 0], ("", ""), behind=behind)
        return [text for trace in figure.data if "text" in trace.mode for text in trace.text]

    assert len(names_beside_their_points()) == 2
    assert names_beside_their_points(go.Scatter(x=[0, 1], y=[0, 0], mode="lines")) == []


def test_the_names_of_learning_curves_stand_outside_both_lines():
    results = compare(customers(300), "left", ["linear"], folds=3, workers=0)
    chart = results.view("learning_curves")
    scores = chart.table[["training", "held_out"]].to_numpy()
    (texts,) = [trace for trace in chart.figure.data if trace.text]
    assert texts.text[:2] == ("On unseen rows", "On rows it has seen")
    assert {texts.textposition[name].split()[0]: texts.y[name] for name in (0, 1)} == {
        "top": scores.max(),
        "bottom": scores.min(),
    }


def test_learning_curves_that_cross_at_the_end_keep_their_own_names():
    rows, training, unseen = (40, 80, 160), (0.99, 0.98, 0.95), (0.8, 0.9, 0.96)
    scores = ([Interval(score, score, score) for score in line] for line in (training, unseen))
    texts = _learning_lines(methods_of("knn")["knn"], list(map(LearningPoint, rows, *scores, strict=True)))[-1]
    sides = {text: position.split()[0] for text, position in zip(texts.text, texts.textposition, strict=True)}
    assert sides == {"On unseen rows": "bottom", "On rows it has seen": "top", "<b>0.960</b>": "top", "0.950": "bottom"}


def test_a_long_column_name_is_broken_between_its_words():
    assert style.row_name("principal_axis_aspect_ratio") == "principal_axis_aspect<br>ratio"


def test_figures_that_stand_together_are_written_alike():
    assert alike([0.0047, -0.000088, -0.00001]) == ["0.0047", "-0.0001", "0.0000"]
    assert alike([9833.2, 32.48, np.nan]) == ["9,833", "32", "n/a"]
    assert [number(18_350_000), number(7_219_821)] == ["18.35 million", "7.22 million"]
    assert [number(4.68e-6), number(4.68e-6, digits=3), number(4.65e12)] == ["0.0000047", "0.00000468", "4.65 trillion"]
    assert alike([2.5e6, 1.78e-11]) == ["2.5 million", "0"]
    assert [duration(0.9994), duration(0.9996)] == ["999 ms", "1 s"]


def test_the_kappa_error_diagram_has_the_pairs_of_every_fold(crowded):
    chart = crowded.view("kappa_error")
    assert len(chart.table) == 3 * (5 * 4 // 2)
    assert "120 unseen rows" in chart.how_to_read
    assert chart.table.error.mean() == pytest.approx(crowded.view("diversity").table.member_error[0])


@pytest.mark.parametrize("shape", toys.SHAPES)
def test_the_true_boundary_parts_the_classes(shape):
    across, up = toys.OUTLINES[shape]
    steps = [(0.01, 0), (-0.01, 0), (0, 0.01), (0, -0.01)]
    around = np.array([toys.SHAPES[shape](across + right, up + higher) for right, higher in steps])
    assert (around.any(axis=0) & ~around.all(axis=0)).all()
