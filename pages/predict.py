import streamlit as st

from ensemble_core.ui import decision, widgets
from ensemble_core.ui.checking import checking_view
from ensemble_core.ui.exports import exports_view
from ensemble_core.ui.scoring import scoring_view
from ensemble_core.ui.shell import page

space = page("Predict and export", "Put the method to work, and take it away.")
study = widgets.need_study()
tabs = {
    "Score a file": scoring_view,
    "Check a later file": checking_view,
    "Take away": lambda space, study, method: exports_view(study),
}
with st.container(horizontal=True, vertical_alignment="bottom"):
    method = decision.pick_method(study)
    tab = widgets.pick_view("predict", list(tabs))

tabs[tab](space, study, method)
