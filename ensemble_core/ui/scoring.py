"""Scoring a new file in the dashboard."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from ensemble_core.analysis.cutoff import in_rows, tally
from ensemble_core.engine.study import Study
from ensemble_core.export.scored_file import guard_note, scored_csv, scored_workbook
from ensemble_core.export.spreadsheets import EXCEL_ROWS
from ensemble_core.methods.spec import Method
from ensemble_core.model.predictions import Predictions
from ensemble_core.server import checking
from ensemble_core.server.predicting import NewFile
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import decision, state, widgets
from ensemble_core.ui.exports import offer
from ensemble_core.ui.new_file import pick_coverage, pick_file, scored
from ensemble_core.ui.text import callout, heading, key_figures, note
from ensemble_core.wording import count, listed

_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 100


def scoring_view(space: Workspace, study: Study, method: Method) -> None:
    target = study.task.options.target
    heading("What are the answers for new rows?", f"Bring a file like the study's. It need not have “{target}”.")
    if (file := pick_file(space, study)) is None or (found := scored(file, study, method)) is None:
        return
    key_figures(*found.figures)
    if warnings := (*_changes(file, study, method), *found.warnings):
        callout(*warnings, tone="warning")
    if not study.task.classes:
        pick_coverage()
    elif study.task.positive is not None:
        shown = decision.pick_cutoff(study)
        outcome = in_rows(study, state.computed(tally, study, method, shown).at(shown))
        note(f"In the study, a cut-off of {shown:g} would {outcome}.")
    downloads(file, found)
    widgets.panel("How these answers were made", "scoring_notes", lambda: callout(*found.notes))


def _changes(file: NewFile, study: Study, method: Method) -> tuple[str, ...]:
    """Why the study's figures may not hold for this file."""
    check = checking.checked(file, study, method)
    found = [check.headline] if check.held_up is False else []
    if check.shifted:
        names = listed((f"“{shift.column}”" for shift in check.shifted), 3)
        found.append(f"Since the study, {count(len(check.shifted), 'column')} shifted: {names}.")
    return (" ".join([*found, "See Check a later file."]),) if found else ()


def downloads(file: NewFile, found: Predictions) -> None:
    """The scored file's buttons, and its first rows."""
    name = f"{PurePath(file.setup.name).stem}_predictions"
    reading = found.new.table.reading  # the spreadsheet that wrote the file expects its own marks back
    marks = (";", reading.decimal or ".") if reading.separator == ";" else (",", ".")
    with st.container(horizontal=True):
        as_csv = partial(scored_csv, found.new, found.answers, *marks)
        offer("Predictions (CSV)", "predictions_csv", f"{name}.csv", as_csv, primary=True)
        if len(found.answers) <= EXCEL_ROWS:
            as_workbook = partial(scored_workbook, found.new, found.answers)
            offer("Predictions (Excel)", "predictions_excel", f"{name}.xlsx", as_workbook)
    if guarded := file.remember("guarded", found, partial(guard_note, found.new, found.answers)):
        note(guarded)
    st.dataframe(found.preview(_PREVIEW_ROWS, _PREVIEW_COLUMNS), hide_index=True, height=320, placeholder="")
    note("The first rows, answers first. The download has every row, with your own columns first.")
