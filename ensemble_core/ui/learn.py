"""The Learn page's list of the families."""

import streamlit as st

from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.spec import Idea
from ensemble_core.ui.text import grid, heading

_IDEAS: dict[Idea, tuple[str, str]] = {
    "parallel": ("Parallel", "Many copies of one learner, made to differ and then averaged. This lowers variance."),
    "serial": ("Serial", "Each member corrects those before it. This lowers bias, but can chase wrong labels."),
    "mixed": ("Different learners", "Learners of different kinds make different mistakes, which can cancel out."),
    "hybrid": ("Hybrid", "Members are trained, and a second step learns which to trust."),
}


def show_families() -> None:
    for idea, (title, gist) in _IDEAS.items():
        heading(title, gist)
        grid(["Family", "How it works"], [(spec.label, spec.summary) for spec in SPECS.values() if spec.idea == idea])
    with st.expander("The single learners that they are built from"):
        grid(["Learner", "How it works"], [(s.label, s.summary) for s in SPECS.values() if s.role == "learner"])
