import streamlit as st

from ensemble_core.ui import data, folds, profile, reading, state
from ensemble_core.ui.shell import page
from ensemble_core.ui.sources import earlier_tables, sources
from ensemble_core.ui.text import callout
from ensemble_core.ui.widgets import panel

space = page("Data", "Bring a table with one row for each case, and say which column to predict.")
setup = space.setup

if setup.table is None:
    if setup.problem:
        callout(f"{setup.name} could not be read. {setup.problem}", tone="error")
        reading.reading_form(setup, space.reread)
    earlier_tables(space)
    sources(space)
    st.stop()

panel("Open another file, a sample or a saved study", f"sources_{space.edition}", lambda: sources(space))
with st.container():  # a fixed place, so that a new notice does not close the panels below
    earlier_tables(space)
    form, picture = st.columns([3, 2], border=True)
    with form:
        data.target_form(space)
    with picture:
        if setup.task:
            profile.target(setup.task)
    data.consequences(space)
    data.notices(space)
with st.container(horizontal=True, vertical_alignment="bottom"):
    data.left_out_form(space)
    go_on = state.action(lambda: None, then="methods")
    st.button("Next: choose the methods", "next", on_click=go_on, disabled=setup.task is None, type="primary")
with st.container():
    if setup.task:
        profile.columns(setup.task)
with st.container():
    reading.preview(space)
panel("Every column: its kind, and whether it is used", "columns", lambda: data.columns_form(space))
panel("Groups, time order, rare classes and sampling", "folds", lambda: folds.folds_form(space))
reading.reading_form(setup, space.reread)
if any(map(state.is_open, ("rows", "columns", "folds", "reading"))):  # the top of the page is out of sight from here
    data.consequences(space)
