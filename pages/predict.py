import streamlit as st

from ensemble_core.ui import decision, widgets
from ensemble_core.ui.exports import exports_view
from ensemble_core.ui.scoring import scoring_view
from ensemble_core.ui.shell import page

space = page("Predict and export", "Score a new file, and take the report, the tables and the study away.")
study = widgets.need_study()
with st.container(horizontal=True, vertical_alignment="bottom"):
    method = decision.pick_method(study)
    view = widgets.pick_view("predict", ["Score a file", "Report and exports"])

if view == "Score a file":
    scoring_view(space, study, method)
else:
    exports_view(study)
