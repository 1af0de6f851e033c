"""The top of the Results page: the answer, the leaderboard, and three small charts of why."""

from contextlib import suppress

import streamlit as st

from ensemble_core.analysis.answer import Answer, answer
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.ui import charts, controls, decision, leaderboard, state, views, widgets
from ensemble_core.ui.shell import TITLES
from ensemble_core.ui.text import callout, heading, key_figures, note
from ensemble_core.views.catalog import GLANCES
from ensemble_core.views.results.leaderboard import Leaderboard
from ensemble_core.views.view import Unavailable
from ensemble_core.wording import count

_MOST_DOUBTS = 2
"""More would push the leaderboard off the first screen. The full verdict has them all."""


def headline(study: Study) -> Answer | None:
    """What to use, with the metric's control and the full verdict beside it, and any doubt under it."""
    waiting = len(study.unfinished)
    running = waiting > 0 and state.workspace().busy
    found = None if running else state.computed(answer, study, study.chosen_metric)
    with st.container(horizontal=True, vertical_alignment="bottom", key="headline"):
        if found:
            trusted = found.verdict.beats_baseline and not found.doubts and not waiting
            callout(
                *_under_headline(study, found, waiting),
                title=found.verdict.headline,
                tone="good" if trusted else "info",
            )
        elif running:
            callout(f"The verdict comes when every method has a score: {waiting} to go.", title="Comparing…")
        else:
            callout("No method has a score by this metric. Choose another.")
        decision.pick_metric(study)
        if found:
            with st.popover("Full verdict", key="verdict"):
                callout(*found.verdict.sentences, *found.verdict.doubts, title=found.verdict.headline)
    with st.container():  # a fixed place, so that the chart below is not drawn anew
        if found and found.doubts:
            _doubts(found.doubts)
    return found


def _under_headline(study: Study, found: Answer, unfinished: int) -> list[str]:
    """While there is a doubt, the score is not held out as a promise."""
    if unfinished > 0:
        return [f"This leaves out {count(unfinished, 'method')} that did not finish."]
    is_promise = found.verdict.beats_baseline and found.verdict.metric == study.chosen_metric
    return [] if found.doubts and is_promise else [found.gist]


def _doubts(doubts: tuple[str, ...]) -> None:
    shown = doubts[:_MOST_DOUBTS]
    with st.container(horizontal=True, vertical_alignment="center", key="doubts"):
        callout(*(f"Open doubt: {doubt}" for doubt in shown), tone="warning")
        widgets.link("data", "Settle it" if len(doubts) == 1 else f"Settle all {len(doubts)}")


def scores(study: Study, found: Answer | None) -> None:
    """The large figures, and the leaderboard beside them."""
    space = state.workspace()
    figures, board = st.container(key="scores").columns([1, 3], gap="medium")
    with figures:
        if found:
            key_figures(*found.figures)
    with board:
        view = views.as_chosen(Leaderboard, space, study)
        heading(view.question)
        recommended = found.verdict.recommended if found and found.verdict.beats_baseline else None
        table, buttons = leaderboard.drawn(view, recommended, space)
        st.html(table)
        if found and found.footnote:
            note(found.footnote)
        charts.show_tools(view.chart(), view.id, buttons)
        controls.draw_row(view, drawn={"metric"})


def reasons(study: Study, found: Answer | None) -> None:
    """A small chart from each page of why, about the recommended method where the chart has it."""
    space = state.workspace()
    method = found.verdict.recommended if found else study.baseline
    columns = st.container(key="reasons").columns(len(GLANCES), border=True, gap="xsmall")
    for column, (page, kind) in zip(columns, GLANCES.items(), strict=True):
        with column:
            widgets.link(page, f"**{TITLES[page]}**")
            try:
                st.html(views.in_small(views.as_chosen(kind, space, study), method, space))
            except Unavailable as reason:
                note("This will appear when the run is done." if space.busy else str(reason))
    with st.container():
        if method.spec.curves_on_request and not space.busy:
            _offer_curves(study, method)


def _offer_curves(study: Study, method: Method) -> None:
    """For a method that the small charts lack until it is asked for."""
    fits: list[Fit] = []
    for kind in GLANCES.values():
        with suppress(Unavailable):
            fits += views.as_chosen(kind, state.workspace(), study).missing_fits()
    own = list(dict.fromkeys(fit for fit in fits if fit.method == method))
    widgets.on_request(study, own, f"Add {method.spec.label} to these charts")
