"""The Studies page's comparison over many tables."""

import streamlit as st

from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import widgets
from ensemble_core.ui.many_tables.choosing import choose_design, choose_tables, run_bar
from ensemble_core.ui.many_tables.results import show_results


def show(space: Workspace) -> None:
    """The set-up until there are results. Then those come first, with the set-up folded away below."""

    def set_up() -> None:
        choose_tables(space)
        if space.many.setups:
            choose_design(space)
            run_bar(space)

    if (collection := space.many.collection) is None:
        set_up()
        return
    with st.container():  # a fixed place, so that what comes and goes here does not close the panel below
        show_results(space, collection)
    widgets.panel("Change the tables or the methods", "many_set_up", set_up)
