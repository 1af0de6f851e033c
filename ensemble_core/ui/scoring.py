"""Scoring a new file in the dashboard."""

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import streamlit as st

from ensemble_core.analysis.cutoff import in_rows, tally
from ensemble_core.data.task import Task
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.export.spreadsheets import EXCEL_ROWS, to_csv, to_excel
from ensemble_core.methods.spec import Method
from ensemble_core.model.predictions import NewRows, Predictions, final_fit, prediction_run, predictions, read_new
from ensemble_core.server.setup import Setup
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import decision, reading, state
from ensemble_core.ui.exports import offer
from ensemble_core.ui.text import callout, heading, note

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _MOST_NOTES = 100, 100, 12


@dataclass(eq=False)
class NewFile:
    """The file to score and its latest run, kept in the workspace."""

    space: Workspace
    task: Task
    setup: Setup
    rows: NewRows | None = None
    run: Run | None = None
    method: Method | None = None
    _latest: tuple[float | None, Predictions] | None = None

    @property
    def nbytes(self) -> int:
        outputs = 16 * len(self.rows.x) * (len(self.task.classes) + 1) if self.rows and self.run else 0
        return len(self.setup.content) + (self.rows.nbytes if self.rows else 0) + outputs

    def reread(self, **changes: Any) -> None:
        """A file that cannot be read is kept, so that the way it is read can be corrected."""
        server, setup = self.space.server, replace(self.setup, reading=replace(self.setup.reading, **changes))
        self.rows = self.run = self._latest = None
        try:
            with server.quotas.reading():
                rows = read_new(self.task, setup.content, setup.reading, setup.name)
            server.hosting.check_table(rows.table)
        except InputError as error:
            self.setup = replace(setup, table=None, problem=str(error))
        else:
            self.setup, self.rows = replace(setup, table=rows.table, problem=""), rows

    def score(self, study: Study, method: Method) -> None:
        if self.rows and not self.space.busy:
            run = prediction_run(study, method, self.rows)
            self.space.run_aside(run)
            self.run, self.method, self._latest = run, method, None

    def predictions(self, method: Method, cutoff: float | None) -> Predictions | None:
        """None until this method has answered. Another cut-off needs no refit."""
        if not (self.rows and self.run and self.run.finished.is_set() and method == self.method):
            return None
        if self.run.stopped and final_fit(method) not in self.run.study().results:
            return None
        if self._latest is None or self._latest[0] != cutoff:
            self._latest = cutoff, predictions(self.run.study(), method, self.rows, cutoff)
        return self._latest[1]


def _receive(space: Workspace, study: Study, name: str, content: bytes) -> None:
    space.server.quotas.check_upload(content)
    space.kept["new_file"] = file = NewFile(space, study.task, Setup(name, content))
    file.reread()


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
    if file.task.digest != study.task.digest:
        file.task = study.task
        file.reread()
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
    cutoff = study.decision.cutoff
    if study.task.positive is not None:
        shown = decision.pick_cutoff(study)
        outcome = in_rows(study, state.computed(tally, study, method).at(shown))
        note(f"In the study, a cut-off of {shown:g} would {outcome}.")
    try:
        found = file.predictions(method, cutoff)
    except InputError as error:
        callout(str(error), tone="error")
        found = None
    if found is None:
        score = state.action(file.score, study, method)
        st.button("Score the file", "score", on_click=score, disabled=file.space.busy, type="primary")
        note(f"This refits {method.label} on all {len(study.task.y):,} rows of the study.")
        return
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
