import streamlit as st

from ensemble_core.ui import methods, widgets
from ensemble_core.ui.shell import page
from ensemble_core.ui.text import heading

space = page("Methods", "Which learners and ensembles should be compared? A sensible choice is already made.")
if space.setup.task is None:
    widgets.dead_end("First choose a table and the column to predict.", "data", "Choose the data")

with st.container():  # a fixed place, so that a message here does not close the panels below
    methods.run_bar(space)

heading("Base learners", "Single models. Each is scored alone, and ensembles are built from them.")
methods.learners(space)

left, right = st.columns(2)
with left.container(border=True):
    heading(
        "Parallel: one learner, many copies", "Members are trained side by side and averaged, which lowers variance."
    )
    methods.group(space, "parallel")
with right:
    with st.container(border=True):
        heading("Serial: boosting", "Each member corrects those before it, which lowers bias.")
        methods.group(space, "serial")
    with st.container(border=True):
        heading("Different learners, combined", "These combine the base learners chosen above.")
        methods.group(space, "mixed")
with left.container(border=True):
    heading("Hybrid", "Members are trained, and a second step learns which to trust.")
    methods.group(space, "hybrid")

widgets.panel("Settings of a method", "settings", lambda: methods.settings_form(space))
widgets.panel("Folds, repeats, and nested or custom methods", "design", lambda: methods.design_form(space))
