"""The part of the Data page that shows how the file was read, and lets the user correct it."""

from collections.abc import Callable

import streamlit as st

from ensemble_core.notices import Notice
from ensemble_core.server.workspace import Setup, Workspace
from ensemble_core.ui import state
from ensemble_core.ui.text import cell_grid, heading, note
from ensemble_core.ui.widgets import optional_choice, panel

_PREVIEW_ROWS = 8
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "cp949")


def asks(notice: Notice) -> bool:
    """Otherwise it only reports a routine change, and is listed with the preview."""
    return notice.doubt or bool(notice.remedies)


def preview(space: Workspace) -> None:
    table = space.setup.table
    assert table
    heading("Was the file read correctly?", table.describe_reading())
    for notice in [notice for notice in table.notices if not asks(notice)][:100]:
        note(notice.message)
    cell_grid(table.frame, _PREVIEW_ROWS)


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
            optional_choice("Sheet", "sheet", setup.table.sheets, reading.sheet, reread)
    shown = state.bound("missing", list(reading.missing), lambda marks: reread(missing=tuple(marks)))
    st.multiselect(
        "Other ways that the file says “missing”",
        reading.missing,
        accept_new_options=True,
        placeholder="Type one, such as -999",
        **shown,
    )
