"""Two studies side by side."""

import streamlit as st

from ensemble_core.analysis.studies.listing import Listed
from ensemble_core.analysis.studies.two import TwoStudies, shared_metrics, two_studies
from ensemble_core.engine.study import Study
from ensemble_core.metrics import Metric
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import charts, state, widgets
from ensemble_core.ui.text import callout, grid, heading, key_figures, note
from ensemble_core.views.two_studies import charts_of
from ensemble_core.wording import KeyFigure, number

_PICKS = ("study_a", "study_b")
_CHOICES = (*_PICKS, "study_metric", "view_studies")
"""They are kept with the open table, and go along when a run opens another."""


def show(space: Workspace) -> None:
    listed = {study.identity: study for study in space.library.studies()}
    if len(listed) < 2:
        callout("This needs two studies. Change something, such as the columns, and run again: both are kept.")
        widgets.link("data", "Change the data")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = _pick_two(listed)
        first, second = map(space.library.get, picked)
        metric = _pick_metric(first, second)
    if picked[0] == picked[1]:
        callout("Choose two different studies.")
        return
    if not _have_results(space, first, second):
        return
    found = two_studies(first, second, metric)
    if found.unpaired:
        callout(found.finding, title=found.headline, tone="warning")
    else:
        callout(*filter(None, [found.lucky_lead]), title=found.headline)
    if found.unpaired and found.chosen:
        run = state.action(_share_folds, space, *picked)
        st.button("Run them on the same folds", "share_folds", on_click=run, disabled=space.busy, type="primary")
    if found.cautions:
        callout(*found.cautions, tone="warning")
    _figures(found)
    _charts(found)
    heading("What differs?")
    if found.differences:
        grid(["", "A", "B"], found.differences)
    else:
        note("Nothing in their set-up.")


def _charts(found: TwoStudies) -> None:
    if drawn := charts_of(found):
        for column, (name, chart) in zip(st.columns(len(drawn), gap="large"), drawn.items(), strict=True):
            with column:
                heading(chart.title)
                charts.draw(chart, f"two_studies_{name}")


def _pick_two(listed: dict[str, Listed]) -> list[str]:
    """Until others are picked: the newest as B, and as A the one before it that has the same target."""
    newest, *others = listed.values()
    earlier = next((study for study in others if study.summary.target == newest.summary.target), others[0])
    names = {identity: study.name for identity, study in listed.items()}
    return [
        st.selectbox(
            f"Study {letter}", list(names), format_func=names.__getitem__, **state.kept(key, usual.identity, names)
        )
        for letter, key, usual in zip("AB", _PICKS, (earlier, newest), strict=True)
    ]


def _pick_metric(first: Study, second: Study) -> Metric:
    metrics = {metric.name: metric for metric in shared_metrics(first, second)}
    usual = first.chosen_metric.name if first.chosen_metric.name in metrics else next(iter(metrics))
    keywords = state.kept("study_metric", usual, metrics)
    return metrics[st.selectbox("Metric", list(metrics), format_func=lambda n: metrics[n].label, width=200, **keywords)]


def _have_results(space: Workspace, first: Study, second: Study) -> bool:
    """If not, waits for the run or offers one."""
    for letter, study in zip("AB", (first, second), strict=True):
        waiting = len(study.unfinished)
        if waiting > 0 and space.busy and space.study and space.study.identity == study.identity:
            callout(f"Study {letter} is running: {waiting} of its methods to go.")
            return False
    for letter, study in zip("AB", (first, second), strict=True):
        if len(study.scored) < 2:
            callout(f"Study {letter} has no results yet.")
            widgets.show_failures(study)
            run = state.action(_run, space, study.identity, [first.identity, second.identity])
            st.button(f"Run study {letter}", "run_study", on_click=run, disabled=space.busy, type="primary")
            return False
    return True


def _figures(found: TwoStudies) -> None:
    if (chosen := found.chosen) is None:
        return
    figures = [
        KeyFigure(f"{found.metric.label} of A", number(chosen.first_score.mean), chosen.first.label),
        KeyFigure(f"{found.metric.label} of B", number(chosen.second_score.mean), chosen.second.label),
    ]
    if gain := chosen.gain:
        value = f"{'+' if gain.mean > 0 else ''}{number(gain.mean)}"
        figures.append(
            KeyFigure("Gain of B on the same folds", value, f"likely {number(gain.low)} to {number(gain.high)}")
        )
    key_figures(*figures)


def _share_folds(space: Workspace, first: str, second: str) -> None:
    pair = space.share_folds(first, second)
    _run(space, pair[0] if pair[0] != first else pair[1], pair)


def _run(space: Workspace, identity: str, pair: list[str]) -> None:
    choices = {key: space.kept[key] for key in _CHOICES if key in space.kept}
    space.open_listed(identity)
    if space.study and len(space.study.scored) < 2:  # opening does not try failed methods again
        space.start()
    space.kept.update(choices | dict(zip(_PICKS, pair, strict=True)))
