import streamlit as st

from ensemble_core.analysis.verdict import verdict
from ensemble_core.ui import results, state, widgets
from ensemble_core.ui.shell import page
from ensemble_core.ui.text import callout
from ensemble_core.views.results import leaderboard as charts

space = page("Results", "Which method should I use, and how sure is that?")
study = widgets.need_study()
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    metric = widgets.pick_metric(study)
    view = widgets.pick_view("results", ["Leaderboard", "Gains", "Evidence", "Every pair", "Speed", "Tune"])

with top:
    waiting = len(study.methods) - len(study.scored) - len(study.failed)
    if waiting > 0 and space.busy:
        callout(f"The verdict comes when every method has a score: {waiting} to go.")
    elif found := state.computed(verdict, study, metric):
        unfinished = [f"This leaves out {waiting} of the methods, which did not finish."] * (waiting > 0)
        callout(*found.sentences, *unfinished, title=found.headline)
        if found.doubts:
            callout(*found.doubts, "Settle this on the Data page before you trust the scores.", tone="warning")
    widgets.show_failures(study)

too_few = "This needs two methods with a score."
if view == "Leaderboard":
    widgets.chart(charts.leaderboard_chart, study, metric)
    results.leaderboard_grid(study, metric)
elif view == "Gains":
    widgets.chart(charts.gain_chart, study, metric, otherwise="Add an ensemble and its base learner to see this.")
elif view == "Evidence":
    widgets.chart(charts.odds_chart, study, metric, otherwise=too_few)
    results.offer_repeats(study)
elif view == "Every pair":
    widgets.chart(charts.pairs_chart, study, metric, otherwise=too_few)
    results.offer_repeats(study)
elif view == "Speed":
    widgets.chart(charts.speed_chart, study, metric, otherwise=too_few)
else:
    results.offer_tuning(study, metric)
