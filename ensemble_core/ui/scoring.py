"""Scoring a new file in the dashboard."""

from pathlib import PurePath

import streamlit as st

from ensemble_core.analysis.cutoff import in_rows, tally
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.export.spreadsheets import EXCEL_ROWS, to_csv, to_excel
from ensemble_core.methods.spec import Method
from ensemble_core.model.predictions import Predictions
from ensemble_core.server.predicting import NewFile, kept_model
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import decision, reading, state
from ensemble_core.ui.exports import offer
from ensemble_core.ui.text import callout, heading, note

_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 100
_MOST_NOTES = 12


def _receive(space: Workspace, study: Study, name: str, content: bytes) -> None:
    space.server.quotas.check_upload(content)
    space.kept["new_file"] = NewFile(space, study, name, content)


def scoring_view(space: Workspace, study: Study, method: Method) -> None:
    heading(
        "What are the answers for new rows?",
        f"Bring a file with the columns that the study used, in any order. It need not have "
        f"“{study.task.options.target}”.",
    )
    hosting = space.server.hosting
    receive = state.uploading("new", lambda name, content: _receive(space, study, name, content))
    st.file_uploader("File to score", max_upload_size=hosting.file_bytes >> 20 if hosting.hosted else None, **receive)
    file: NewFile | None = space.kept.get("new_file")
    if file is None:
        return
    file.follow(study)
    with st.container():  # so that the form below keeps its place, and stays open
        if file.rows is None:
            callout(f"{file.setup.name} cannot be scored. {file.setup.problem}", tone="error")
        else:
            note(f"{file.setup.name}: {file.rows.table.describe_reading()}")
            if file.rows.notes:
                callout(*file.rows.notes[:_MOST_NOTES], tone="warning")
    reading.reading_form(file.setup, file.reread)
    if file.rows:
        _answers(file, study, method)


def _answers(file: NewFile, study: Study, method: Method) -> None:
    if study.task.positive is not None:
        shown = decision.pick_cutoff(study)
        outcome = in_rows(study, state.computed(tally, study, method, shown).at(shown))
        note(f"In the study, a cut-off of {shown:g} would {outcome}.")
    space = state.workspace()
    was_busy = space.busy
    try:
        found = file.predictions(study, method)
    except InputError as error:
        callout(str(error), tone="error")
        found = None
    if found:
        _downloads(file, found)
        return
    if space.busy and not was_busy:  # the scoring has just begun, and the page has yet to show its progress
        st.rerun()
    score = state.action(file.score, study, method)
    st.button("Score the file", "score", on_click=score, disabled=space.busy, type="primary")
    if not kept_model(space).is_ready(study, method):
        note(f"This fits {method.label} once. Further files then need no fitting.")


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
