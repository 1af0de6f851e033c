"""Output for a paper, of one study or of many."""

from functools import partial

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.export.paper import FOLDS_FILE, LATEX_FILE, WORD_FILE, Paper, paper_of_study
from ensemble_core.ui import state
from ensemble_core.ui.downloads import download_button
from ensemble_core.ui.text import grid, heading
from ensemble_core.ui.views import show_tab
from ensemble_core.views.mistakes.ranking import PrecisionRecall, Roc

_FILES = {
    "latex": ("Tables (LaTeX)", LATEX_FILE),
    "word": ("Tables (Word)", WORD_FILE),
    "folds": ("Fold scores (CSV)", FOLDS_FILE),
}
_WORD_HELP = "Open the file in Word, or in a browser to copy from. The tables below also paste into Word."


def study_for_a_paper(study: Study) -> None:
    """With the curves of several methods overlaid, where the target has classes."""
    paper_view(state.workspace().remember(study, (paper_of_study, study.chosen_metric), partial(paper_of_study, study)))
    drawn: set[str] = set()
    for curves in (Roc, PrecisionRecall):
        show_tab("mistakes", curves.tab, study, drawn)
        drawn |= set(curves.options())


def paper_view(paper: Paper) -> None:
    with st.container(horizontal=True):
        for key, (label, name) in _FILES.items():
            make = partial(_file, paper, name)
            download_button(label, f"paper_{key}", name, make, help=_WORD_HELP if name == WORD_FILE else None)
    for place, table in enumerate(paper.tables, 1):
        heading(f"Table {place}", table.caption)
        grid(table.header, table.rows, bold=table.bold)
    heading("Methods paragraph")
    st.code(paper.methods, language=None, wrap_lines=True)


def _file(paper: Paper, name: str) -> bytes:
    return paper.files()[name]
