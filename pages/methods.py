import streamlit as st

from ensemble_core.ui import families, methods, settings, widgets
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

families.reveal_if_chosen(space)
left, right = st.columns(2)
with left:
    families.group(space, "parallel")
    families.group(space, "serial")
with right:
    families.group(space, "mixed")
    families.group(space, "hybrid")
    families.offer_the_rest(space)

widgets.panel("Folds, repeats, and nested or custom methods", "design", lambda: methods.design_form(space))
