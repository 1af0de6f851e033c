"""The method and the cut-off that the analyst settles on, and the views that help to choose them."""

import pandas as pd
import streamlit as st

from ensemble_core.analysis.calibration import describe_correction
from ensemble_core.analysis.cutoff import CUTOFFS, USUAL_CUTOFF, Tally, cost_reading, tally
from ensemble_core.analysis.drivers import drivers, importance_fits
from ensemble_core.analysis.mistakes import hard_rows
from ensemble_core.engine.decision import Decision
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.model.choice import recommended_method
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import callout, cell_grid, grid, heading, note, say
from ensemble_core.views.mistakes import drivers as driver_charts
from ensemble_core.views.mistakes import ranking as probabilities

_SHOWN_ROWS = 15


def pick_method(study: Study) -> Method:
    """One choice for all pages, the recommended method until another is picked."""
    by_id = {method.id: method for method in (*widgets.ranked(study), study.baseline) if method in study.scored}
    chosen = study.decision.method
    if chosen not in by_id:
        chosen = state.computed(recommended_method, study, study.chosen_metric).id
    keywords = state.bound("use_method", chosen, lambda id: state.workspace().decide(method=id))
    return by_id[st.selectbox("Method", list(by_id), format_func=lambda id: by_id[id].label, width=380, **keywords)]


def _set_cutoff(study: Study, cutoff: float | None) -> None:
    state.workspace().decide(cutoff=cutoff)


def pick_class(study: Study) -> int:
    classes = study.task.classes
    if study.task.positive is not None:
        return study.task.positive
    keywords = state.kept("about_class", classes[0], classes)
    return classes.index(st.selectbox("Class, against all the others", classes, width=260, **keywords))


def pick_cutoff(study: Study) -> float:
    """The slider's value. Moving the slider turns the cut-off on."""
    chosen = study.decision.cutoff
    shown = USUAL_CUTOFF if chosen is None else chosen
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        moved = state.bound("cutoff", shown, lambda cutoff: _set_cutoff(study, cutoff))
        st.select_slider("Cut-off", CUTOFFS, format_func="{:g}".format, **moved)
        switched = state.bound("use_cutoff", chosen is not None, lambda on: _set_cutoff(study, shown if on else None))
        explained = "When this is off, each row gets the method's own class, the one that the leaderboard scored."
        st.toggle("Use it for predictions", help=explained, **switched)
    return shown


def text_grid(table: pd.DataFrame) -> None:
    if len(table):
        grid(list(table), table.to_numpy().tolist())


def cutoff_view(study: Study, method: Method) -> None:
    counts, cutoff = state.computed(tally, study, method), pick_cutoff(study)
    chosen = study.decision
    widgets.chart(probabilities.cutoff_chart, study, counts, cutoff)
    text_grid(probabilities.cutoff_choices(study, counts, chosen.cutoff))
    note(f"All counts are of held-out rows. {describe_correction(method, counts.correction)}")
    widgets.panel("Which cut-off is cheapest?", "costs", lambda: _costs_form(study, counts, chosen))


def _costs_form(study: Study, counts: Tally, chosen: Decision) -> None:
    note("Say what each kind of mistake costs, in any one unit.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        costs = [
            st.number_input(label, 0.0, 1e12, None, 1.0, "%g", width=200, **state.kept(key, None))
            for key, label in (("false_alarm_cost", "Cost of a false alarm"), ("miss_cost", "Cost of a missed row"))
        ]
        if None not in costs:
            state.workspace().decide(costs=costs)
            chosen = study.decide(costs=costs).decision
        if chosen.costs:
            use = state.action(_set_cutoff, study, counts.cheapest(chosen.costs)[0])
            st.button("Use the cheapest cut-off", "use_cheapest", on_click=use, type="primary")
    if chosen.costs:
        say(cost_reading(study, counts, chosen.costs))


def hard_rows_view(study: Study) -> None:
    found = state.computed(hard_rows, study)
    how = "" if study.task.classes else " A miss here is larger than the target's standard deviation."
    heading("Which rows do most methods miss?", f"Look for wrong entries, or for a column that is lacking.{how}")
    if found.table.empty:
        callout("No row is missed by most of the methods.")
        return
    cell_grid(found.table, _SHOWN_ROWS)
    say(
        f"Most of the {found.methods} methods miss {found.missed_by_most:,} of the {found.rows:,} held-out rows, and "
        f"all of them miss {found.missed_by_all or 'none'}. The worst come first, and the download has "
        f"{len(found.table):,}. “Row” counts the table's rows from 1, without the header."
    )
    widgets.download(found.table, "hard_rows")


def drivers_view(study: Study, method: Method) -> None:
    if not study.has(importance_fits(study, method)):
        heading(
            "Which columns does the method rely on?",
            "Each column is shuffled in turn among the held-out rows, to see how much the score suffers.",
        )
    if not widgets.on_request(study, importance_fits(study, method), "Measure the columns"):
        return
    metric = widgets.pick_metric(study)
    found = state.computed(drivers, study, method, metric)
    widgets.chart(driver_charts.importance_chart, study, method, metric)
    text_grid(driver_charts.directions(found))
    if traced := {driver.column: driver for driver in found if driver.effect}:
        column = st.selectbox("Column", list(traced), width=380, **state.kept("driver", next(iter(traced)), traced))
        widgets.chart(driver_charts.effect_chart, study, method, traced[column])
