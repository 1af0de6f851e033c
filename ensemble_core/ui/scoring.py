"""Scoring a new file in the dashboard."""

from functools import partial
from pathlib import PurePath

import numpy as np
import pandas as pd
import streamlit as st

from ensemble_core.analysis.cutoff import in_rows, tally
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.export.scored_file import guard_note, scored_csv, scored_workbook
from ensemble_core.export.spreadsheets import EXCEL_ROWS
from ensemble_core.methods.spec import Method
from ensemble_core.model.predictions import Predictions, predictions
from ensemble_core.server import checking
from ensemble_core.server.predicting import NewFile, kept_model
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import decision, state, widgets
from ensemble_core.ui.exports import offer
from ensemble_core.ui.new_file import coverage, pick_coverage, pick_file, scored
from ensemble_core.ui.reasons import pick_reasons, reasons_for
from ensemble_core.ui.text import callout, heading, key_figures, note
from ensemble_core.wording import alike, count, listed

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
    found = _with_reasons(space, file, study, method) or found
    downloads(file, found)
    widgets.panel("How these answers were made", "scoring_notes", lambda: callout(*found.notes))


def _with_reasons(space: Workspace, file: NewFile, study: Study, method: Method) -> Predictions | None:
    """None unless reasons are wanted, and have been found."""
    most = pick_reasons("file_reasons", usual=0)
    model = kept_model(space).model(study, method)
    outputs = file.outputs(study, method)
    if model is None or file.rows is None or outputs is None:
        return None
    if (reasons := reasons_for(study, model, file.rows, outputs, np.arange(len(outputs)), most)) is None:
        return None
    make = partial(predictions, study, model, file.rows, outputs, coverage(), reasons=reasons)
    return file.remember("explained", (reasons, study.decision.cutoff, coverage(), study.task), make)


def _changes(file: NewFile, study: Study, method: Method) -> tuple[str, ...]:
    """Why the study's figures may not hold for this file."""
    check = checking.checked(file, study, method)
    found = [check.headline] if check.held_up is False else []
    if check.shifted:
        names = listed((f"“{shift.column}”" for shift in check.shifted), 3)
        found.append(f"Since the study, {count(len(check.shifted), 'column')} shifted: {names}.")
    return (" ".join([*found, "See Check a later file."]),) if found else ()


def downloads(file: NewFile, found: Predictions, chosen: Array | None = None) -> None:
    """The scored file's buttons, and its first rows. With the rows of a list, those come first."""
    stem = PurePath(file.setup.name).stem
    shown = found if chosen is None else file.remember("list", found, partial(found.take, chosen))
    label, name = ("Predictions", "predictions") if chosen is None else ("The list", "list")
    reading = found.new.table.reading  # the spreadsheet that wrote the file expects its own marks back
    marks = (";", reading.decimal or ".") if reading.separator == ";" else (",", ".")
    with st.container(horizontal=True):
        as_csv = partial(scored_csv, shown.new, shown.answers, *marks)
        offer(f"{label} (CSV)", f"{name}_csv", f"{stem}_{name}.csv", as_csv, primary=True)
        if len(shown.answers) <= EXCEL_ROWS:
            as_workbook = partial(scored_workbook, shown.new, shown.answers)
            offer(f"{label} (Excel)", f"{name}_excel", f"{stem}_{name}.xlsx", as_workbook)
        if chosen is not None:
            whole_file = partial(scored_csv, found.new, found.answers, *marks)
            offer("Whole file, ranked (CSV)", "ranked_csv", f"{stem}_ranked.csv", whole_file)
    if guarded := file.remember("guarded", shown, partial(guard_note, shown.new, shown.answers)):
        note(guarded)
    preview = shown.preview(_PREVIEW_ROWS, _PREVIEW_COLUMNS)
    if chosen is not None:  # a list is read for who is on it, and a file's first column most often says that
        first = ["rank", preview.columns[shown.answers.shape[1]]]
        preview = preview[[*first, *preview.columns.drop(first)]]
    st.dataframe(_rounded(preview), hide_index=True, height=320, placeholder="")
    note("The first rows, answers first. The download has every row, with your own columns first.")


def _rounded(preview: pd.DataFrame) -> pd.DataFrame:
    """Only the answers are numbers. The file's own cells are text, as it spelled them."""
    answers = preview.select_dtypes("float")
    return preview.assign(**{str(name): alike(column.tolist()) for name, column in answers.items()})
