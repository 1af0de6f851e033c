import streamlit as st

from ensemble_core.ui import data, state
from ensemble_core.ui.shell import page
from ensemble_core.ui.sources import sources
from ensemble_core.ui.text import callout

space = page("Data", "Bring a table with one row for each case, and say which column to predict.")
setup = space.setup

if setup.table is None:
    if setup.problem:
        callout(f"{setup.name} could not be read. {setup.problem}", tone="error")
        data.reading_form(setup, space.reread)
    sources(space)
    st.stop()

with st.expander("Open another file, a sample or a saved study", key=f"sources_{space.edition}"):
    sources(space)
data.target_form(space)
if setup.problem:
    callout(setup.problem, tone="error")
data.notices(space)
st.button(
    "Next: choose the methods",
    "next",
    on_click=state.action(lambda: None, then="methods"),
    disabled=setup.task is None,
    type="primary",
)
data.preview(space)
data.columns_form(space)
data.folds_form(space)
data.reading_form(setup, space.reread)
