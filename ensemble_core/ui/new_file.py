"""The file of new rows, which the Predict page's tabs share."""

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.model.predictions import Predictions
from ensemble_core.model.ranges import USUAL_COVERAGE
from ensemble_core.server.predicting import NewFile, kept_model
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import reading, state
from ensemble_core.ui.text import callout, note
from ensemble_core.wording import count

_MOST_NOTES = 12
_COVERAGES = (0.5, 0.8, 0.9, 0.95, 0.99)


def _receive(space: Workspace, study: Study, name: str, content: bytes) -> None:
    space.server.quotas.check_upload(content)
    space.kept["new_file"] = NewFile(space, study, name, content)


def pick_file(space: Workspace, study: Study) -> NewFile | None:
    """An uploader, and how its file was read. None until there is a file that can be read."""
    file: NewFile | None = space.kept.get("new_file")
    if file:
        file.follow(study)
    upload, about = st.columns([2, 5]) if file else (st.container(), st.container())
    hosting = space.server.hosting
    most_megabytes = hosting.file_bytes >> 20 if hosting.hosted else None
    with upload:
        receive = state.uploading("new", lambda name, content: _receive(space, study, name, content))
        st.file_uploader("File of new rows", max_upload_size=most_megabytes, label_visibility="collapsed", **receive)
    if file is None:
        return None
    with about:
        with st.container():  # so that the form below keeps its place, and stays open
            _describe(file)
        reading.reading_form(file.setup, file.reread)
    return file if file.rows else None


def _describe(file: NewFile) -> None:
    if file.rows is None:
        callout(f"{file.setup.name} cannot be used. {file.setup.problem}", tone="error")
        return
    routine = [notice.message for notice in file.rows.table.notices if notice.kind == "reading"]
    note(" ".join([f"{file.setup.name}: {count(len(file.rows.x), 'row')}.", *routine[:_MOST_NOTES]]))
    if warnings := [each for each in file.rows.notes if each not in routine]:
        callout(*warnings[:_MOST_NOTES], tone="warning")


def coverage() -> float:
    """The share of true numbers that ranges should hold."""
    return float(state.recall("coverage", USUAL_COVERAGE, _COVERAGES))


def pick_coverage() -> float:
    st.segmented_control(
        "The range should hold the true number in",
        _COVERAGES,
        format_func="{:.0%}".format,
        required=True,
        help="Of rows like those studied. The surer you want to be, the wider the range.",
        **state.kept("coverage", USUAL_COVERAGE, _COVERAGES),
    )
    return coverage()


def scored(file: NewFile, study: Study, method: Method, button: str = "Score the file") -> Predictions | None:
    """The method's answers for the file. Until there are some, a button that asks for them."""
    space = state.workspace()
    was_busy = space.busy
    try:
        if found := file.predictions(study, method, coverage()):
            return found
    except InputError as error:
        callout(str(error), tone="error")
    if space.busy and not was_busy:  # the scoring has just begun, and the page has yet to show its progress
        st.rerun()
    st.button(button, "score", on_click=state.action(file.score, study, method), disabled=space.busy, type="primary")
    if not kept_model(space).is_ready(study, method):
        note(f"This fits {method.label} once. Further files then need no fitting.")
    return None
