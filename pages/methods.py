import streamlit as st

from ensemble_core.ui import methods, settings, widgets
from ensemble_core.ui.shell import page
from ensemble_core.ui.text import heading

space = page("Methods", "Which methods should be compared? A sensible choice is already made.")
if space.setup.task is None:
    widgets.dead_end("First choose a table and the column to predict.", "data", "Choose the data")

methods.run_bar(space)
with st.container():  # a fixed place, so that a message here does not close the panels below
    methods.warnings(space)

heading("Base learners", "Single models. Each is scored alone, and ensembles are built from them.")
methods.learners(space)
widgets.panel("Settings of a method, and variants", "settings", lambda: settings.settings_form(space))

left, right = st.columns(2)
with left.container(border=True, key="families_parallel"):
    heading("Parallel: one learner, many copies", "Averaging their answers steadies an unsteady learner.")
    methods.group(space, "parallel")
with right.container(border=True, key="families_serial"):
    heading("Serial: boosting", "Each member corrects those before it, which sharpens a simple learner.")
    methods.group(space, "serial")
with right.container(border=True, key="families_mixed"):
    heading("Different learners, combined", "They make different mistakes, which can cancel out.")
    methods.group(space, "mixed")
with left.container(border=True, key="families_hybrid"):
    heading("Hybrid", "Members are trained, and a second step learns which to trust.")
    methods.group(space, "hybrid")

widgets.panel("Folds, repeats, and nested or custom methods", "design", lambda: methods.design_form(space))
