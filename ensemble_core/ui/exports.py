"""What can be taken away. Each file is made when its button is clicked."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st

from ensemble_core.analysis.drivers import importance_fits
from ensemble_core.engine.storage.archive import pack_study
from ensemble_core.engine.study import Study
from ensemble_core.export.document import html_report, workbook
from ensemble_core.export.script import python_script
from ensemble_core.methods.spec import Method
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state, widgets
from ensemble_core.ui.downloads import download_button
from ensemble_core.ui.handover import handover_card
from ensemble_core.ui.text import callout, heading, say


def offer(label: str, key: str, name: str, make: Callable[[], bytes | str], primary: bool = False) -> None:
    download_button(label, key, name, make, type="primary" if primary else "secondary", width=220)


def exports_view(space: Workspace, study: Study, method: Method) -> None:
    handover_card(space, study, method)
    stem = PurePath(study.task.table.name).stem or "table"
    cutoff = "" if study.decision.cutoff is None else f" at a cut-off of {study.decision.cutoff:g}"
    files: dict[str, tuple[str, str, Callable[[], bytes | str], str]] = {
        "report": (
            "Report (HTML)",
            "report.html",
            partial(html_report, study),
            f"The verdict by {study.chosen_metric.label}, the main charts, and what to expect from "
            f"{method.label}{cutoff}. It opens offline in any browser; print it there for a PDF.",
        ),
        "workbook": (
            "Tables (Excel)",
            "tables.xlsx",
            partial(workbook, study),
            "The numbers of each chart in the report.",
        ),
        "study": (
            "Saved study (zip)",
            "study.zip",
            partial(pack_study, study),
            "Reopen it on the Data page, with no refit. It contains your whole table, so share it only with "
            "people who may see the data.",
        ),
        "script": (
            "Script (Python)",
            "study.py",
            partial(python_script, study, study.chosen_metric),
            "Repeats the study from your data file, with the same numbers.",
        ),
    }
    heading("What else can I take away?")
    if method != study.baseline and not study.has(fits := importance_fits(study, method)):
        callout("Measure the columns first, so that the report can say what drives the predictions.")
        widgets.on_request(study, fits, "Measure the columns")
    st.text_input(
        "Title of the report",
        placeholder="Such as: Which customers will leave this year?",
        help="It is also the study's name on the Studies page.",
        width=520,
        **state.bound("study_name", study.name, partial(state.workspace().rename, study.identity)),
    )
    for key, (label, suffix, make, explained) in files.items():
        button, words = st.columns([1, 3], vertical_alignment="center")
        with button:
            offer(label, f"export_{key}", f"{stem}_{suffix}", make, primary=key == "report")
        with words:
            say(explained)
