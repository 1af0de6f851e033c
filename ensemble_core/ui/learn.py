"""The Learn page's controls and views."""

from collections.abc import Mapping
from functools import lru_cache

import streamlit as st

from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.spec import Idea
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import grid, heading, note
from ensemble_core.views.learn import boundaries as charts
from ensemble_core.views.learn import toys
from ensemble_core.wording import number

_ENSEMBLES = {
    "Bagged trees": "bagging:tree",
    "Random forest": "random_forest",
    "Extra trees": "extra_trees",
    "AdaBoost of stumps": "adaboost:stump",
    "A vote of different learners": "voting:tree+linear+knn",
    "Stacking of different learners": "stacking:tree+linear+knn",
}
_ONE_TREE = "tree"
_CURVE_FITTERS = {"One tree": _ONE_TREE, "Bagged trees": "bagging:tree", "Boosted trees": "gbdt@learning_rate=0.3"}
_IDEAS: dict[Idea, tuple[str, str]] = {
    "parallel": ("Parallel", "Many copies of one learner, made to differ and then averaged. This lowers variance."),
    "serial": ("Serial", "Each member corrects those before it. This lowers bias, but can chase wrong labels."),
    "mixed": ("Different learners", "Learners of different kinds make different mistakes, which can cancel out."),
    "hybrid": ("Hybrid", "Members are trained, and a second step learns which to trust."),
}
_condorcet_chart = lru_cache(16)(charts.condorcet_chart)


def _slider(label: str, key: str, values: range, default: int, format: str = "%d", help: str | None = None) -> int:
    keywords = state.kept(f"learn_{key}", default, values)
    return int(st.slider(label, values[0], values[-1], step=values.step, format=format, help=help, **keywords))


def _pick(label: str, key: str, options: Mapping[str, object]) -> str:
    return str(st.selectbox(label, list(options), **state.kept(f"learn_{key}", next(iter(options)), options)))


def _pick_points() -> tuple[str, float]:
    shape = _pick("True shape", "shape", toys.SHAPES)
    return shape, _slider("Wrong labels", "wrong", range(0, 31, 5), 5, "%d%%") / 100


def voting_view() -> None:
    with st.container(horizontal=True, gap="large"):
        members = _slider("Members", "members", range(1, charts.MOST_VOTERS + 1, 2), 11)
        accuracy = _slider("Accuracy of each", "accuracy", range(30, 100), 70, "%d%%")
        together = "At 0, members err independently. At 100%, they are all right or all wrong on the same rows."
        correlation = _slider("Correlation", "correlation", range(0, 101, 5), 20, "%d%%", together)
    widgets.show(_condorcet_chart(members, accuracy / 100, correlation / 100))
    note(
        "Condorcet's jury theorem, for two classes. Correlation is modelled as rows that are easier or harder for all "
        "members alike (a beta-binomial). Members that are related in another way can do better or worse than this."
    )


def boundaries_view() -> None:
    with st.container(horizontal=True, gap="large"):
        id = _ENSEMBLES[_pick("Ensemble", "ensemble", _ENSEMBLES)]
        shape, wrong_labels = _pick_points()
    widgets.show(charts.boundaries_chart(toys.plane(id, shape, wrong_labels)))


def adaboost_view() -> None:
    with st.container(horizontal=True, gap="large"):
        round = _slider("Round", "round", range(1, toys.ROUNDS + 1), 3)
        shape, wrong_labels = _pick_points()
    widgets.show(charts.adaboost_chart(toys.plane("adaboost:stump", shape, wrong_labels, toys.ROUNDS), round))


def gradient_view() -> None:
    round = _slider("Round", "round", range(1, toys.ROUNDS + 1), 3)
    widgets.show(charts.corrections_chart(toys.corrections(), round))


def spread_view() -> None:
    with st.container(horizontal=True, gap="large"):
        id = _CURVE_FITTERS[_pick("Method", "fitter", _CURVE_FITTERS)]
        leaves = st.select_slider("Leaves of each tree", sizes := (2, 4, 8, 16, 32), **state.kept("leaves", 8, sizes))
        scatter = "The typical distance of a dot from the true curve, as a share of the curve's peak."
        deviation = _slider("Noise", "noise", range(0, 81, 20), 40, "%d%%", scatter) / 100
    chart = charts.spread_chart(toys.spread(id, leaves, deviation), toys.spread(_ONE_TREE, leaves, deviation))
    widgets.show(chart)
    grid(
        ["Method", "Noise", "+ Bias (squared)", "+ Variance", "= Squared error"],
        [(label, *map(number, parts)) for label, *parts in chart.table.to_numpy()],
    )
    note(
        "Try bagging on large trees, which lowers their variance, and boosting on small ones, which lowers their bias. "
        "Gradient boosting also pools neighbouring points before it cuts, which steadies its large trees here."
    )


def families_view() -> None:
    for idea, (title, gist) in _IDEAS.items():
        heading(title, gist)
        grid(["Family", "How it works"], [(spec.label, spec.summary) for spec in SPECS.values() if spec.idea == idea])
    with st.expander("The single learners that they are built from"):
        grid(["Learner", "How it works"], [(s.label, s.summary) for s in SPECS.values() if s.role == "learner"])
