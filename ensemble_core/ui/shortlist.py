"""A list to act on: how long it should be, what it brings, and who is on it."""

from functools import partial

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.model.predictions import predictions
from ensemble_core.model.reasons import USUAL_REASONS
from ensemble_core.model.shortlist import Shortlist, highest, likeliest
from ensemble_core.server.predicting import NewFile, kept_model
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import charts, controls, scoring
from ensemble_core.ui.new_file import coverage, pick_file, scored
from ensemble_core.ui.reasons import pick_reasons, reasons_for
from ensemble_core.ui.text import callout, heading, key_figures, note
from ensemble_core.ui.views import as_chosen
from ensemble_core.views.predict.payoff import ListPayoff, payoff_figures
from ensemble_core.wording import KeyFigure, number


def shortlist_view(space: Workspace, study: Study, method: Method) -> None:
    """The figures stand above the file that they depend on, so their place is kept until it is known."""
    heading("Which rows should I act on?")
    view = as_chosen(ListPayoff, space, study)
    if study.task.classes:
        controls.draw_row(view, drawn=["method"])
    else:
        controls.draw(ListPayoff.options()["top"], view)
    outlook = st.container()
    heading("Who is on the list?", "Bring the rows to choose from.")
    file = pick_file(space, study)
    shortlist = _shortlist(view, file) if file and scored(file, study, method, "Make the list") else None
    with outlook:
        _outlook(view, shortlist)
    if file and shortlist:
        _listed_rows(space, view, file, shortlist)


def _shortlist(view: ListPayoff, file: NewFile) -> Shortlist | None:
    study = view.study
    new = file.rows
    outputs = file.outputs(study, view.method)
    if new is None or outputs is None:
        return None
    length = view.length(len(outputs))
    if not study.task.classes:
        make = partial(highest, study, view.method, new, outputs, length)
        return file.remember("shortlist", (study.key, view.method, length), make)
    try:
        make = partial(likeliest, view.record, new, outputs, length, view.stakes)
        return file.remember("shortlist", (view.record, length, view.stakes), make)
    except InputError as error:
        callout(str(error), tone="error")
        return None


def _outlook(view: ListPayoff, shortlist: Shortlist | None) -> None:
    """Of the file's list or, until there is one, of a list drawn from the held-out rows."""
    if shortlist and shortlist.average is not None:
        key_figures(
            KeyFigure("On the list", f"{shortlist.length:,}", f"the highest of {len(shortlist.order):,} predictions"),
            KeyFigure("Expect them to average", number(shortlist.average), view.study.task.options.target),
        )
    elif shortlist and shortlist.payoff:
        key_figures(*payoff_figures(shortlist.payoff, shortlist.length, view.name))
        chart = view.chart_for(shortlist.payoff)
        charts.draw(chart, view.id)
        note(chart.footnote)
    elif view.study.task.classes:
        key_figures(*payoff_figures(view.payoff, view.length(view.payoff.rows), view.name))
        charts.show_figure(view)
        note(view.footnote())


def _listed_rows(space: Workspace, view: ListPayoff, file: NewFile, shortlist: Shortlist) -> None:
    study = view.study
    model = kept_model(space).model(study, view.method)
    outputs = file.outputs(study, view.method)
    assert model and file.rows and outputs is not None
    most = pick_reasons("list_reasons", USUAL_REASONS)
    reasons = reasons_for(study, model, file.rows, outputs, shortlist.rows, most, shortlist.about)
    make = partial(predictions, study, model, file.rows, outputs, coverage(), shortlist, reasons)
    found = file.remember("listed", (shortlist, reasons, coverage(), study.task), make)
    if found.warnings:
        callout(*found.warnings, tone="warning")
    scoring.downloads(file, found, shortlist.rows)
