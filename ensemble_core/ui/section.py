"""A part of a long page that is redrawn alone, so that its tabs answer sooner."""

import weakref
from collections.abc import Callable

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.ui import state
from ensemble_core.ui.internals import is_fragment_run
from ensemble_core.ui.text import callout


def section(draw: Callable[[Study], None], study: Study) -> None:
    """A click in it that changes the study, starts a run or is refused still has the whole page redrawn."""
    _fragment(draw, weakref.ref(study))  # Streamlit keeps the arguments for as long as the tab is open


@st.fragment
def _fragment(draw: Callable[[Study], None], drawn_for: weakref.ref[Study]) -> None:
    space = state.workspace()
    study = drawn_for()
    is_behind = study is not space.study or space.busy or state.has_refusal()
    if study is None or (is_behind and is_fragment_run()):
        st.rerun()
    try:
        draw(study)
    except Exception as error:
        callout(state.explain(error), tone="error")
