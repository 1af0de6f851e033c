"""The part of the Data page that shows how the file was read, and lets the user correct it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from ensemble_core.analysis.columns import cell_text
from ensemble_core.data.reading.encodings import CODE_PAGES
from ensemble_core.data.reading.sheet import SHOWN_ROWS, parse_lines
from ensemble_core.data.reading.workbook import sheet_choice
from ensemble_core.data.table import ReadOptions, Table, line_noun
from ensemble_core.notices import Notice
from ensemble_core.server.setup import Setup
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state
from ensemble_core.ui.text import cell_grid, heading, literal, note
from ensemble_core.ui.widgets import optional_choice, panel

_PREVIEW_ROWS = 8
_END_ROWS = 6
_ROW_COLUMNS = 30
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
_ENCODINGS = ("utf-8", "utf-16", *CODE_PAGES)


def asks(notice: Notice) -> bool:
    """Otherwise it is listed with the preview: it reports a routine change, or is best judged beside the cells."""
    return notice.kind != "encoding" and (notice.doubt or bool(notice.remedies))


def preview(space: Workspace) -> None:
    """The first rows as they were read, and the way to the last ones."""
    table = space.setup.table
    assert table
    heading("Was the file read correctly?", table.describe_reading())
    for notice in [notice for notice in table.notices if not asks(notice)][:100]:
        note(notice.message)
        if notice.remedies and space.setup.content:
            _other_readings(notice, space.reread)
    cell_grid(table.frame, _PREVIEW_ROWS)
    if space.setup.content:
        panel("The last rows, and rows to leave out or keep", "rows", lambda: _rows_form(table, space.reread))


def _other_readings(notice: Notice, reread: Callable[..., None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html('<p class="lab-note">Garbled? Pick the one that reads well:</p>', width="content")
        for number, remedy in enumerate(notice.remedies):
            st.button(literal(remedy.label), f"encoding_{number}", on_click=state.action(reread, **remedy.changes))


def _rows_form(table: Table, reread: Callable[..., None]) -> None:
    reading = table.reading
    noun = line_noun(table.format)
    shown = np.isin(table.lines, [*table.lines[-_END_ROWS:], *reading.keep_rows[:SHOWN_ROWS]])
    corner = table.frame.iloc[shown, :_ROW_COLUMNS].to_numpy(object)
    used = {int(line): list(map(cell_text, row)) for line, row in zip(table.lines[shown], corner, strict=True)}
    rows = dict(sorted((used | {line: list(cells) for line, cells in table.left_out.items()}).items()))

    def edit(changes: dict[int, dict[str, Any]]) -> None:
        for place, change in changes.items():
            reread(**_choice(reading, [list(rows)[place]], change["0"]))

    titles = ["Use", noun.title(), *table.frame.columns[:_ROW_COLUMNS]]
    cells = [[line in used, line, *row[:_ROW_COLUMNS]] for line, row in rows.items()]
    columns = {str(place): list(column) for place, column in enumerate(zip(*cells, strict=True))}
    st.data_editor(
        columns,
        column_config=dict(zip(columns, titles, strict=True)),  # by position, since the user's names may be ours
        disabled=list(columns)[1:],
        hide_index=True,
        **state.editing("rows", edit),
    )
    left, right = st.columns(2)
    for place, name, label in ((left, "drop_rows", "Leave out"), (right, "keep_rows", "Keep")):
        typed = ", ".join(map(str, getattr(reading, name)))
        change = partial(_retype, reading, reread, name)
        place.text_input(f"{label} these {noun}s", placeholder="Such as 12, 40-45", **state.bound(name, typed, change))


def _retype(reading: ReadOptions, reread: Callable[..., None], name: str, typed: str) -> None:
    lines = parse_lines(typed)
    reread(**_choice(reading, lines, use=name == "keep_rows") | {name: lines})


def _choice(reading: ReadOptions, lines: Iterable[int], use: bool) -> dict[str, tuple[int, ...]]:
    """The options that use these rows, or leave them out."""
    chosen = set(lines)
    keep = set(reading.keep_rows) | chosen if use else set(reading.keep_rows) - chosen
    drop = set(reading.drop_rows) - chosen if use else set(reading.drop_rows) | chosen
    return {"keep_rows": tuple(sorted(keep)), "drop_rows": tuple(sorted(drop))}


def reading_form(setup: Setup, reread: Callable[..., None]) -> None:
    if setup.content:
        panel("Correct how the file is read", "reading", lambda: _reading_choices(setup, reread))


def _reading_choices(setup: Setup, reread: Callable[..., None]) -> None:
    reading = setup.table.reading if setup.table else setup.reading
    note(
        "Clear a box to have it worked out again. The decimal mark and the order of dates "
        "apply only where a column could be read either way."
    )
    first, second, third = st.columns(3)
    with first:
        optional_choice(
            "Encoding",
            "encoding",
            _ENCODINGS,
            reading.encoding,
            reread,
            accept_new_options=True,
            help="Change this if letters look garbled.",
        )
        shown = state.bound("header_row", reading.header_row, lambda line: reread(header_row=line))
        st.number_input("Line with the column names (0 for none)", 0, None, None, **shown)
    with second:
        optional_choice(
            "Separator",
            "separator",
            list(_SEPARATORS),
            reading.separator,
            reread,
            format_func=lambda mark: _SEPARATORS.get(mark, mark),
        )
        optional_choice(
            "Dates such as 01/02",
            "day_first",
            [True, False],
            reading.day_first,
            reread,
            format_func={True: "Day first", False: "Month first"}.get,
        )
    with third:
        optional_choice(
            "Decimal mark",
            "decimal",
            ".,",
            reading.decimal,
            reread,
            format_func={".": "Point (1.5)", ",": "Comma (1,5)"}.get,
        )
        if setup.table and setup.table.sheets:
            optional_choice(
                "Sheet", "sheet", setup.table.sheets, reading.sheet, lambda sheet: reread(**sheet_choice(sheet))
            )
    shown = state.bound("missing", list(reading.missing), lambda marks: reread(missing=tuple(marks)))
    st.multiselect(
        "Other ways that the file says “missing”",
        reading.missing,
        accept_new_options=True,
        placeholder="Type one, such as -999",
        **shown,
    )
