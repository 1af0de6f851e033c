"""The Results page's table and its offers of more work."""

import math

import streamlit as st

from ensemble_core.analysis.scores import leaderboard
from ensemble_core.engine.study import Study
from ensemble_core.methods.ensembles.tuning import TUNED, tunable
from ensemble_core.metrics import Metric
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import callout, grid, heading, note, say
from ensemble_core.views.results.tuning import chosen_settings, tuning_id
from ensemble_core.wording import duration, listed, number


def leaderboard_grid(study: Study, metric: Metric) -> None:
    entries, stale = state.computed(leaderboard, study, metric), widgets.stale_methods(study)
    columns = {
        "Method": [e.method.label + " (out of date)" * (e.method in stale) for e in entries],
        metric.label: [number(e.score.mean) for e in entries],
        "95% interval": [f"{number(e.score.low)} to {number(e.score.high)}" for e in entries],
        "Gain": [f"{number(e.gain.mean)} over {e.base.label}" if e.gain and e.base else "" for e in entries],
        "Out of bag*": ["" if math.isnan(e.out_of_bag) else number(e.out_of_bag) for e in entries],
        "Fit time": [duration(e.seconds) for e in entries],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    grid(list(columns), list(zip(*columns.values(), strict=True)))
    if "Out of bag*" in columns:
        note("* A second opinion: each training row, scored only by the members that did not draw it.")


def offer_repeats(study: Study) -> None:
    space = state.workspace()
    repeats = min(study.design.repeats + 2, space.server.hosting.repeats)
    if study.splits.ordered or repeats <= study.design.repeats:
        return

    heading(
        "Too close to call?",
        "Dealing the rows into new folds narrows the intervals somewhat. Only new rows can do more.",
    )
    st.button(
        f"Repeat the folds {repeats} times in all",
        "sharpen",
        on_click=state.action(space.repeat, repeats),
        disabled=space.busy,
    )


def offer_tuning(study: Study, metric: Metric) -> None:
    space = state.workspace()
    heading(
        "Would other settings do better?",
        "Tuning tries other settings inside each training fold, so the rows that score it take no part in the choice. "
        "The tuned method joins the leaderboard as an entry of its own.",
    )
    if methods := [m for m in widgets.ranked(study) if m.spec != TUNED and tunable(m)]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            method = widgets.pick_method("tune_method", methods)
            budgets = [15, 30, 60, 120, 300, 900]
            keywords = state.kept("tune_seconds", 30, budgets)
            seconds = st.selectbox("Time budget", budgets, format_func=duration, width=150, **keywords)
            id = tuning_id(study, method, metric, seconds * len(space.server.pool.workers))
            run = state.action(space.add_method, id)
            st.button("Tune this method", "tune", on_click=run, disabled=space.busy or not id, type="primary")
        searched = listed(setting.label.lower() for setting in tunable(method))
        note(f"Searches {searched} for the best {metric.label}." if id else "This method needs a larger budget.")
    else:
        callout("None of these methods has settings to tune.")
    for entry in state.computed(leaderboard, study, metric):
        if entry.method.spec == TUNED:
            gain = _against_untuned(entry.gain.mean) if entry.gain else ""
            heading(entry.method.label)
            say(f"It scores {number(entry.score.mean)}{gain}. Each fold made its own choice:")
            grid(
                ["Fold", "Settings"], [(str(n), text) for n, text in enumerate(chosen_settings(study, entry.method), 1)]
            )


def _against_untuned(gain: float) -> str:
    return f", which is {number(abs(gain))} {'worse' if gain < 0 else 'better'} than untuned"
