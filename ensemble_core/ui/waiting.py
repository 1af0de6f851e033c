"""For what a page can show only once work in the pool has ended."""

from collections.abc import Callable

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.model.fitted import FittedModel
from ensemble_core.server.aside import try_again
from ensemble_core.server.predicting import kept_model
from ensemble_core.ui import state
from ensemble_core.ui.text import callout, note


def awaited[T](result: Callable[[], T | None], meanwhile: str) -> T | None:
    """What `result` gives. While that is None the page says `meanwhile`, and if it failed, why."""
    space = state.workspace()
    was_busy = space.busy
    try:
        found = result()
    except InputError as error:
        callout(str(error), tone="warning")
        st.button("Try again", "try_again", on_click=state.action(try_again, space))
        return None
    if found is None:
        if not (was_busy and space.busy):  # work has just begun or ended, and the page has yet to show that
            st.rerun()
        note(meanwhile)
    return found


def fitted_model(study: Study, method: Method, button: str, key: str) -> FittedModel | None:
    """The method's model. Until there is one, a button that fits it."""
    space = state.workspace()
    kept = kept_model(space)
    try:
        if model := kept.model(study, method):
            return model
    except InputError as error:
        callout(str(error), tone="error")
    st.button(button, key, on_click=state.action(kept.fit, study, method), disabled=space.busy, type="primary")
    note("Wait for the work above to end." if space.busy else f"This trains {method.label} once, on all the rows.")
    return None
