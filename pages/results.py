import streamlit as st

from ensemble_core.analysis.verdict import verdict
from ensemble_core.ui import decision, results, state, views, widgets
from ensemble_core.ui.shell import page
from ensemble_core.ui.text import callout
from ensemble_core.views.results.evidence import EveryPair, Evidence

space = page("Results", "Which method should I use, and how sure is that?")
study = widgets.need_study()
tune = "Tune"
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    metric = decision.pick_metric(study)
    tab = views.pick_tab("results", study, tune)

with top:
    waiting = len(study.methods) - len(study.scored) - len(study.failed)
    if waiting > 0 and space.busy:
        callout(f"The verdict comes when every method has a score: {waiting} to go.")
    elif found := state.computed(verdict, study, metric):
        unfinished = f"This leaves out {waiting} of the methods, which did not finish."
        callout(*found.sentences, *([unfinished] if waiting > 0 else []), title=found.headline)
        if found.doubts:
            callout(*found.doubts, "Settle this on the Data page before you trust the scores.", tone="warning")
    widgets.show_failures(study)

if tab == tune:
    results.offer_tuning(study, metric)
elif views.show_tab("results", tab, study, drawn={"metric"}) and tab in (Evidence.tab, EveryPair.tab):
    results.offer_repeats(study)
