"""Words on a page. Streamlit reads most text as Markdown, so anything that may quote the user goes through here."""

import re
from collections.abc import Sequence
from html import escape
from typing import Literal

import pandas as pd
import streamlit as st

from ensemble_core.analysis.columns import as_text
from ensemble_core.views.style import INK

_GRID_COLUMNS = 60
STYLE = """<style>
[data-testid=stMainBlockContainer] { max-width: 74rem; padding-top: 3.2rem; }
[data-testid=stButtonGroup] button:is([aria-checked=true], [aria-pressed=true]) { color: inherit !important; }
.lab-note { opacity: .78; font-size: .93rem; margin: 0; }
.lab-heading { font-size: 1.25rem; font-weight: 600; margin: .6rem 0 0; padding: 0; }
.lab-box { border-left: 4px solid var(--tone); border-radius: .4rem; padding: .65rem .9rem;
  background: color-mix(in srgb, var(--tone) 10%, transparent); }
.lab-box p { margin: .3rem 0; font-size: .96rem; line-height: 1.4; }
.lab-box strong { font-size: 1.3rem; font-weight: 600; }
.lab-info { --tone: #2f81c8; } .lab-warning { --tone: #e69f00; } .lab-error { --tone: #d55e00; }
.lab-box, .lab-note, .lab-text { overflow-wrap: anywhere; } .lab-text { margin: 0; }
.lab-table { overflow-x: auto; } .lab-table table { border-collapse: collapse; width: 100%; font-size: .9rem; }
.lab-table th, .lab-table td { padding: .35rem .6rem; text-align: left; border-bottom: 1px solid #8a939c44;
  font-variant-numeric: tabular-nums; }
.lab-unwrapped { white-space: nowrap; }
.stPlotlyChart .main-svg { background: none !important; }
.stPlotlyChart text[style*="INK"] { fill: currentColor !important; }
</style>""".replace("INK", INK)


def say(text: str) -> None:
    st.html(f'<p class="lab-text">{escape(text)}</p>')


def note(text: str) -> None:
    st.html(f'<p class="lab-note">{escape(text)}</p>')


def heading(text: str, below: str = "") -> None:
    st.html(f'<h2 class="lab-heading">{escape(text)}</h2>' + (below and f'<p class="lab-note">{escape(below)}</p>'))


def callout(*paragraphs: str, tone: Literal["info", "warning", "error"] = "info", title: str = "") -> None:
    body = (title and f"<strong>{escape(title)}</strong>") + "".join(f"<p>{escape(p)}</p>" for p in paragraphs)
    st.html(f'<div class="lab-box lab-{tone}" role="{"alert" if tone == "error" else "note"}">{body}</div>')


def grid(header: Sequence[str], rows: Sequence[Sequence[str]], wrap: bool = True) -> None:
    """A small table that screen readers and the browser's search can read."""
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header)
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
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
    return re.sub(
        r"[!-/:-@\[-`{-~]",
        lambda mark: f"\u2060\\{mark[0]}" if mark[0] in ":@.->=" else f"\\{mark[0]}",
        " ".join(text.split()),
    )
