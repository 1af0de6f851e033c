import streamlit as st

from ensemble_core.ui import dashboard, results, views, widgets
from ensemble_core.ui.shell import page
from ensemble_core.ui.text import heading
from ensemble_core.views.results.evidence import EveryPair, Evidence
from ensemble_core.views.results.leaderboard import Leaderboard

page("Results", "Which method should I use?")
with st.container():  # a fixed place, so that a message here does not have every chart drawn anew
    study = widgets.need_study()
answer = dashboard.headline(study)
dashboard.scores(study, answer)
with st.container():
    widgets.show_failures(study)
dashboard.reasons(study, answer)

heading("Look closer")
tune = "Tune"
tab = views.pick_tab("results", study, tune)
if tab == tune:
    results.offer_tuning(study, study.chosen_metric)
elif tab == Leaderboard.tab:
    dashboard.score_table(study)
elif views.show_tab("results", tab, study, drawn={"metric"}) and tab in (Evidence.tab, EveryPair.tab):
    results.offer_repeats(study)
