"""Handing the fitted model to an engineer."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.server.explaining import handover_of
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui.downloads import download_button
from ensemble_core.ui.new_file import coverage
from ensemble_core.ui.text import callout, heading, note
from ensemble_core.ui.waiting import awaited, fitted_model


def handover_card(space: Workspace, study: Study, method: Method) -> None:
    with st.container(border=True):
        heading("Hand the model to an engineer", "One download that gives these same answers without Ensemble Lab.")
        model = fitted_model(study, method, "Prepare the model", "prepare_model")
        handover = model and awaited(partial(handover_of, space, study, model), "The download will appear here.")
        if not handover:
            return
        name = f"{PurePath(study.task.table.name).stem or 'table'}_model.zip"
        download_button("Model (zip)", "export_model", name, partial(handover.zip, study, coverage()), type="primary")
        holds_data = handover.portable.holds_rows or handover.portable.holds_targets
        callout(handover.contents, tone="warning" if holds_data else "good")
        note("Unpacked, it runs with:")
        st.code("pip install -r requirements.txt\npython predict.py IN.csv OUT.csv", language=None)
