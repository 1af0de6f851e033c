"""Scoring a new file in the dashboard."""

from pathlib import PurePath

import streamlit as st

from ensemble_core.analysis.cutoff import in_rows, tally
from ensemble_core.engine.study import Study
from ensemble_core.export.spreadsheets import EXCEL_ROWS, to_csv, to_excel
from ensemble_core.methods.spec import Method
from ensemble_core.model.predictions import Predictions
from ensemble_core.server.predicting import NewFile
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import decision, state
from ensemble_core.ui.exports import offer
from ensemble_core.ui.new_file import pick_file, scored
from ensemble_core.ui.text import callout, heading, note

_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 100


def scoring_view(space: Workspace, study: Study, method: Method) -> None:
    target = study.task.options.target
    heading("What are the answers for new rows?", f"Bring a file like the study's. It need not have “{target}”.")
    if file := pick_file(space, study):
        _answers(file, study, method)


def _answers(file: NewFile, study: Study, method: Method) -> None:
    if study.task.positive is not None:
        shown = decision.pick_cutoff(study)
        outcome = in_rows(study, state.computed(tally, study, method, shown).at(shown))
        note(f"In the study, a cut-off of {shown:g} would {outcome}.")
    if found := scored(file, study, method):
        _downloads(file, found)


def _downloads(file: NewFile, found: Predictions) -> None:
    callout(*found.notes)
    name = f"{PurePath(file.setup.name).stem}_predictions"
    reading = found.new.table.reading  # the spreadsheet that wrote the file expects its own marks back
    marks = (";", reading.decimal or ".") if reading.separator == ";" else (",", ".")
    with st.container(horizontal=True):
        offer("Predictions (CSV)", "predictions_csv", f"{name}.csv", lambda: to_csv(found.table, *marks), primary=True)
        if len(found.answers) <= EXCEL_ROWS:
            workbook = f"{name}.xlsx"
            offer(
                "Predictions (Excel)",
                "predictions_excel",
                workbook,
                lambda: to_excel({"predictions": found.typed_table}),
            )
    st.dataframe(found.preview(_PREVIEW_ROWS, _PREVIEW_COLUMNS), hide_index=True, height=320, placeholder="")
    note("This shows the first rows, answers first. The download has every row, with the file's own columns first.")
