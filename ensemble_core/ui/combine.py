"""What the Combine page offers beside its views: the rules' meanings, and adding a combination to the study."""

import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.methods.combiners.families import STACKING
from ensemble_core.methods.combiners.rules import Rule
from ensemble_core.ui import state, widgets
from ensemble_core.ui.text import callout, grid, heading, note
from ensemble_core.views.combine.combinations import combiners
from ensemble_core.views.combine.rules import Rules


def explain_rules(study: Study) -> None:
    rows = [(each.label, each.help if isinstance(each, Rule) else each.summary) for each in combiners(study)]
    widgets.panel("What each rule does", "rules", lambda: grid(["Rule", "How it decides"], rows))


def offer_to_keep(view: Rules) -> None:
    """A button that adds one of the view's combinations to the study."""
    space = state.workspace()
    study = view.study
    heading(
        "Keep one?",
        "It joins the leaderboard and can predict new rows. The more you try, the more the best owes to luck.",
    )
    by_name = {combiner.name: combiner for combiner in combiners(study)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        keywords = state.kept("combination", STACKING.name, by_name)
        name = st.selectbox("Combination", list(by_name), format_func=lambda n: by_name[n].label, width=260, **keywords)
        method = view.method_of(by_name[name])
        present = method in study.scored
        add = state.action(space.add_method, method.id)
        st.button("Add to the study", "add_combination", on_click=add, disabled=present or space.busy, type="primary")
        if present:
            note(f"It is on the leaderboard as “{method.label}”.")
        elif method in study.failures:
            callout(f"{method.label} failed. {study.failures[method]}", tone="error")
        elif space.busy:
            note("Wait for the run to end.")
