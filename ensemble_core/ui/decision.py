"""The decision's controls, for pages that place them apart from a view."""

import streamlit as st

from ensemble_core.analysis.cutoff import USUAL_CUTOFF
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.ui import controls, state
from ensemble_core.ui.views import as_chosen
from ensemble_core.views.mistakes.cutoff import Cutoff
from ensemble_core.views.mistakes.drivers import Drivers
from ensemble_core.views.options import METHOD, METRIC
from ensemble_core.views.results.leaderboard import Leaderboard


def pick_method(study: Study) -> Method:
    """The recommended method until another is picked."""
    view = as_chosen(Drivers, state.workspace(), study)
    controls.draw(METHOD, view)
    return view.method


def pick_metric(study: Study) -> Metric:
    controls.draw(METRIC, as_chosen(Leaderboard, state.workspace(), study))
    return study.chosen_metric


def pick_cutoff(study: Study) -> float:
    """The slider's value, whether or not it is used for predictions."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        controls.draw(Cutoff.options()["cutoff"], as_chosen(Cutoff, state.workspace(), study))
    return USUAL_CUTOFF if study.decision.cutoff is None else study.decision.cutoff
