import streamlit as st

from ensemble_core.ui import dashboard, results, widgets
from ensemble_core.ui.section import section
from ensemble_core.ui.shell import page

page("Results", "Which method should I use?")
with st.container():  # a fixed place, so that a message here does not have every chart drawn anew
    study = widgets.need_study()
answer = dashboard.headline(study)
dashboard.scores(study, answer)
with st.container():
    widgets.show_failures(study)
dashboard.reasons(study, answer)

section(results.look_closer, study)
