"""Words on a page. Streamlit reads most text as Markdown, so anything that may quote the user goes through here."""

import re
from collections.abc import Collection, Sequence
from html import escape
from pathlib import Path
from typing import Literal

import pandas as pd
import streamlit as st

from ensemble_core.analysis.columns import as_text
from ensemble_core.views.style import INK
from ensemble_core.wording import KeyFigure

_GRID_COLUMNS = 60
_LONG_VALUE = 8
"""Letters. A longer value would not fit a phone's card in large type."""
_MARKUP = re.compile(r"[!#$&*+\-.:<=>@\[\\\]^`{|}~]|(?<![^\W_])_|_(?![^\W_])|(?<=\d)\)")
"""Only marks that can mean something are escaped, since a screen reader is given the backslashes too."""
_SHEETS = "".join(
    Path(__file__).with_name(f"{name}.css").read_text("utf-8") for name in ("style", "chart", "leaderboard")
)
STYLE = f"<style>{_SHEETS.replace('INK', INK)}</style>"


def say(text: str) -> None:
    st.html(f'<p class="lab-text">{escape(text)}</p>')


def note(text: str) -> None:
    st.html(f'<p class="lab-note">{escape(text)}</p>')


def page_heading(title: str, question: str) -> None:
    st.html(f'<header class="lab-page"><h1>{escape(title)}</h1><p class="lab-note">{escape(question)}</p></header>')


def heading(text: str, below: str = "") -> None:
    st.html(f'<h2 class="lab-heading">{escape(text)}</h2>' + (below and f'<p class="lab-note">{escape(below)}</p>'))


def callout(*paragraphs: str, tone: Literal["info", "good", "warning", "error"] = "info", title: str = "") -> None:
    body = (title and f"<strong>{escape(title)}</strong>") + "".join(f"<p>{escape(p)}</p>" for p in paragraphs)
    st.html(f'<div class="lab-box lab-{tone}" role="{"alert" if tone == "error" else "note"}">{body}</div>')


def key_figures(*figures: KeyFigure) -> None:
    """Large figures on cards: side by side where there is room, and else one under another."""
    cards = "".join(
        f'<div class="lab-figure"><dt>{escape(label)}</dt>'
        f'<dd class="lab-value{" lab-long" if len(value) > _LONG_VALUE else ""}">{escape(value)}</dd>'
        f'<dd class="lab-note">{escape(remark)}</dd></div>'
        for label, value, remark in figures
    )
    st.html(f'<dl class="lab-figures">{cards}</dl>')


def grid(
    header: Sequence[str], rows: Sequence[Sequence[str]], wrap: bool = True, bold: Collection[tuple[int, int]] = ()
) -> None:
    """A small table that screen readers and the browser's search can read. `bold` cells are (row, column)."""
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header)
    cells = [[escape(cell) for cell in row] for row in rows]
    for row, column in bold:
        cells[row][column] = f"<b>{cells[row][column]}</b>"
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in cells)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    st.html(f'<div class="lab-table{"" if wrap else " lab-unwrapped"}" tabindex="0">{table}</div>')


def cell_grid(table: pd.DataFrame, rows: int) -> None:
    """The first rows and columns of the user's table. It shows several times sooner than `st.dataframe`."""
    corner = as_text(table.iloc[:rows, :_GRID_COLUMNS])
    grid(list(corner), corner.to_numpy().tolist(), wrap=False)
    if table.shape[1] > _GRID_COLUMNS:
        note(f"These are the first {_GRID_COLUMNS} of {table.shape[1]:,} columns.")


def literal(text: str) -> str:
    """For a widget's label or options. The invisible word joiner keeps links, icons and arrows from forming."""
    return _MARKUP.sub(
        lambda mark: f"\u2060\\{mark[0]}" if mark[0] in ":@.->=" else f"\\{mark[0]}", " ".join(text.split())
    )
