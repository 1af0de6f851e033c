from collections.abc import Callable

import streamlit as st

from ensemble_core.ui import decision, widgets
from ensemble_core.ui.checking import checking_view
from ensemble_core.ui.exports import exports_view
from ensemble_core.ui.paper import study_for_a_paper
from ensemble_core.ui.scoring import scoring_view
from ensemble_core.ui.shell import page
from ensemble_core.ui.shortlist import shortlist_view
from ensemble_core.ui.what_if import what_if_view

space = page("Predict and export", "Put the method to work, and take it away.")
study = widgets.need_study()
tabs: dict[str, Callable[..., None]] = {
    "Score a file": scoring_view,
    "List to act on": shortlist_view,
    "What if": what_if_view,
    "Check a later file": checking_view,
    "Take away": exports_view,
    "For a paper": lambda space, study, method: study_for_a_paper(study),
}
with st.container(horizontal=True, vertical_alignment="bottom"):
    method = decision.pick_method(study)
    tab = widgets.pick_view("predict", list(tabs))

tabs[tab](space, study, method)
