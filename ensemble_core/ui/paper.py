"""Output for a paper, of one study or of many."""

from functools import partial

import streamlit as st

from ensemble_core.export.paper import FOLDS_FILE, LATEX_FILE, WORD_FILE, Paper
from ensemble_core.ui.downloads import download_button
from ensemble_core.ui.text import grid, heading

_FILES = {
    "latex": ("Tables (LaTeX)", LATEX_FILE),
    "word": ("Tables (Word)", WORD_FILE),
    "folds": ("Fold scores (CSV)", FOLDS_FILE),
}
_WORD_HELP = "Open the file in Word, or in a browser to copy from. The tables below also paste into Word."


def paper_view(paper: Paper) -> None:
    with st.container(horizontal=True):
        for key, (label, name) in _FILES.items():
            make = partial(_file, paper, name)
            download_button(label, f"paper_{key}", name, make, help=_WORD_HELP if name == WORD_FILE else None)
    heading("Methods paragraph")
    st.code(paper.methods, language=None, wrap_lines=True)
    for place, table in enumerate(paper.tables, 1):
        heading(f"Table {place}", table.caption)
        grid(table.header, table.rows)


def _file(paper: Paper, name: str) -> bytes:
    return paper.files()[name]
