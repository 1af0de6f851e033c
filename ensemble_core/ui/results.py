"""A closer look at a finished study, and offers of more work on it: more repeats, and tuning."""

import streamlit as st

from ensemble_core.analysis.scores import leaderboard, ranked
from ensemble_core.engine.study import Study
from ensemble_core.methods.ensembles.tuning import TUNED, tunable
from ensemble_core.metrics import Metric
from ensemble_core.ui import charts, state, views, widgets
from ensemble_core.ui.text import callout, grid, heading, note, say
from ensemble_core.views.bias_variance.tightening import MORE_REPEATS, tightening
from ensemble_core.views.results.evidence import EveryPair, Evidence
from ensemble_core.views.results.leaderboard import Leaderboard
from ensemble_core.views.results.tuning import chosen_settings, tuning_id
from ensemble_core.wording import duration, listed, number

_TUNE = "Tune"


def look_closer(study: Study) -> None:
    """The tabs at the foot of the Results page."""
    heading("Look closer")
    tab = views.pick_tab("results", study, _TUNE)
    if tab == _TUNE:
        _offer_tuning(study, study.chosen_metric)
    elif tab == Leaderboard.tab:
        charts.show_tables(views.as_chosen(Leaderboard, state.workspace(), study))
    elif views.show_tab("results", tab, study, drawn={"metric"}) and tab in (Evidence.tab, EveryPair.tab):
        _offer_repeats(study)


def offer_tighter_figures(study: Study) -> None:
    if offer := state.computed(tightening, study, state.workspace().server.hosting.repeats):
        heading("Too rough?", offer.about)
        widgets.on_request(study, offer.fits, "Tighten the figures")


def _offer_repeats(study: Study) -> None:
    space = state.workspace()
    repeats = min(study.design.repeats + MORE_REPEATS, space.server.hosting.repeats)
    if study.splits.ordered or repeats <= study.design.repeats:
        return

    heading(
        "Too close to call?",
        "Shuffling the rows and testing again narrows the ranges somewhat. Only new rows can do more.",
    )
    repeat = state.action(space.repeat, repeats)
    st.button(f"Repeat the folds {repeats} times in all", "sharpen", on_click=repeat, disabled=space.busy)


def _offer_tuning(study: Study, metric: Metric) -> None:
    space = state.workspace()
    heading(
        "Would other settings do better?",
        "Tuning tries other settings and keeps the best, without seeing the rows that it is scored on. "
        "The tuned method joins the leaderboard.",
    )
    best_first = state.computed(ranked, study, study.metric())
    if methods := [method for method in best_first if method.spec != TUNED and tunable(method)]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            method = widgets.pick_method("tune_method", methods)
            budgets = [15, 30, 60, 120, 300, 900]
            keywords = state.kept("tune_seconds", 30, budgets)
            seconds = st.selectbox("Time budget", budgets, format_func=duration, width=150, **keywords)
            id = tuning_id(study, method, metric, seconds * len(space.server.pool.workers))
            run = state.action(space.add_method, id)
            st.button("Tune this method", "tune", on_click=run, disabled=space.busy or not id, type="primary")
        searched = listed(f"“{setting.label}”" for setting in tunable(method))
        tries = f"It tries other values of {searched}, to improve {metric.label}."
        note(tries if id else "This method needs a larger budget.")
    else:
        callout("None of these methods has settings to tune.")
    for entry in state.computed(leaderboard, study, metric):
        if entry.method.spec == TUNED:
            gain = _against_untuned(entry.gain.mean) if entry.gain else ""
            heading(entry.method.label)
            advice = "" if entry.gain is None or entry.gain.low > 0 else " That shows no clear gain from tuning."
            say(f"It scores {number(entry.score.mean)}{gain}.{advice} Each fold made its own choice:")
            grid(
                ["Fold", "Settings"], [(str(n), text) for n, text in enumerate(chosen_settings(study, entry.method), 1)]
            )


def _against_untuned(gain: float) -> str:
    return f", which is {number(abs(gain))} {'worse' if gain < 0 else 'better'} than untuned"
